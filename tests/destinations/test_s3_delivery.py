"""The S3 destination's order and economy, and what it does when a store misbehaves."""

import json
import ssl
import threading
from contextlib import closing

import pytest
import trustme

from mirror_gui.app.places import place_of
from mirror_gui.app.s3 import save_keys
from mirror_gui.destinations.backends import place_at
from mirror_gui.destinations.s3.content_types import content_type
from mirror_gui.errors import Cancelled, MirrorError, OfflineError, UsageError
from mirror_gui.progress import Monitor
from tests.support.deliveries import digest
from tests.support.s3_store import DAMAGE, KEY_ID, LOSE_REPLY, SECRET, Server, error, web_page

PAGES = {f"pages/{number}.html": b"page %d" % number for number in range(3)}
FILM = bytes(range(250)) * 18  # five parts, with `small_parts`
WRITES = ("put", "begin", "part", "join", "delete", "delete-many")


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr("mirror_gui.destinations.s3.hashing.PART", 1000)
    monkeypatch.setattr("moto.s3.models.S3_UPLOAD_PART_MIN_SIZE", 1000)


@pytest.mark.parametrize("typed", ["s3://sites/Kit/a b", " S3://sites//Kit\\a b/ ", "s3:sites/Kit/a b"])
def test_a_place_in_a_bucket_has_one_spelling(typed):
    assert place_of(typed) == "s3://sites/Kit/a b"


@pytest.mark.parametrize(
    "typed",
    ["s3:", "s3://", "s3:///kit", "s3://a/kit", "s3://sites/../x", "s3://sites/a\nb", "s3://id:hush@sites/a"],
)
def test_a_place_that_no_bucket_has_is_refused(typed):
    with pytest.raises(UsageError) as raised:
        place_of(typed)
    assert "hush" not in str(raised.value)


def test_letter_case_counts_and_the_top_of_a_bucket_holds_no_shared_page():
    assert place_at("s3://sites/kit").key != place_at("s3://sites/Kit").key
    assert place_at("s3://sites/a/kit").parent.label == "s3://sites/a"
    assert (place_at("s3://sites/a").parent, place_at("s3://sites").parent) == (None, None)


@pytest.mark.parametrize(
    ("path", "data", "expected"),
    [
        ("a.html", '<meta charset="UTF-8">Łódź'.encode(), "text/html; charset=utf-8"),
        ("a.html", '<meta charset="windows-1252">café'.encode("cp1252"), "text/html"),
        ("a.html", b'<meta http-equiv="Content-Type" content="text/html; charset=iso-2022-jp">', "text/html"),
        ("a.html", "home".encode("utf-16"), "text/html"),
        ("a.css", b'@charset "windows-1250";', "text/css"),
        ("a.MJS", "'<meta charset=koi8-r>é'".encode(), "text/javascript; charset=utf-8"),
        ("a.txt", "é".encode() + "é".encode()[:1], "text/plain; charset=utf-8"),
        ("a.csv", "café;1".encode("cp1252"), "text/csv"),
        ("a.svg", b"<svg/>", "image/svg+xml; charset=utf-8"),
        ("a.xml", b'<?xml version="1.0" encoding="ISO-8859-2"?>', "application/xml"),
        ("a#b?.woff2", b"wOF2", "font/woff2"),
        ("a.tar.gz", b"", "application/gzip"),
        ("LICENCE", b"text", "application/octet-stream"),
    ],
)
def test_content_types(path, data, expected):
    assert content_type(path, data) == expected


@pytest.mark.usefixtures("small_parts")
def test_objects_get_their_types_and_no_acl(to_s3, store):
    to_s3.send(new={"a+b c.html": b"page", "film.mp4": FILM})
    types = [store.client.head_object(Bucket=store.bucket, Key=key)["ContentType"] for key in store.objects()]
    assert types == ["text/html; charset=utf-8", "video/mp4"]
    assert not any("X-Amz-Acl" in call.headers for call in store.calls)


