"""A file that is removed for good leaves nothing behind in other files."""

import base64
import json

import pytest

from tests.support.mirror import links, pdf
from tests.support.server import Reply, css, page

SECRET = b"WEBVTT\n\n00:01.000 --> 00:02.000\nthe merger is on"


def icons(name, text):
    markup = f'<style>.a{{content:"{text}"}}</style><symbol id="{name}"><text>{text}</text></symbol>'
    return Reply(f'<svg xmlns="http://www.w3.org/2000/svg">{markup}</svg>'.encode(), "image/svg+xml")


USES = {
    "talk.vtt": ('<video><track src="talk.vtt"></video>', Reply(SECRET, "text/vtt")),
    "shape.png": ('<link rel="stylesheet" href="a.css">', Reply(SECRET, "image/png")),
    "plans.json": ('<script>fetch("plans.json")</script>', Reply(SECRET, "application/json")),
    "chart.svg": ('<svg><use href="chart.svg#c"/></svg>', icons("c", "the merger is on")),
}


@pytest.mark.parametrize("name", USES)
def test_no_version_keeps_it_inlined(mirror, data_home, name):
    def holders():
        files = [
            file for folder in (mirror.folder, data_home) for file in folder.rglob("*") if file.is_file()
        ]
        forms = (b"the merger", base64.b64encode(SECRET))
        return [file for file in files if any(form in file.read_bytes() for form in forms)]

    markup, mirror.routes[f"/{name}"] = USES[name]
    mirror.routes["/logo.svg"] = icons("logo", "Acme")
    for edition in ("spring", "summer"):
        mirror.routes["/"] = page(f'{edition}{markup}<svg><use href="logo.svg#logo"/></svg>')
        mirror.routes["/a.css"] = css(f".{edition}{{mask-image:url(shape.png)}}")
        mirror.sync()
    assert [file for file in holders() if file.is_relative_to(mirror.folder) and file.name != name]
    mirror.run("remove-for-good", name)
    assert holders() == []
    mirror.run("restore", 1)
    assert holders() == []
    assert all(words in mirror.text("index.html") for words in ("spring", "<text>Acme</text>"))


def test_file_that_has_since_taken_its_old_name_keeps_its_history(mirror):
    mirror.use_castlist(index="home", memo="secret")
    mirror.put("other", "harmless")
    mirror.sync()
    mirror.run("move", "memo.html", "old-memo.html", "--apply")
    mirror.run("move", "other.html", "memo.html", "--apply")
    mirror.run("remove-for-good", "old-memo.html")
    mirror.run("restore", 3)
    assert "harmless" in mirror.text("memo.html")
    mirror.run("restore", 1)
    assert not any("secret" in mirror.text(path) for path in mirror.files())


def test_layout_in_the_manifest_does_not_name_it(mirror):
    mirror.routes |= {"/": page(links("layoffs.html")), "/layoffs.html": page("names")}
    mirror.sync()
    mirror.run("move", "layoffs.html", "hr/layoffs.html", "--apply")
    mirror.run("remove-for-good", "hr/layoffs.html")
    assert json.loads(mirror.text(".site-mirror.json"))["layout"] == {"moves": [], "forwards": []}


@pytest.mark.parametrize("had_the_site_before", [False, True])
def test_manifest_hides_its_address_and_still_keeps_other_computers_from_it(
    mirror, data_home, tmp_path, monkeypatch, had_the_site_before
):
    def on(computer, *words):
        monkeypatch.setenv("MIRROR_GUI_HOME", str(computer))
        return mirror.run(*words) if words else mirror.sync("--take-over", "--thorough")

    other = tmp_path / "other computer"
    mirror.use_castlist(index="home", layoffs="names", menu="soup")
    if had_the_site_before:
        on(other)
    on(data_home)
    on(data_home, "remove-for-good", "layoffs.html")
    for computer, path in [
        (other, "/layoffs.html"),
        (other, "/moved.html"),
        (tmp_path / "third", "/again.html"),
    ]:
        assert "layoffs" not in mirror.text(".site-mirror.json")
        mirror.put("layoffs", "names", path)
        on(computer)
        assert (path in mirror.asked, mirror.files()) == (False, ["index.html", "menu.html"])


def test_other_computer_does_not_fetch_it_under_a_new_cache_stamp(mirror, tmp_path, monkeypatch):
    mirror.routes |= {"/": page(links("pay.pdf?ver=1")), "/pay.pdf?ver=1": pdf("pay")}
    mirror.sync()
    mirror.run("remove-for-good", "pay.pdf")
    assert "pay.pdf" not in mirror.text(".site-mirror.json")
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "other computer"))
    mirror.routes |= {"/": page(links("pay.pdf?ver=2")), "/pay.pdf?ver=2": pdf("pay")}
    mirror.sync()
    assert not any("pay" in path for path in mirror.asked)
