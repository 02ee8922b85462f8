import os
import shutil

import pytest

from mirror_gui import workers
from mirror_gui.app import folders
from mirror_gui.errors import Cancelled, MirrorError, UsageError
from mirror_gui.index.url_mapper import Style, UrlMapper
from mirror_gui.model.plan import Move, Repair
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from tests.support.processes import force_processes
from tests.support.site_folder import SiteFolder, links

MAPPER = UrlMapper("/srv/web", "https://site.test/docs/", ["intranet", r"\\files\web", r"W:\Web"])


@pytest.mark.parametrize(
    ("written", "style", "path"),
    [
        ("q.html?x=1#y", Style.RELATIVE, "a/q.html"),
        ("../my%20book/", Style.RELATIVE, "my book/"),
        ("..", Style.RELATIVE, ""),
        (r"..\img\i.png", Style.RELATIVE, "img/i.png"),
        ("caf%E9.html", Style.RELATIVE, "a/café.html"),
        ("../../other/x", Style.RELATIVE, "../other/x"),
        ("../../../../docs/x", Style.RELATIVE, "x"),
        ("/docs/b//c.html", Style.ROOT, "b/c.html"),
        ("/DOCS", Style.ROOT, ""),
        ("/docs2/x", Style.ROOT, None),
        ("~/b/Default.aspx", Style.ROOT, "b/Default.aspx"),
        ("HTTP://Site.Test:80/docs/x", Style.FULL, "x"),
        ("//intranet/docs/x", Style.FULL, "x"),
        ("https://site.test:8443/docs/x", Style.FULL, None),
        ("https://other.test/docs/x", Style.FULL, None),
        (r"\\FILES\web\b\x.htm", Style.DISK, "b/x.htm"),
        ("file://files/web/b/", Style.DISK, "b/"),
        ("file:///w:/web/x.htm", Style.DISK, "x.htm"),
        ("file:///srv/web/x.htm", Style.DISK, "x.htm"),
        (r"\\files\payroll\x.xls", Style.DISK, None),
        ("list.php?id=<?= $id ?>", Style.RELATIVE, "a/list.php"),
    ],
)
def test_what_a_link_means(written, style, path):
    assert MAPPER.map("a/p.html", written)[:2] == (style, path)


@pytest.mark.parametrize(
    "written", ["", "#top", "?p=2", "mailto:a@b.test", "<?= $u ?>/x", "a/{{ b }}", "http://"]
)
def test_what_names_no_file(written):
    assert MAPPER.map("a/p.html", written) is None


def test_index_knows_where_each_link_leads(tmp_path):
    page = links("news/", "HR", "Logo.PNG", "gone.html", "files/", "https://other.test/x#y", "/s.css")
    files = {
        "index.html": page,
        "news/index.php": "",
        "hr/Default.htm": "",
        "logo.png": "",
        "files/a.pdf": "",
    }
    web = SiteFolder(
        tmp_path, files | {"s.css": "a{background:url(i.svg)}", "i.svg": '<image href="logo.png"/>'}
    )
    report = web.refresh()
    assert (report.files, report.pages, report.broken_links) == (7, 3, 3)  # two by their letter case
    assert web.targets("index.html") == {
        **dict.fromkeys(["news/index.php", "hr/Default.htm", "logo.png", "s.css"], "saved"),
        "/gone.html": "missing",
        "/files/": "skipped",
        "https://other.test/x": "outside",
    }
    with web.app.reading(web.site) as store:
        index = ShadowIndex(store.database)
        assert [file.path for file in index.links_to("logo.png")] == ["i.svg", "index.html"]
        assert {each.address for each in index.troubled() if each.reason == "breaking-case"} == {
            "/HR",
            "/Logo.PNG",
        }