def test_pages_land_after_what_they_need_and_removals_come_last(to_s3, store):
    to_s3.send(new={"old.html": b"old", "b.html": b"b", "b.css": b"b"})
    store.take_calls()
    to_s3.send(
        new={"a.html": b"a", "a.css": b"a", "z.png": b"z"},
        replaced={"b.html": b"b2", "b.css": b"b2"},
        start_page={"index.html": b"home"},
        removed={"old.html": b"old"},
    )
    order = [call.key.removeprefix("kit/") or call.action for call in store.take_calls(*WRITES)]
    assert order == ["z.png", "a.css", "a.html", "b.css", "b.html", "index.html", "delete-many"]


def test_one_denied_key_is_named_and_holds_back_the_pages(to_s3, store):
    store.denied = {"kit/b.png"}
    receipt = to_s3.send(new=PAGES | {"a.png": b"a", "b.png": b"b"}, start_page={"index.html": b"home"})
    assert list(receipt.refused) == ["b.png"]
    assert "do not allow" in receipt.refused["b.png"]
    assert list(receipt.stamps) == list(store.objects("kit/")) == ["a.png"]


def test_keys_that_may_write_nothing_stop_the_run(to_s3, store, monkeypatch):
    monkeypatch.setattr("mirror_gui.destinations.s3.delivery.MOST_DENIED", 2)
    store.denied = {f"kit/{path}" for path in PAGES}
    for attempt in (lambda: to_s3.send(new=PAGES), lambda: to_s3.open().write("pages/0.html", b"")):
        with pytest.raises(MirrorError, match="s3:PutObject"):
            attempt()


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("encrypts", [False, True])
def test_what_is_there_is_not_sent_again(to_s3, store, encrypts):
    store.encrypts = encrypts
    files = PAGES | {"film.mp4": FILM}
    first = to_s3.send(new=files).stamps
    store.take_calls()
    assert to_s3.send(new=files).stamps == first
    assert {call.action for call in store.take_calls()} == ({"list", "get"} if encrypts else {"list"})


def test_an_edit_that_keeps_size_and_metadata_is_seen(to_s3, store):
    to_s3.send(new=PAGES)
    source = {"Bucket": store.bucket, "Key": "kit/pages/0.html"}
    store.put(source["Key"], b"edit 0", Metadata=store.client.head_object(**source)["Metadata"])
    assert not to_s3.open().holds("pages/0.html", digest(b"page 0"), to_s3.stored(b"page 0"))


def test_a_listing_is_paged_and_keeps_to_files_of_its_own_prefix(to_s3, store):
    others = dict.fromkeys(["kit", "kit/", "kit/pages/", "kit-2/pages/0.html", "kit/a//b"], b"")
    for key in others:
        store.put(key, b"")
    store.page_size = 2
    to_s3.send(new=PAGES)
    assert to_s3.open().survey().keys() == PAGES.keys()
    to_s3.send(removed=PAGES)
    assert store.objects() == others


def test_removals_go_in_batches(to_s3, store, monkeypatch):
    monkeypatch.setattr("mirror_gui.destinations.s3.delivery.KEYS_IN_A_REQUEST", 2)
    to_s3.send(new=PAGES)
    assert to_s3.send(removed=PAGES).removed == PAGES.keys()
    assert (len(store.take_calls("delete-many", "delete")), store.objects()) == (2, {})


def test_an_error_for_one_key_inside_a_successful_removal_is_seen(to_s3, store):
    to_s3.send(new=PAGES)
    resource = f"arn:aws:s3:::{store.bucket}/kit/pages/1.html"
    rule = {"Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": resource}
    store.client.put_bucket_policy(Bucket=store.bucket, Policy=json.dumps({"Statement": [rule]}))
    receipt = to_s3.send(removed=PAGES)
    assert (list(receipt.refused), receipt.removed) == (["pages/1.html"], {"pages/0.html", "pages/2.html"})
    assert list(store.objects("kit/")) == ["pages/1.html"]


def test_a_removal_that_the_store_does_not_confirm_is_not_claimed(to_s3, store):
    to_s3.send(new={"a.html": b"a"})
    store.inject("delete-many", web_page())
    store.inject("delete", web_page())
    assert to_s3.send(removed={"a.html": b"a"}).removed == set()


