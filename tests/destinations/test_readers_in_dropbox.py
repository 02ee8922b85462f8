"""The reader page and Save as ZIP, for a copy that is only in Dropbox's cloud."""

import zipfile

from mirror_gui.destinations.backends import destination_at
from mirror_gui.offline.reader.files import SHARED_LIST, SHARED_PAGE
from mirror_gui.sync.last_check import NOTE
from mirror_gui.sync.manifest import MANIFEST
from tests.support.server import page

PLACE = "dropbox:/Kit"


def test_the_page_comes_and_goes_and_the_zip_needs_no_call(app, signed_in, site, cli, tmp_path):
    def files():
        return set(destination_at(PLACE, app.secrets).survey()) - {MANIFEST}

    site.routes["/"] = page("Welcome")
    assert cli("sync", site.url, PLACE, "--reader-pages", "--name", "Kit").status == 0
    published = files()
    assert {"_Kit - start here.html", NOTE} < published

    signed_in.take_calls()
    assert cli("zip", "Kit", tmp_path / "kit.zip").status == 0
    assert not signed_in.take_calls()
    with zipfile.ZipFile(tmp_path / "kit.zip") as archive:
        assert set(archive.namelist()) == {f"Kit/{path}" for path in published}

    assert cli("sync", "Kit", "--no-reader-pages").status == 0
    assert files() == {"index.html"}


def test_copies_side_by_side_share_a_page_that_is_written_once(app, signed_in, site, cli):
    site.routes["/"] = page("Welcome")
    for name in ("One", "Two"):
        assert cli("sync", site.url, f"dropbox:/Copies/{name}", "--reader-pages", "--name", name).status == 0
    above = destination_at("dropbox:/Copies", app.secrets)
    assert (bool(above.read(SHARED_PAGE)), above.read(SHARED_LIST)) == (True, b'readerData(["One","Two"])\n')
    cli("sync", "One")  # it learns of its neighbour
    signed_in.take_calls()
    cli("sync", "One")
    assert not [call for call in signed_in.take_calls() if "upload" in call]
