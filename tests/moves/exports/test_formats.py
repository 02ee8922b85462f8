import csv
import io

import pytest
from lxml import etree

from mirror_gui.errors import Cancelled, MirrorError, Remedy
from mirror_gui.moves.exports.listings import Listed, sitemap_files
from mirror_gui.moves.exports.writer import ExportWriter, csv_bytes
from mirror_gui.progress import Monitor


def test_cells_that_a_spreadsheet_would_compute_or_convert_stay_text():
    cells = ["=1+1", " +1", "-x", "@a", "\t=1", "007", "1/2", "a;=1", 'é "x"', "404.html", 12]
    data = csv_bytes(["head"], [cells])
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))[1] == [
        *("'=1+1", "' +1", "'-x", "'@a", "'\t=1", "'007", "'1/2", "a;=1", 'é "x"', "404.html", "12")
    ]


@pytest.mark.parametrize(("count", "sizes"), [(50_000, [50_000]), (50_001, [50_000, 1, 2])])
def test_a_sitemap_is_split_past_fifty_thousand(count, sizes):
    pages = [Listed("", f"https://ours.test/?a&n={number}", "html", None, "") for number in range(count)]
    files = sitemap_files(pages, "sitemap.xml", "https://ours.test/")
    assert [len(etree.fromstring(data)) for data in files.values()] == sizes
    last = "https://ours.test/sitemap-2.xml" if len(sizes) > 1 else pages[-1].address
    assert etree.fromstring(files["sitemap.xml"])[-1][0].text == last


@pytest.fixture
def export(tmp_path):
    def write(files, monitor=None, **options):
        ExportWriter(tmp_path, monitor or Monitor(), **options).write("kind", tmp_path / "out", files)
        found = (file for file in (tmp_path / "out").rglob("*") if file.is_file())
        return {file.relative_to(tmp_path / "out").as_posix(): file.read_bytes() for file in found}

    return write


def test_an_export_replaces_and_removes_only_its_own_files(export, tmp_path):
    export({"a/kept": b"1", "gone": b"1", "edited": b"1"})
    (tmp_path / "out/edited").write_bytes(b"mine")
    (tmp_path / "out/other").write_bytes(b"mine")
    assert export({"a/kept": b"2"}) == {"a/kept": b"2", "edited": b"mine", "other": b"mine"}


def test_one_foreign_file_stops_the_whole_export_until_the_user_allows_it(export, tmp_path):
    export({"a": b"1", "b": b"1"})
    (tmp_path / "out/b").write_bytes(b"mine")
    with pytest.raises(MirrorError, match="did not write") as raised:
        export({"a": b"2", "b": b"2"})
    assert (raised.value.remedy, (tmp_path / "out/a").read_bytes()) == (Remedy.OVERWRITE, b"1")
    assert export({"a": b"2", "b": b"2"}, overwrite=True) == {"a": b"2", "b": b"2"}


def test_a_cancelled_export_still_knows_what_it_wrote(export, tmp_path):
    monitor = Monitor(lambda _: monitor.cancel())
    with pytest.raises(Cancelled):
        export({"a": b"1", "b": b"1"}, monitor)
    assert (tmp_path / "out/a").read_bytes() == b"1"
    assert export({"a": b"2", "b": b"2"}) == {"a": b"2", "b": b"2"}