@pytest.mark.parametrize(
    ("step", "action"), [("new", "put"), ("replaced", "put"), ("removed", "delete-many")]
)
def test_an_edit_at_the_last_moment_is_left_as_it_is(to_s3, store, step, action):
    if step != "new":
        to_s3.send(new={"a.html": b"old"})
    store.inject(action, lambda: store.put("kit/a.html", b"theirs"))
    assert to_s3.send(**{step: {"a.html": b"ours"}}).overtaken == {"a.html"}
    assert store.objects("kit/") == {"a.html": b"theirs"}


@pytest.mark.usefixtures("small_parts")
def test_an_edit_during_a_long_upload_is_left_as_it_is(to_s3, store):
    store.conditions = "ignored"
    store.inject("part", None, lambda: store.put("kit/film.mp4", b"theirs"))
    assert to_s3.send(new={"film.mp4": FILM}).overtaken == {"film.mp4"}
    assert store.objects("kit/") == {"film.mp4": b"theirs"}


@pytest.mark.usefixtures("small_parts")
def test_a_store_that_refuses_conditions_is_used_without_them(to_s3, store):
    store.conditions, store.deletes_many = "refused", False
    to_s3.send(new=PAGES)
    receipt = to_s3.send(
        new={"film.mp4": FILM}, replaced={"pages/0.html": b"new"}, removed={"pages/1.html": b""}
    )
    assert not receipt.refused
    assert store.objects("kit/") == {"film.mp4": FILM, "pages/0.html": b"new", "pages/2.html": b"page 2"}


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("action", ["list", "put", "part", "join", "delete-many"])
def test_passing_trouble_is_ridden_out(to_s3, store, action):
    store.put("kit/old.html", b"old")
    damage = DAMAGE if action in ("put", "part") else web_page(502)
    store.inject(action, error(503, "SlowDown"), error(409, "ConditionalRequestConflict"), damage, LOSE_REPLY)
    files = {"a.html": b"a", "film.mp4": FILM}
    receipt = to_s3.send(new=files, removed={"old.html": b"old"})
    assert (receipt.stamps.keys(), receipt.removed, receipt.refused) == (files.keys(), {"old.html"}, {})
    assert store.objects("kit/") == files
    assert len(store.take_calls("begin")) == 1


def test_a_bucket_in_another_region_is_followed_there(to_s3, store):
    elsewhere = error(301, "PermanentRedirect")
    elsewhere.headers["x-amz-bucket-region"] = "eu-west-2"
    store.inject("put", elsewhere)
    to_s3.send(new={"a.html": b"a"})
    assert store.objects("kit/") == {"a.html": b"a"}
    assert "/eu-west-2/s3/" in store.calls[-1].headers["Authorization"]


def test_a_file_that_keeps_arriving_damaged_is_refused(to_s3, store):
    store.inject("put", *[DAMAGE] * 6)
    assert "whole" in to_s3.send(new={"a.html": b"a"}).refused["a.html"]
    assert store.objects() == {}


@pytest.fixture
def interrupted(to_s3, store, small_parts):
    """Three parts of FILM have arrived. Someone else is uploading too."""
    store.inject("part", *[None] * 3, *[error(500, "InternalError")] * 6)
    with pytest.raises(MirrorError, match="having trouble"):
        to_s3.send(new={"film.mp4": FILM})
    assert store.objects() == {}
    store.client.create_multipart_upload(Bucket=store.bucket, Key="kit/theirs.mp4")
    store.take_calls()


@pytest.mark.usefixtures("interrupted")
@pytest.mark.parametrize(
    ("files", "parts"), [({"film.mp4": FILM}, 2), ({"film.mp4": FILM[::-1]}, 5), ({"other.html": b"x"}, 0)]
)
def test_a_later_run_goes_on_with_a_large_file_or_drops_its_parts(to_s3, store, files, parts):
    to_s3.send(new=files)
    assert store.objects("kit/") == files
    assert (len(store.take_calls("part")), store.unfinished()) == (parts, ["kit/theirs.mp4"])


