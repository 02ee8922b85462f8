"""What Windows does differently. Most of it can be tried on any system; `run.py wine` tries the rest."""

import hashlib
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mirror_gui import disk
from mirror_gui.errors import MirrorError
from mirror_gui.local_paths import shown, why_windows_refuses, without_length_limit
from mirror_gui.model.plan import Delete, Move
from mirror_gui.store.content import ContentStore
from tests.support.mirror import dead_links, links, pdf
from tests.support.server import page
from tests.support.site_folder import SiteFolder, picture_of

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
CLI = [sys.executable, "-c", "import sys; from mirror_gui.cli.main import main; sys.exit(main())"]


@pytest.fixture
def kit(mirror):
    mirror.routes |= {
        "/": page(links("a", "rates.pdf"), title="Łódź"),
        "/a": page("a"),
        "/rates.pdf": pdf("1"),
    }
    return mirror


@pytest.fixture
def virus_scanner(monkeypatch):
    """Holds every file open for a moment, from just before it is first renamed or deleted."""
    held = {}

    def scanned(real):
        def call(name, *arguments, **options):
            if os.path.isfile(name) and str(name) not in held:
                held[str(name)] = stream = open(name, "rb")  # noqa: SIM115
                threading.Timer(0.1, stream.close).start()
            if sys.platform != "win32" and str(name) in held and not held[str(name)].closed:
                raise PermissionError(13, "In use", str(name))
            return real(name, *arguments, **options)

        return call

    for name in ("replace", "rename", "unlink", "remove"):
        monkeypatch.setattr(os, name, scanned(getattr(os, name)))
    yield held
    while not all(stream.closed for stream in held.values()):
        time.sleep(0.01)


def test_a_virus_scanner_fails_nothing(kit, virus_scanner):
    kit.sync()
    kit.routes |= {"/a": page("new words"), "/rates.pdf": pdf("2")}
    kit.sync()
    assert ("new words" in kit.text("a.html"), kit.text("rates.pdf")[-1]) == (True, "2")
    kit.run("move", "a.html", "b/a.html", "--apply")
    assert (kit.follow("index.html", "a"), dead_links(kit.folder)) == ("b/a.html", [])
    kit.run("undo")
    kit.run("remove")
    assert any(name.endswith(".download") for name in virus_scanner)


def test_a_virus_scanner_fails_no_move(tmp_path, virus_scanner):
    web = SiteFolder(tmp_path / "web", {"index.html": links("a/p.html"), "a/p.html": "", "old.txt": "old"})
    before = web.picture()
    web.do(Move("a", "b"), Delete("old.txt"))
    assert 'href="b/p.html"' in web.text("index.html")
    assert (web.undo().is_done, web.picture()) == (True, before)


@on_windows
def test_a_file_that_is_opened_after_planning_stops_the_move(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "LOCKED_FILE_WAITS", ())
    web = SiteFolder(tmp_path / "web", {"index.html": links("rates.xls"), "rates.xls": ""})
    before, plan = web.picture(), web.plan(Move("rates.xls", "prices.xls"))
    with (web.root / "rates.xls").open("rb"), pytest.raises(MirrorError, match="open in another program"):
        web.apply(plan)
    assert web.picture() == before


@on_windows
def test_a_report_that_is_open_in_excel_is_named(kit, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "LOCKED_FILE_WAITS", ())
    kit.sync()
    kit.run("report", "--csv", file := tmp_path / "links.csv")
    kit.routes["/"] = page(links("a", "gone"))
    kit.sync()
    with file.open("rb"):
        error = kit.run("report", "--csv", file, status=3)["error"]
    assert error["headline"] == f"{file} is open in another program."


@on_windows
def test_a_file_of_the_copy_that_stays_open_arrives_next_time(kit, monkeypatch):
    monkeypatch.setattr(disk, "LOCKED_FILE_WAITS", ())
    kit.sync()
    kit.routes["/rates.pdf"] = pdf("2")
    with (kit.folder / "rates.pdf").open("rb"):
        assert "open in another program" in str(kit.sync(status=1))
    kit.sync()
    assert kit.text("rates.pdf").endswith("2")


