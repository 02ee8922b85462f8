"""The data folder or the copy is put back from an older backup."""

import shutil
from pathlib import Path

import pytest

from tests.support.mirror import dead_links, links, pdf
from tests.support.server import Reply


@pytest.fixture
def back_up(tmp_path):
    """Returns the function that puts the folder back."""

    def save(folder):
        shutil.copytree(folder, tmp_path / "backup")
        return lambda: shutil.rmtree(folder) or shutil.copytree(tmp_path / "backup", folder)

    return save


@pytest.fixture
def listed(mirror):
    mirror.use_castlist(index=links("fees.pdf"), team="Ann", jobs="none")
    mirror.routes["/fees.pdf"] = pdf("old fees")
    mirror.sync()
    return mirror


@pytest.mark.parametrize("which", ["data folder", "copy"])
def test_no_file_is_taken_for_someone_elses(listed, back_up, data_home, which):
    put_back = back_up(listed.folder if which == "copy" else data_home)
    listed.put("events", "a fair")
    listed.put("team", "Ann and Bo")
    del listed.listed["jobs"]
    listed.routes |= {"/fees.pdf": pdf("new fees"), "/jobs.html": Reply(b"", status=404)}
    listed.sync("--thorough")
    expected = listed.contents()
    put_back()
    assert (listed.sync()["kept_aside"], listed.contents()) == ([], expected)


def test_move_made_since_the_backup_stays(listed, back_up, data_home):
    put_back = back_up(data_home)
    listed.run("move", "team.html", "about/team.html", "--apply")
    expected = listed.contents()
    put_back()
    assert (listed.sync()["kept_aside"], listed.contents(), dead_links(listed.folder)) == ([], expected, [])


def test_edit_to_a_page_that_came_since_the_backup_is_not_lost(listed, back_up, data_home):
    put_back = back_up(data_home)
    listed.put("events", "a fair")
    listed.sync()
    (listed.folder / "events.html").write_text("my notes")
    put_back()
    result = listed.sync()
    assert listed.files() == ["events.html", "fees.pdf", "index.html", "jobs.html", "team.html"]
    assert (Path(result["kept_in"]) / "events.html").read_text() == "my notes"
