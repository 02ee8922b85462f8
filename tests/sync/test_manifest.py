import json
from dataclasses import replace

import pytest

from mirror_gui.destinations.folder import FolderDestination
from mirror_gui.errors import MirrorError
from mirror_gui.model.files import FileRecord, Layout
from mirror_gui.model.site import Site, Source
from mirror_gui.sync.manifest import MANIFEST, manifest_bytes, read_manifest

SITE = Site("ours", "Kit", Source.CRAWL, "https://site.test/", "/copy")
LAYOUT = Layout(moves=(("old", "new"),))
FILES = {
    path: FileRecord(path, "ab" * 32, 3, SITE.address + path, "text/html") for path in ("a.html", "é.html")
}
DATA = manifest_bytes(SITE, "laptop", LAYOUT, FILES)


@pytest.fixture
def read(tmp_path):
    def read(data, site=SITE):
        (tmp_path / MANIFEST).write_bytes(data)
        return read_manifest(FolderDestination(tmp_path), site)

    return read


def edited(*keys, to):
    stored = inner = json.loads(DATA)
    for key in keys[:-1]:
        inner = inner[key]
    inner[keys[-1]] = to
    return json.dumps(stored, indent=2).encode()


def test_what_is_written_is_read_back(read):
    manifest = read(DATA)
    assert (manifest.writer, manifest.layout, manifest.files()) == ("laptop", LAYOUT, FILES)
    assert manifest.lists(FILES)


def test_the_head_is_read_without_the_files(read):
    manifest = read(DATA.partition(b"\n")[0] + b"\nnot JSON")
    assert (manifest.writer, manifest.files()) == ("laptop", {})


@pytest.mark.parametrize(
    ("field", "value"), [("size", "3"), ("sha256", "ab" * 32 + "\n"), ("sha256", "../x"), ("address", None)]
)
def test_one_bad_entry_leaves_the_others(read, field, value):
    assert read(edited("files", "a.html", field, to=value)).files() == {"é.html": FILES["é.html"]}


@pytest.mark.parametrize(
    ("keys", "value", "name"),
    [
        (["format"], "one", "“format”"),
        (["writer"], None, "“writer”"),
        (["layout", "moves"], [["old"]], "“layout.moves[0]”"),
        (["settings", "rules", "max_depth"], -1, "“rules.max_depth”"),
    ],
)
def test_a_wrong_value_is_named_and_stops_only_another_computer(read, caplog, keys, value, name):
    with pytest.raises(MirrorError) as caught:
        read(edited(*keys, to=value), replace(SITE, id="theirs"))
    assert name in caught.value.headline
    assert read(edited(*keys, to=value)) is None
    assert name in caplog.text


@pytest.mark.parametrize("data", [b"", b"{", b"[]", b"{}", b"\xff\x00", DATA[:40]])
def test_a_garbled_manifest_counts_as_none(read, data):
    assert read(data, replace(SITE, id="theirs")) is None
