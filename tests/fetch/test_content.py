import gzip
import random
import tracemalloc
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror_gui.fetch import headers
from mirror_gui.fetch.download import decoded
from mirror_gui.fetch.messages import Request
from mirror_gui.model.reasons import Fault
from tests.support.server import Reply, png

HTML = b"<!doctype html><p>" + random.Random(1).randbytes(200_000).hex().encode()
PACKED = gzip.compress(HTML)


@pytest.fixture
def get(site, client):
    def fetch(reply, path="/", **options):
        site.routes[path] = reply
        return client.fetch(Request(site.origin + path, **options))

    return fetch


def encoded(body, coding, media_type="text/html", **more):
    return Reply(body, media_type, headers={"Content-Encoding": coding, **more})


CODINGS = {
    "gzip": ("gzip", PACKED),
    "old name": ("X-GZIP", PACKED),
    "zlib deflate": ("deflate", zlib.compress(HTML)),
    "raw deflate": ("deflate", zlib.compress(HTML, wbits=-15)),
    "gzip called deflate": ("deflate", PACKED),
    "twice": ("gzip, gzip", gzip.compress(PACKED)),
    "two members": ("gzip", gzip.compress(HTML[:99]) + gzip.compress(HTML[99:])),
    "comment after the end": ("gzip", PACKED + b"<!-- cached -->"),
    "plain called gzip": ("gzip", HTML),
    "plain called deflate": ("deflate", HTML),
    "plain called br": ("br", HTML),
    "a charset as coding": ("UTF-8", HTML),
}


@pytest.mark.parametrize("case", CODINGS)
def test_the_saved_file_is_the_readable_text(get, case):
    coding, body = CODINGS[case]
    assert get(encoded(body, coding)).file.read_bytes() == HTML


@given(st.binary(max_size=50), st.integers(0, 20_000), st.integers(2, 300), st.sampled_from([31, 15]))
def test_decoding_does_not_depend_on_where_the_pieces_end(unit, repeats, size, wrapping):
    packed = zlib.compress(unit * repeats, wbits=wrapping)
    pieces = (packed[at : at + size] for at in range(0, len(packed), size))
    assert b"".join(decoded(pieces, ["deflate"], is_gzip_file=False)) == unit * repeats


def test_a_coding_that_was_not_offered_is_a_failure(site, get):
    assert get(encoded(b"\x1b\x03\x00\xf8\xa5\x40\x42\x80", "br")).fault is Fault.UNREADABLE
    assert site.requests[0].headers["Accept-Encoding"] == "gzip, deflate"


@pytest.mark.parametrize("end", [1, 50_000, -4])
def test_a_cut_gzip_stream_is_noticed_without_a_stated_length(get, end):
    assert get(encoded(PACKED[:end], "gzip", **{"Content-Length": None})).fault is Fault.CUT_SHORT


def test_damaged_gzip_is_unreadable(get):
    assert get(encoded(PACKED[:-8] + bytes(8), "gzip")).fault is Fault.UNREADABLE


def test_a_damaged_second_member_is_not_taken_for_the_end(get):
    body = gzip.compress(b"<p>First") + PACKED[:200] + bytes(50) + PACKED[250:]
    assert get(encoded(body, "gzip")).fault is Fault.UNREADABLE


@pytest.mark.parametrize(
    ("value", "charset"),
    [
        ('Text/HTML;charset="KOI8-R"', "koi8-r"),
        ("text/html; charset='koi8-r'", "koi8-r"),
        ("text/html; charset=koi8-r, text/html", "koi8-r"),
        ("text/html charset=koi8-r", "koi8-r"),
        ("text/html; charset*", ""),
    ],
)
def test_content_type_as_servers_write_it(value, charset):
    assert headers.content_type(value) == ("text/html", charset)


@pytest.mark.parametrize(
    ("body", "coding"), [(PACKED, None), (PACKED, "gzip"), (gzip.compress(PACKED), "gzip")], ids="abc"
)
def test_an_archive_stays_byte_identical(get, body, coding):
    assert get(encoded(body, coding, "application/x-tar"), "/src.tar.gz").file.read_bytes() == PACKED


