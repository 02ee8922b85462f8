"""What every destination promises. docs/architecture.md says how to run this against real Dropbox too."""

import json
import os
import secrets
from contextlib import suppress

import pytest

from mirror_gui.destinations.backends import destination_at, place_at
from mirror_gui.errors import Cancelled, MirrorError
from mirror_gui.links.paths import ancestors_of
from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentLost
from tests.support.deliveries import Sender, digest

FILES = {
    "index.html": b"home",
    "Docs/Über uns.html": b"about",
    "Docs/deep/empty.txt": b"",
    "a b#1%.css": b"p{}",
}
LARGE = bytes(range(256)) * 36_000  # more than two of Dropbox's blocks, and than one request carries


class AtTheFolder:
    """Someone who reaches the files without Site Mirror."""

    def __init__(self, folder):
        self.place, self._folder = str(folder), folder

    def put(self, path, data):
        (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / path).write_bytes(data)

    def delete(self, path):
        place = self._folder / path
        (place.rmdir if place.is_dir() else place.unlink)()

    def everything(self):
        """Path -> bytes, or None for a folder."""
        return {
            each.relative_to(self._folder).as_posix(): each.read_bytes() if each.is_file() else None
            for each in self._folder.rglob("*")
        }


class InDropbox:
    def __init__(self, app, inside):
        self.place = f"{inside}/Site Mirror test {secrets.token_hex(6)}"
        self.root = place_at(self.place).path
        self.call = place_at(self.place).connect(app.secrets, Monitor()).call

    def put(self, path, data):
        from dropbox.files import WriteMode

        self.call(lambda api: api.files_upload(data, f"{self.root}/{path}", WriteMode.overwrite))

    def delete(self, path):
        self.call(lambda api: api.files_delete_v2(f"{self.root}/{path}".rstrip("/")))

    def everything(self):
        with suppress(MirrorError):
            return self.call(self._everything)
        return {}

    def _everything(self, api):
        page = api.files_list_folder(self.root, recursive=True)
        entries = {each.path_lower: each for each in page.entries}
        while page.has_more:
            page = api.files_list_folder_continue(page.cursor)
            entries |= {each.path_lower: each for each in page.entries}
        entries.pop(self.root.lower(), None)

        def spelt(key):
            parent = key.rpartition("/")[0]
            return (f"{spelt(parent)}/" if parent in entries else "") + entries[key].name

        return {
            spelt(key): api.files_download(key)[1].content if hasattr(each, "rev") else None
            for key, each in entries.items()
        }


class InBucket:
    def __init__(self, store):
        self.place, self._store = f"s3://{store.bucket}/Sales/Kit", store

    def put(self, path, data):
        self._store.put(f"Sales/Kit/{path}", data)

    def delete(self, path):
        self._store.client.delete_object(Bucket=self._store.bucket, Key=f"Sales/Kit/{path}")

    def everything(self):
        files = self._store.objects("Sales/Kit/")
        return dict.fromkeys(folder for path in files for folder in ancestors_of(path)) | files


@pytest.fixture(params=["folder", "stand-in", "team-space", "s3", "s3-compatible", "real-account"])
def colleague(request, app, tmp_path):
    if request.param == "folder":
        yield AtTheFolder(tmp_path / "copy")
        return
    if request.param.startswith("s3"):
        store = request.getfixturevalue("given_keys")
        if request.param == "s3-compatible":
            store.encrypts, store.conditions, store.deletes_many, store.page_size = True, "ignored", False, 3
        yield InBucket(store)
        return
    inside = "dropbox:"
    if request.param == "stand-in":
        request.getfixturevalue("signed_in")
    elif request.param == "team-space":
        request.getfixturevalue("signed_in").join_team()
        inside = "dropbox-team:/Sales"
    elif token := os.environ.get("MIRROR_GUI_TEST_DROPBOX_TOKEN"):
        grant = {"app_key": os.environ["MIRROR_GUI_DROPBOX_APP_KEY"], "refresh_token": token}
        inside = os.environ.get("MIRROR_GUI_TEST_DROPBOX_PLACE", inside)
        app.secrets.set("dropbox", json.dumps(grant), use_keyring=False)
    else:
        pytest.skip("set MIRROR_GUI_TEST_DROPBOX_TOKEN to run this against a real account")
    someone = InDropbox(app, inside)
    yield someone
    with suppress(MirrorError):
        someone.delete("")
    app.secrets.delete("dropbox")