def test_only_changed_files_are_read_and_targets_follow_the_disk(tmp_path):
    web = SiteFolder(tmp_path, {"a.html": links("b.html", "c.html"), "b.html": links("a.html")})
    assert web.refresh().read == 2
    assert not web.refresh().changed
    web.write({"c.html": "new"})
    (tmp_path / "b.html").unlink()
    assert web.refresh().read == 1
    assert web.targets("a.html") == {"/b.html": "missing", "c.html": "saved"}
    web.write({"b.html": "back"})
    assert (web.refresh().broken_links, web.targets("b.html")) == (0, {})


def test_links_of_an_included_file_start_from_the_including_page(tmp_path):
    files = {
        "a/p.shtml": '<!--#include virtual="/inc/menu.inc" -->',
        "inc/menu.inc": links("q.html"),
        "a/q.html": "",
    }
    web = SiteFolder(tmp_path, files)
    assert web.refresh().broken_links == 0
    assert web.targets("inc/menu.inc") == {"a/q.html": "saved"}


def test_a_new_alias_is_applied_to_files_that_did_not_change(tmp_path):
    web = SiteFolder(
        tmp_path, {"a.html": links("http://intranet/b.html"), "b.html": ""}, "site.test/index.html"
    )
    web.refresh()
    assert web.targets("a.html") == {"http://intranet/b.html": "outside"}
    web.site = folders.set_addresses(web.app, web.site, web.site.address, ["http://Intranet/"])
    web.refresh()
    assert web.targets("a.html") == {"b.html": "saved"}


def test_a_cancelled_first_index_leaves_a_sound_catalog(tmp_path):
    web = SiteFolder(tmp_path, {"a.html": links("b.html"), "b.html": ""})
    monitor = Monitor(lambda progress: progress.step == "Reading links" and monitor.cancel())
    with pytest.raises(Cancelled):
        folders.refresh_index(web.app, web.site, monitor)
    assert web.refresh().read == 2


def test_a_folder_that_is_gone_keeps_its_index(tmp_path):
    web = SiteFolder(tmp_path / "web", {"a.html": links("b.html"), "b.html": ""})
    web.refresh()
    shutil.rmtree(web.root)
    with pytest.raises(MirrorError, match="could not be opened"):
        web.refresh()
    assert web.targets("a.html") == {"b.html": "saved"}
    with pytest.raises(UsageError, match="no folder"):
        folders.add_site_folder(web.app, tmp_path / "nothing")


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_shortcut_that_leads_round_is_not_followed(tmp_path):
    web = SiteFolder(tmp_path, {"a/p.html": "", ".git/x.html": ""})
    (tmp_path / "a/again").symlink_to("..")
    assert web.refresh().files == 1


def test_worker_processes_give_the_same_plan(tmp_path, monkeypatch):
    files = {f"a/{n}.html": links(f"../b/{n}.html") for n in range(8)} | {f"b/{n}.html": "" for n in range(8)}
    web = SiteFolder(tmp_path, files)
    alone = web.plan(Move("b", "c"))
    monkeypatch.setattr(workers, "BATCH_BYTES", 50)
    started = force_processes(monkeypatch)
    assert web.plan(Move("b", "c")) == alone
    assert started
    assert alone.link_count == 8


def test_moves_made_while_nobody_looked_are_noticed_and_chained(tmp_path):
    files = {
        "a/index.html": "1",
        "a/sub/index.html": "1",
        "a/e.html": "22",
        "f.html": "333",
        "k/g.html": "4444",
    }
    web = SiteFolder(tmp_path, files)
    for path in files:
        os.utime(tmp_path / path, (0, 0))  # as after unpacking an archive
    web.refresh()
    (tmp_path / "a").rename(tmp_path / "k/b")
    (tmp_path / "f.html").rename(tmp_path / "h.html")
    web.write({"k/b/e.html": "edited too"})
    assert set(web.refresh().noticed) == {Repair("a", "k/b"), Repair("f.html", "h.html")}
    (tmp_path / "k/b").rename(tmp_path / "c")
    (tmp_path / "h.html").rename(tmp_path / "f.html")
    assert web.refresh().noticed == (Repair("a", "c"),)
