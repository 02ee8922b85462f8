"""A backend that only the table knows of works throughout the product."""

import hashlib
from contextlib import nullcontext
from pathlib import Path

import pytest

from mirror_gui.app.places import local_folder, place_help, web_address
from mirror_gui.destinations.backends import BACKENDS, destination_at
from mirror_gui.destinations.protocol import Found, Place
from mirror_gui.errors import UsageError
from tests.support.server import page


class MemoryDestination:
    shared = False

    def __init__(self, label, files):
        self.label, self._files = label, files

    def check_writable(self):
        pass

    def survey(self, known=()):
        return {path: Found(self._digest(path)) for path in self._files}

    def read(self, path):
        return self._files.get(path)

    def write(self, path, data):
        self._files[path] = data

    def fetch(self, path, into):
        into.write_bytes(self._files[path])

    def holds(self, path, digest, stored):
        return path in self._files and self._digest(path) == digest

    def locked(self):
        return nullcontext()

    def prepare(self, upload):
        pass

    def tidy(self):
        pass

    def deliver(self, delivery, receipt, monitor):
        for upload in delivery.uploads:
            self._files[upload.path] = Path(upload.source).read_bytes()
            receipt.stamps[upload.path] = upload.digest
        for path in delivery.removed:
            self._files.pop(path, None)
            receipt.removed.add(path)

    def _digest(self, path):
        return hashlib.sha256(self._files[path]).hexdigest()


@pytest.fixture
def buckets(monkeypatch, tmp_path):
    """Registers memory://NAME, and returns each such place's files by its label."""
    buckets = {}

    class MemoryPlace(Place):
        service = "memory"
        example = "memory://kit"
        web_address = "https://memory.test/"

        @classmethod
        def parse(cls, typed):
            if not (name := typed.strip("/")):
                raise UsageError("The bucket has no name.")
            return cls(f"memory://{name}")

        def open(self, secrets, monitor):
            return MemoryDestination(self.label, buckets.setdefault(self.label, {}))

    monkeypatch.setitem(BACKENDS, "memory", MemoryPlace)
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")
    yield buckets
    assert list((tmp_path / "cwd").iterdir()) == [], "a label was taken for a folder's name"


def test_a_new_backend_syncs_restores_and_removes(cli, site, buckets):
    site.routes |= {"/": page('<a href="rates.html">Rates</a>'), "/rates.html": page("900 a week")}
    assert cli("sync", site.url, "MEMORY:kit/", "--name", "Kit").status == 0
    files = buckets["memory://kit"]
    assert files.keys() == {"index.html", "rates.html", ".site-mirror.json"}
    assert b"900 a week" in files["rates.html"]

    site.routes["/rates.html"] = page("950 a week")
    assert cli("sync", site.url, "memory://kit").status == 0
    assert b"950 a week" in files["rates.html"]
    assert [each["folder"] for each in cli("status").json["sites"]] == ["memory://kit"]

    assert cli("restore", "memory://kit", 1).status == 0
    assert b"900 a week" in files["rates.html"]

    files["notes.txt"] = b"mine"
    assert cli("remove", "Kit", "--delete-copy").status == 0
    assert files == {"notes.txt": b"mine"}


def test_the_backend_says_which_labels_are_one_place(cli, site, buckets):
    site.routes["/"] = page("Home")
    for place in ("memory://kit", "memory://KIT"):
        assert cli("sync", site.url, place).status == 0
    assert len(cli("status").json["sites"]) == 2


def test_help_and_the_travel_check_name_the_backend(cli, site, buckets):
    site.routes["/"] = page("Home")
    cli("sync", site.url, "memory://kit", "--name", "Kit")
    assert "kept only in memory, not on this computer" in cli.text("ready", "Kit").output
    assert place_help().endswith(" or memory://kit")


def test_the_backend_says_where_its_copies_are(buckets):
    assert (local_folder("memory://kit"), web_address("memory://kit")) == (None, "https://memory.test/")


@pytest.mark.parametrize(
    ("place", "words"),
    [("memory://", "The bucket has no name."), ("tape://kit", "media-kit or memory://kit")],
)
def test_refusals_come_from_the_table(cli, site, buckets, place, words):
    site.routes["/"] = page("Home")
    refused = cli.text("sync", site.url, place)
    assert refused.status == 2
    assert words in refused.output


def test_a_stored_place_of_unknown_scheme_is_not_taken_for_a_folder(app):
    with pytest.raises(UsageError, match="begins with “tape:”"):
        destination_at("tape://kit", app.secrets)