@pytest.fixture
def sender(app, colleague, tmp_path):
    return Sender(lambda: destination_at(colleague.place, app.secrets), tmp_path / "sources")


@pytest.fixture
def copy(sender):
    """A sender whose destination holds FILES."""
    sender.open().write("index.html", FILES["index.html"])
    sender.send(new={path: data for path, data in FILES.items() if path != "index.html"})
    return sender


def files_of(colleague):
    return {path: data for path, data in colleague.everything().items() if data is not None}


def test_a_place_that_does_not_exist_is_empty_and_checking_leaves_nothing(sender, colleague, tmp_path):
    destination = sender.open()
    destination.check_writable()
    assert destination.survey() == {}
    assert destination.read("index.html") is None
    assert not destination.holds("index.html", digest(b""), sender.stored(b""))
    assert colleague.everything() == {}


def test_a_small_file_is_written_replaced_and_read(sender, colleague):
    destination = sender.open()
    for data in (b"first", b"second"):
        destination.write(".site-mirror.json", data)
        assert destination.read(".site-mirror.json") == data
    assert colleague.everything() == {".site-mirror.json": b"second"}
    colleague.put(".site-mirror.json", b"third")
    assert sender.open().read(".site-mirror.json") == b"third"


def test_what_is_delivered_arrives_under_its_name_with_the_stamp_of_the_receipt(copy, colleague):
    assert files_of(colleague) == FILES
    found = copy.open().survey()
    assert found.keys() == FILES.keys()
    assert copy.receipt.stamps == {path: found[path].stamp for path in FILES if path != "index.html"}


def test_others_edits_additions_and_deletions_are_seen(copy, colleague, tmp_path):
    before = copy.open().survey()
    colleague.put("index.html", b"edited home")
    colleague.put("Docs/notes.txt", b"mine")
    colleague.delete("a b#1%.css")
    destination = copy.open()
    after = destination.survey()
    assert after.keys() ^ before.keys() == {"Docs/notes.txt", "a b#1%.css"}
    assert [path for path in FILES if path in after and after[path] != before[path]] == ["index.html"]
    assert not destination.holds("index.html", digest(b"home"), copy.stored(b"home"))
    destination.fetch("index.html", tmp_path / "aside")
    assert (tmp_path / "aside").read_bytes() == b"edited home"
    with pytest.raises(MirrorError):
        destination.fetch("a b#1%.css", tmp_path / "missing")


def test_holds_goes_by_content_whether_or_not_the_bytes_are_stored(copy, tmp_path):
    copy.send(new={"film.mp4": LARGE})
    destination = copy.open()
    for path, data in (FILES | {"film.mp4": LARGE}).items():
        for wanted in (data, data[:-1] + b"?"):
            for stored in (copy.stored(wanted), tmp_path / "not stored"):
                assert destination.holds(path, digest(wanted), stored) == (wanted == data)


def test_only_the_named_files_go_and_emptied_folders_with_them(copy, colleague):
    colleague.put("Docs/notes.txt", b"mine")
    gone = {path: FILES[path] for path in ("Docs/Über uns.html", "Docs/deep/empty.txt")} | {"never": b"x"}
    receipt = copy.send(replaced={"a b#1%.css": b"b{}"}, start_page={"index.html": b"new"}, removed=gone)
    assert (receipt.removed, receipt.refused) == (gone.keys(), {})
    expected = {"index.html": b"new", "a b#1%.css": b"b{}", "Docs": None, "Docs/notes.txt": b"mine"}
    assert colleague.everything() == expected


def test_a_moved_folder_arrives_whole(copy, colleague):
    old = {path: data for path, data in FILES.items() if path.startswith("Docs/")}
    new = {path.replace("Docs/", "Help/"): data for path, data in old.items()}
    assert copy.send(new=new, removed=old).stamps.keys() == new.keys()
    assert files_of(colleague) == {path: FILES[path] for path in FILES.keys() - old.keys()} | new
    assert "Docs" not in colleague.everything()


def test_a_name_that_changes_only_in_case_keeps_its_file(copy, colleague):
    copy.send(new={"docs/über uns.html": b"new about"}, removed={"Docs/Über uns.html": b"about"})
    assert files_of(colleague)["docs/über uns.html"] == b"new about"
    assert len(files_of(colleague)) == len(FILES)


def test_a_known_name_is_found_under_another_unicode_form(copy, colleague):
    colleague.put("cafe\u0301.html", b"menu")
    destination = copy.open()
    assert "caf\u00e9.html" in destination.survey(["caf\u00e9.html"])
    assert destination.holds("caf\u00e9.html", digest(b"menu"), copy.stored(b"menu"))