def test_threads_store_and_read_the_same_file_at_once(tmp_path):
    content = ContentStore(tmp_path / "content")

    def store_and_read(number):
        data = b"%d" % (number // 8)
        (file := content.temporary_file()).write_bytes(data)
        content.take(file, digest := hashlib.sha256(data).hexdigest())
        return content.read(digest) == data

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(store_and_read, range(400)))
    assert len([file for file in content.folder.rglob("*") if file.is_file()]) == 50


def test_a_closed_pipe_is_no_error(kit):
    kit.sync()
    with subprocess.Popen([*CLI, "status"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_piped_output_keeps_every_letter(kit):
    kit.sync()
    assert "Łódź" in subprocess.check_output([*CLI, "status"]).decode("utf-8")


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        (r"C:\Kits\What now?", "“?”"),
        (r"C:\Kit: 2026\copy", "“:”"),
        (r"\\server\share\con", "“con” for a device"),
        (r"C:\NUL.txt\copy", "“NUL.txt” for a device"),
        (r"Acme Inc.\copy", "end of “Acme Inc.”"),
    ],
)
def test_names_that_windows_refuses(path, fault):
    assert fault in why_windows_refuses(path)


@pytest.mark.parametrize("path", [r"C:\Łódź\.kit", r"..\console", r"\\server\c$\kit", "D:/a b/c", "."])
def test_names_that_windows_takes(path):
    assert why_windows_refuses(path) == ""


@on_windows
def test_a_refused_name_is_named(kit):
    kit.folder = kit.folder.with_name("What now?")
    assert kit.sync(status=2)["error"]["headline"] == "Windows does not allow “?” in a name."


@on_windows
def test_a_path_is_read_as_explorer_reads_it(kit, monkeypatch):
    monkeypatch.setenv("KITS", str(kit.folder.parent))
    assert kit.cli("sync", kit.address, r'"%KITS%\copy"').json["site"]["folder"] == str(kit.folder)


@on_windows
@pytest.mark.parametrize("path", [r"C:\Kits\copy", r"\\server\share\copy"])
def test_the_long_spelling_is_never_shown(path):
    long = without_length_limit(path)
    assert (str(long).startswith("\\\\?\\"), without_length_limit(long), shown(long)) == (True, long, path)


@pytest.fixture
def limit_of_260(monkeypatch):
    """Windows's default, which Wine and build machines do not have."""

    def limited(real):
        def call(*arguments, **options):
            for name in (str(each) for each in arguments[:2] if isinstance(each, str | Path)):
                if len(name) >= 260 and not name.startswith("\\\\?\\"):
                    raise FileNotFoundError(2, "The system cannot find the path specified", name)
            return real(*arguments, **options)

        return call

    for name in ("stat", "lstat", "open", "scandir", "mkdir", "rmdir", "replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, limited(getattr(os, name)))
    for name in ("builtins.open", "io.open"):
        monkeypatch.setattr(name, limited(open))


@on_windows
def test_long_paths_in_a_copy(kit, limit_of_260):
    path = f"{'d' * 90}/{'p' * 90}.html"
    kit.folder /= "f" * 80
    kit.routes |= {"/": page(links(path)), f"/{path}": page("first")}
    kit.sync()
    (file := without_length_limit(kit.folder) / path).write_text("my notes")
    kit.routes[f"/{path}"] = page("second")
    assert (kit.sync()["kept_aside"], "second" in file.read_text()) == ([path], True)
    kit.run("remove")


@on_windows
def test_long_paths_in_a_site_folder(tmp_path, limit_of_260):
    web, deep = SiteFolder(tmp_path / "web", {"top.html": ""}), "/".join(["d" * 90] * 3)
    (folder := without_length_limit(web.root) / deep).mkdir(parents=True)
    (folder / "page.html").write_text(links("../../../top.html"))
    before = picture_of(without_length_limit(web.root))
    web.do(Move(str(web.root / "top.html"), "start.html"))
    assert "../../../start.html" in (folder / "page.html").read_text()
    assert (web.undo().is_done, picture_of(without_length_limit(web.root))) == (True, before)
