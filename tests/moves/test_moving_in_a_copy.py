import pytest

from mirror_gui.app import plans
from mirror_gui.app.app import App
from mirror_gui.model.plan import Move
from mirror_gui.moves.apply import recovery
from mirror_gui.progress import Monitor
from tests.support.server import css, page
from tests.support.site_folder import links, picture_of


@pytest.fixture
def copy(site, cli, tmp_path):
    site.routes.update(
        {
            "/": page(links("/a/p.html")),
            "/a/p.html": page(links("/", "q.html"), head='<link rel="stylesheet" href="/s.css">'),
            "/a/q.html": page("q"),
            "/s.css": css("p{}"),
        }
    )
    assert cli("sync", site.url, tmp_path / "copy").status == 0
    return tmp_path / "copy"


def test_a_move_rearranges_the_copy_and_later_syncs_keep_it(copy, cli, site):
    site.take()
    moved = cli("move", copy, "a", "x/b", "--apply").json
    assert (moved["outcome"], moved["newly_broken"], site.take()) == ("done", [], [])
    assert moved["plan"]["edits"]["index.html"][0][1:] == ["a/p.html", "x/b/p.html"]
    assert site.url + "a/p.html" in [item["address"] for item in moved["plan"]["worklist"]]
    assert 'href="../../s.css"' in (copy / "x/b/p.html").read_text()
    assert "../x/b/p.html" in (copy / "a/p.html").read_text()

    site.routes.update({"/a/q.html": page(links("new.html")), "/a/new.html": page("new")})
    assert cli("sync", copy).status == 0
    assert (copy / "x/b/new.html").exists() and not (copy / "a/new.html").exists()
    assert cli("undo", copy).status == 0
    assert (copy / "a/new.html").exists() and not (copy / "x").exists()


def test_undo_gives_the_same_copy(copy, cli):
    before = picture_of(copy)
    assert cli("move", copy, "a", "b", "--apply").status == 0
    assert cli("move", copy, "b", "a", "--apply").status == 0  # onto its own forwarding pages
    assert (copy / "a/p.html").read_bytes() == before["a/p.html"][1]
    assert [cli("undo", copy).status for _ in range(2)] == [0, 0]
    assert picture_of(copy) == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("delete", "s.css"), "only be moved"),
        (("move", "index.html", "home.html"), "start page"),
        (("move", "s.css", "s.txt"), "would not open"),
    ],
)
def test_what_a_copy_cannot_do(copy, cli, words, cause):
    assert cause in cli(words[0], copy, *words[1:], "--apply").json["error"]["headline"]


@pytest.mark.parametrize("is_moved", [False, True])
def test_an_interrupted_move_is_finished_or_forgotten(copy, monkeypatch, is_moved):
    def crash(_session, job, renames, layout):
        if is_moved:
            recovery.rearrange(job, renames, layout)
        raise SystemExit

    app = App()
    mirrored = app.sites.at_folder(copy)
    monkeypatch.setattr(recovery, "rearrange_copy", crash)
    with pytest.raises(SystemExit):
        plans.apply_plan(
            app, mirrored, plans.make_plan(app, mirrored, [Move("a", "b")], Monitor()), Monitor()
        )
    assert ("finished" if is_moved else "rolled back") in plans.recover(app, Monitor())[0]
    assert len(plans.past_plans(app, mirrored)) == (copy / "b").exists() == is_moved


def test_move_and_undo_say_what_they_kept_aside(copy, cli):
    for edited, words in [("a/q.html", ("move", copy, "a", "b", "--apply")), ("b/p.html", ("undo", copy))]:
        (copy / edited).write_text("my edit")
        assert f"before replacing: {edited}" in cli.text(*words).output