def test_a_refused_new_file_stops_the_later_steps(copy, colleague):
    colleague.put("rates.html/notes.txt", b"mine")
    new, gone = {"rates.html": b"rates", "logo.png": b"logo"}, {"a b#1%.css": b"p{}"}
    receipt = copy.send(new=new, start_page={"index.html": b"links to rates"}, removed=gone)
    assert list(receipt.refused) == ["rates.html"]
    assert list(receipt.stamps) == ["logo.png"]
    assert files_of(colleague) == FILES | {"rates.html/notes.txt": b"mine", "logo.png": b"logo"}


def test_nothing_is_removed_after_a_refused_replacement(copy, colleague):
    colleague.put("rates.html/notes.txt", b"mine")
    old = {"Docs/Über uns.html": b"about"}
    receipt = copy.send(new={"about.html": b"about"}, replaced={"rates.html": b"rates"}, removed=old)
    assert (list(receipt.refused), receipt.removed) == (["rates.html"], set())
    assert FILES.items() <= files_of(colleague).items()


@pytest.mark.parametrize("spoil", [lambda file: file.write_bytes(b"rot!"), lambda file: file.unlink()])
def test_a_damaged_source_changes_nothing(copy, colleague, spoil):
    with pytest.raises(ContentLost):
        copy.send(
            new={"new.html": b"fine"},
            start_page={"index.html": b"next"},
            after_survey=lambda: spoil(copy.stored(b"next")),
        )
    assert files_of(colleague) == FILES


def test_a_name_that_leaves_the_copy_is_never_written(copy, colleague):
    with pytest.raises(ValueError, match="not a name"):
        copy.send(new={"../outside.html": b"x"})
    assert files_of(colleague) == FILES


class CancelsAfter(Monitor):
    def __init__(self, checks):
        super().__init__()
        self._left = checks

    def check(self):
        self._left -= 1
        if self._left < 0:
            self.cancel()
        super().check()


def test_wherever_it_is_cancelled_the_steps_are_in_order_and_a_repeat_finishes(copy, colleague):
    new, replaced, start_page = {"new.html": b"n"}, {"a b#1%.css": b"b{}"}, {"index.html": b"links to new"}
    gone = {"Docs/Über uns.html": b"about"}
    states = [FILES, FILES | new, FILES | new | replaced, FILES | new | replaced | start_page]
    states.append({path: data for path, data in states[-1].items() if path not in gone})
    for checks in range(1000):
        with suppress(Cancelled):
            copy.send(new, replaced, start_page, gone, CancelsAfter(checks))
            break
        now = files_of(colleague)
        assert now in states
        assert all(now[path] == states[-1][path] for path in copy.receipt.stamps)
    assert checks > 3
    assert files_of(colleague) == states[-1]


def test_a_file_takes_the_place_of_a_folder_and_the_reverse(copy, colleague):
    old = {path: FILES[path] for path in ("Docs/deep/empty.txt", "a b#1%.css")}
    new = {"Docs/deep": b"now a file", "a b#1%.css/inner.css": b"p{}"}
    receipt = copy.send(new=new, removed=old)
    assert (receipt.refused, receipt.removed) == ({}, old.keys())
    assert files_of(colleague) == {path: FILES[path] for path in FILES.keys() - old.keys()} | new


def test_a_file_put_where_an_emptied_folder_was_is_not_tidied_away(copy, colleague):
    def replace_the_folder():
        colleague.delete("Docs/deep/empty.txt")
        colleague.delete("Docs/deep")
        colleague.put("Docs/deep", b"mine")

    with suppress(MirrorError):
        copy.send(removed={"Docs/deep/empty.txt": b""}, after_survey=replace_the_folder)
    assert files_of(colleague)["Docs/deep"] == b"mine"


@pytest.mark.parametrize("step", ["new", "replaced", "start_page", "removed"])
def test_a_file_saved_since_the_survey_is_left_as_it_is(copy, colleague, step):
    path = "notes.html" if step == "new" else "index.html"
    files = {path: FILES[path] if step == "removed" else b"ours"}
    receipt = copy.send(**{step: files}, after_survey=lambda: colleague.put(path, b"my edit"))
    assert (receipt.overtaken, receipt.stamps, receipt.removed) == ({path}, {}, set())
    assert files_of(colleague) == FILES | {path: b"my edit"}