def test_decompression_is_bounded_and_needs_little_memory(site, make_client, scratch):
    site.routes["/"] = encoded(gzip.compress(bytes(2**20)) * 1000, "gzip")
    client = make_client({"decompressed_bytes": 30 * 2**20})
    tracemalloc.start()
    try:
        reply = client.fetch(Request(site.url))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (reply.fault, list(scratch.iterdir())) == (Fault.TOO_LARGE, [])
    assert "30 MB" in reply.detail
    assert peak < 8 * 2**20


def test_a_size_limit_takes_the_place_of_the_limit_on_growth(site, make_client):
    site.routes["/"] = encoded(gzip.compress(bytes(50_000)), "gzip")
    assert make_client({"decompressed_bytes": 1000}).fetch(Request(site.url, max_bytes=60_000)).size == 50_000


def test_the_size_limit_counts_decompressed_bytes(get):
    assert get(encoded(PACKED, "gzip"), max_bytes=len(HTML) - 1).fault is Fault.TOO_LARGE


GENERIC = "application/octet-stream"


@pytest.mark.parametrize(
    ("path", "declared", "body", "disposition", "expected"),
    [
        ("/a.pdf", "", b"<html>", None, "application/pdf"),
        ("/get", GENERIC, b"%PDF-1.7", None, "application/pdf"),
        ("/get.php", "application/force-download", b"a,b", 'attachment; filename="t.csv"', "text/csv"),
        ("/logo", "", png().body, None, "image/png"),
        ("/logo", GENERIC, b'<?xml version="1.0"?>\n<svg xmlns="">', None, "image/svg+xml"),
        ("/s.css?v=1", GENERIC, b"a{}", None, "text/css"),
        ("/about", "", b"\n<!-- hi --><!DOCTYPE html>", None, "text/html"),
        ("/tool.xyz", GENERIC, b"<html>", None, GENERIC),
        ("/get.php", GENERIC, b"<html>", None, GENERIC),
        ("/get.php", "", b"MZ\0\0", None, GENERIC),
        ("/get", "", b"<html>", "attachment", GENERIC),
        ("/a.txt", "text/plain", b"<html>", None, "text/plain"),
        ("/theme.php", "text/css", b"a{}", None, "text/css"),
    ],
)
def test_the_media_type(get, path, declared, body, disposition, expected):
    assert (
        get(Reply(body, declared, headers={"Content-Disposition": disposition}), path).media_type == expected
    )


@pytest.mark.parametrize(
    ("disposition", "name"),
    [
        ("attachment; filename=\"plan.pdf\"; filename*=UTF-8''pl%C3%A4n.pdf", "plän.pdf"),
        ("attachment; filename*=iso-8859-1'de'pl%E4n.pdf; filename=plan.pdf", "plän.pdf"),
        ("attachment; filename*=nonsense; filename=plan.pdf", "plan.pdf"),
        ('inline; FileName="a;b \\"c\\".pdf"', 'a;b "c".pdf'),
        ("attachment;filename=price list.pdf ; size=3", "price list.pdf"),
        ("attachment; filename=voilà", "voilà"),
        ("attachment", ""),
    ],
)
def test_the_name_from_content_disposition(get, disposition, name):
    assert get(Reply(b"x", headers={"Content-Disposition": disposition})).filename == name


@pytest.mark.parametrize(
    ("tags", "forbidden"),
    [
        (["none"], True),
        (["googlebot: noindex, nofollow"], False),
        (["googlebot: noindex", "NoFollow"], True),
        (["SiteMirror: nofollow"], True),
        (["max-image-preview: none"], False),
        (["unavailable_after: Fri, 25 Jun 2010 15:00:00 PST, nofollow"], True),
    ],
)
def test_x_robots_tag(tags, forbidden):
    assert headers.forbids_following(tags) is forbidden


@pytest.mark.parametrize(
    ("sent", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "Thu, 01 Jan 1970 00:02:00 GMT"}, 20),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:09 GMT", "date": "Wed, 21 Oct 2015 07:28:00 GMT"}, 9),
        ({"retry-after": "Thu, 01 Jan 1970 00:00:01 GMT"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "-1"}, None),
    ],
)
def test_retry_after(sent, seconds):
    assert headers.retry_after(sent, now=100) == seconds