@pytest.mark.usefixtures("interrupted")
def test_an_upload_that_the_store_has_dropped_begins_again(to_s3, store):
    store.inject("part", error(404, "NoSuchUpload"))
    to_s3.send(new={"film.mp4": FILM})
    assert store.objects("kit/") == {"film.mp4": FILM}


@pytest.mark.usefixtures("interrupted")
def test_damaged_records_cost_only_requests(to_s3, store, data_home):
    to_s3.open().write("note", b"note")
    for record in data_home.glob("s3-records/*/*"):
        record.write_bytes(record.read_bytes()[:-1] + b"?")
    assert to_s3.open().read("note") == b"note"
    to_s3.send(new={"film.mp4": FILM})
    assert store.objects("kit/")["film.mp4"] == FILM


def test_keys_that_may_list_only_their_folder_tell_missing_from_forbidden(to_s3, store):
    store.hides_what_is_missing = True
    store.put("kit/a.html.bak", b"other")
    assert to_s3.open().read("a.html") is None
    assert not to_s3.send(new={"a.html": b"a"}).refused
    store.inject("get", error(403, "AccessDenied"))
    with pytest.raises(MirrorError, match="s3:GetObject"):
        to_s3.open().read("a.html")


@pytest.mark.parametrize(
    ("action", "fault", "words", "calls"),
    [
        ("list", error(404, "NoSuchBucket"), "no bucket named", 1),
        ("list", error(403, "AccessDenied"), "s3:ListBucket", 1),
        ("list", error(403, "SignatureDoesNotMatch"), "does not accept the keys", 1),
        ("list", error(403, "RequestTimeTooSkewed"), "clock is wrong", 1),
        ("put", error(400, "ExpiredToken"), "have expired", 1),
        ("put", error(507, "XMinioStorageFull"), "is full", 1),
        ("put", error(503, "SlowDown"), "busy", 6),
        ("list", web_page(), "Something other than an S3 store", 6),
        ("put", web_page(), "Something other than an S3 store", 6),
        ("put", web_page(403), "Something other than an S3 store", 6),
    ],
)
def test_lasting_trouble_ends_in_plain_words_and_claims_nothing(to_s3, store, action, fault, words, calls):
    store.inject(action, *[fault] * 20)
    with pytest.raises(MirrorError, match=words) as raised:
        to_s3.send(new={"a.html": b"a"})
    assert (len(store.take_calls(action)), to_s3.receipt.stamps) == (calls, {})
    assert KEY_ID not in repr(raised.value.args)


@pytest.mark.parametrize("status", [200, 404])
def test_a_web_page_is_taken_for_neither_a_file_nor_its_absence(to_s3, store, status):
    store.inject("get", *[web_page(status)] * 6)
    with pytest.raises(MirrorError, match="Something other than"):
        to_s3.open().read("a.html")


def test_no_network_is_being_offline(to_s3, no_network):
    with pytest.raises(OfflineError):
        to_s3.open().check_writable()


def test_cancel_does_not_wait_for_a_stalled_request(to_s3, store):
    monitor, ended = Monitor(), threading.Event()
    store.inject("put", lambda: (monitor.cancel(), ended.wait(60)) and error(500, "InternalError"))
    with pytest.raises(Cancelled):
        to_s3.send(new={"a.html": b"a"}, monitor=monitor)
    assert (store.objects(), to_s3.receipt.stamps) == ({}, {})
    ended.set()


@pytest.mark.usefixtures("store")
def test_the_stores_certificate_is_checked_against_the_computers(app, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with closing(Server(tls)) as server:
        secure = server.new_store()
        place = f"s3://{secure.bucket}/kit"
        with pytest.raises(MirrorError, match="certificate"):
            save_keys(app, place, KEY_ID, SECRET, secure.endpoint, "", Monitor())
        assert not secure.calls
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        save_keys(app, place, KEY_ID, SECRET, secure.endpoint.removeprefix("https://"), "", Monitor())
        place_at(place).open(app.secrets, Monitor()).write("a.html", b"a")
        assert secure.objects() == {"kit/a.html": b"a"}
        assert secure.calls[-1].headers["X-Amz-Content-Sha256"] == digest(b"a")
