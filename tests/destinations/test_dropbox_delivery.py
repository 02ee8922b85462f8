"""The API destination's economy, and what it does when Dropbox misbehaves."""

import os
import threading

import pytest
import requests

from mirror_gui.errors import Cancelled, MirrorError, OfflineError
from mirror_gui.model.reasons import Fault
from mirror_gui.progress import Monitor
from tests.support.deliveries import digest
from tests.support.dropbox_stand_in.file_routes import DIES_AFTER_THE_WORK, DIES_BEFORE_THE_WORK
from tests.support.dropbox_stand_in.server import HANG_UP, LOSE_REPLY
from tests.support.dropbox_stand_in.wire import (
    Answer,
    bad_request,
    monthly_cap,
    refusal,
    slow_down,
    tag,
    web_page,
)

LIST, CONTINUE = "files/list_folder", "files/list_folder/continue"
START, START_MANY = "files/upload_session/start", "files/upload_session/start_batch"
APPEND, APPEND_MANY = "files/upload_session/append_v2", "files/upload_session/append_batch"
COMMIT = "files/upload_session/finish_batch_v2"
BUSY = "too_many_write_operations"
PAGES = {f"pages/{number}.html": b"page %d" % number for number in range(5)}
FILM = bytes(range(250)) * 40  # ten chunks, with `small_chunks`


@pytest.fixture
def small_chunks(stand_in, monkeypatch):
    monkeypatch.setattr("mirror_gui.destinations.dropbox_api.staging.CHUNK", 1000)


def test_a_thousand_small_files_take_few_calls_and_are_not_sent_twice(to_dropbox, stand_in):
    many = {f"part {number % 7}/{number}.html": b"page %d" % number for number in range(1000)}
    to_dropbox.send(new=many)
    calls = stand_in.take_calls()
    assert stand_in.tree.files("/Kit") == many
    assert calls[COMMIT] == 2
    assert calls.total() < 30
    assert to_dropbox.send(new=many).stamps.keys() == many.keys()
    assert stand_in.take_calls().keys() == {"oauth2/token", LIST, CONTINUE}


def test_a_moved_folder_is_not_uploaded_and_its_old_name_goes_last(to_dropbox, stand_in):
    to_dropbox.send(new=PAGES | {"index.html": b"links to pages"})
    moved = {path.replace("pages", "moved"): data for path, data in PAGES.items()}
    stand_in.take_calls()
    seen = len(stand_in.tree.changes)
    to_dropbox.send(new=moved, start_page={"index.html": b"links to moved"}, removed=PAGES)
    assert stand_in.bytes_received == len(b"links to moved")
    order = [each["path_lower"].split("/")[2] for each in stand_in.tree.changes[seen:]]
    assert order == ["moved"] * 6 + ["index.html"] + ["pages"] * 6


def test_a_moved_file_whose_source_was_just_edited_is_uploaded_and_the_edit_stays(to_dropbox, stand_in):
    to_dropbox.send(new={"old.html": b"page"})
    receipt = to_dropbox.send(
        new={"new.html": b"page"},
        removed={"old.html": b"page"},
        after_survey=lambda: stand_in.tree.write("/Kit/old.html", b"edit"),
    )
    assert stand_in.tree.files("/Kit") == {"new.html": b"page", "old.html": b"edit"}
    assert list(receipt.refused) == ["old.html"]


@pytest.mark.parametrize("path", ["pages/0.html", "new.html"])
def test_what_someone_writes_after_the_survey_is_not_overwritten(to_dropbox, stand_in, path):
    to_dropbox.send(new=PAGES)
    receipt = to_dropbox.send(
        new={"new.html": b"ours"},
        replaced={"pages/0.html": b"ours"},
        after_survey=lambda: stand_in.tree.write(f"/Kit/{path}", b"theirs"),
    )
    assert stand_in.tree.files("/Kit")[path] == b"theirs"
    assert "Someone changed it" in receipt.refused[path]


def test_an_emptied_folder_stays_if_a_colleague_has_just_put_something_in_it(to_dropbox, stand_in):
    to_dropbox.send(new=PAGES)
    to_dropbox.send(removed=PAGES, after_survey=lambda: stand_in.tree.write("/Kit/pages/mine.txt", b"mine"))
    assert stand_in.tree.files("/Kit") == {"pages/mine.txt": b"mine"}


def test_more_files_than_one_batch_takes_are_removed(to_dropbox, stand_in):
    many = {f"{number}.html": b"x" for number in range(1001)}
    for path in many:
        stand_in.tree.write(f"/Kit/{path}", b"x")
    assert to_dropbox.send(removed=many).removed == many.keys()
    assert stand_in.tree.files("/Kit") == {}


def test_holds_and_a_repeated_read_make_no_call(to_dropbox, stand_in, tmp_path):
    to_dropbox.send(new=PAGES)
    to_dropbox.open().read("pages/0.html")
    destination = to_dropbox.open()
    destination.survey()
    stand_in.take_calls()
    assert all(destination.holds(path, digest(data), tmp_path / "none") for path, data in PAGES.items())
    assert destination.read("pages/0.html") == b"page 0"
    assert not stand_in.take_calls()


def test_a_listing_is_paged_kept_and_begun_again_after_a_reset(to_dropbox, stand_in):
    to_dropbox.send(new=PAGES | {"Other/A.html": b"a"})
    stand_in.page_size = 2
    assert len(to_dropbox.open().survey()) == 6
    stand_in.tree.delete("/Kit/pages")
    stand_in.take_calls()
    assert list(to_dropbox.open().survey()) == ["Other/A.html"]
    assert stand_in.take_calls() == {"oauth2/token": 1, CONTINUE: 1}
    stand_in.tree.delete("/Kit/Other")
    stand_in.tree.write("/Kit/b.html", b"b")
    stand_in.cursors.clear()
    assert list(to_dropbox.open().survey()) == ["b.html"]
    stand_in.tree.delete("/Kit")
    assert to_dropbox.open().survey() == {}


@pytest.mark.parametrize("junk", [b"{", b"[]", b'{"cursor": "x", "files": {"a": [1]}, "folders": {}}'])
def test_damaged_records_cost_only_calls(to_dropbox, data_home, junk):
    to_dropbox.send(new=PAGES)
    to_dropbox.open().read("pages/0.html")
    for record in data_home.glob("dropbox-records/*/*"):
        record.write_bytes(junk)
    assert to_dropbox.open().survey().keys() == PAGES.keys()
    assert to_dropbox.open().read("pages/0.html") == b"page 0"


def test_a_file_in_place_of_the_folder_is_named(to_dropbox, stand_in):
    stand_in.tree.write("/kit", b"a file")
    with pytest.raises(MirrorError, match="/Kit is a file"):
        to_dropbox.open().check_writable()


@pytest.mark.parametrize("route", ["oauth2/token", LIST, START_MANY, APPEND_MANY, COMMIT])
def test_passing_trouble_is_ridden_out(to_dropbox, stand_in, route):
    plain_429 = Answer(429, b"slow down", "text/plain", {"Retry-After": "0"})
    stand_in.inject(route, slow_down(), plain_429, web_page(503), HANG_UP, LOSE_REPLY)
    assert to_dropbox.send(new=PAGES).stamps.keys() == PAGES.keys()
    assert stand_in.tree.files("/Kit") == PAGES
    assert stand_in.calls[route] >= 6


def test_too_many_write_operations_in_all_three_forms(to_dropbox, stand_in):
    stand_in.inject("files/upload", refusal(tag("path", reason=tag(BUSY), upload_session_id="x")))
    to_dropbox.open().write("manifest", b"")
    stand_in.inject(COMMIT, slow_down(BUSY))
    stand_in.entry_faults = {"/Kit/pages/1.html": [tag(BUSY)], "/Kit/pages/2.html": [tag("path", BUSY)] * 2}
    assert not to_dropbox.send(new=PAGES).refused
    assert stand_in.tree.files("/Kit") == PAGES | {"manifest": b""}
    assert stand_in.bytes_received == sum(map(len, PAGES.values()))

    stand_in.inject(
        "files/delete_batch/check", Answer(200, b'{".tag": "failed", "failed": "%s"}' % BUSY.encode())
    )
    stand_in.entry_faults = {"/Kit/pages/1.html": [tag(BUSY)], "/Kit/pages/2.html": [tag("path_write", BUSY)]}
    assert to_dropbox.send(removed=PAGES).removed == PAGES.keys()
    assert stand_in.tree.files("/Kit") == {"manifest": b""}


def test_a_session_that_a_failed_commit_used_up_is_sent_again(to_dropbox, stand_in):
    stand_in.entry_faults = {"/Kit/pages/1.html": [tag(BUSY)]}
    stand_in.inject(COMMIT, None, stand_in.sessions.clear)
    to_dropbox.send(new=PAGES)
    assert stand_in.tree.files("/Kit") == PAGES


@pytest.mark.parametrize(
    ("errors", "why"),
    [
        ([tag("path", "disallowed_name")], "its name"),
        ([tag(BUSY)] * 99, "too busy"),
        ([tag("other")], "refused it"),
        ([tag("path", "other")], "refused it"),
    ],
)
def test_an_entry_that_keeps_failing_is_refused_alone(to_dropbox, stand_in, errors, why):
    stand_in.entry_faults = {"/Kit/pages/1.html": list(errors)}
    receipt = to_dropbox.send(new=PAGES)
    assert why in receipt.refused["pages/1.html"]
    assert receipt.stamps.keys() == stand_in.tree.files("/Kit").keys() == PAGES.keys() - {"pages/1.html"}
    assert stand_in.calls[COMMIT] <= 6


def test_what_arrives_damaged_is_sent_again(to_dropbox, stand_in):
    stand_in.damage = {"/Kit/pages/3.html", "/Kit/manifest"}
    to_dropbox.open().write("manifest", b"whole")
    to_dropbox.send(new=PAGES)
    assert stand_in.tree.files("/Kit") == PAGES | {"manifest": b"whole"}


def test_a_download_that_does_not_match_its_hash_is_repeated(to_dropbox, stand_in, tmp_path):
    to_dropbox.send(new=PAGES)
    garbled = stand_in.files_download("/Kit/pages/0.html")
    garbled.body = b"something much longer"
    stand_in.inject("files/download", garbled)
    to_dropbox.open().fetch("pages/0.html", tmp_path / "aside")
    assert (tmp_path / "aside").read_bytes() == b"page 0"


@pytest.mark.parametrize("route", [START_MANY, APPEND_MANY])
def test_files_go_one_by_one_if_dropbox_will_not_take_them_joined(to_dropbox, stand_in, route):
    stand_in.inject(route, bad_request("header too large"))
    to_dropbox.send(new=PAGES)
    assert stand_in.tree.files("/Kit") == PAGES
    assert stand_in.calls[START] == len(PAGES)


@pytest.mark.usefixtures("small_chunks")
def test_a_large_file_survives_lost_replies_and_an_expired_session(to_dropbox, stand_in):
    stand_in.inject(APPEND, None, stand_in.sessions.clear, LOSE_REPLY, *[None] * 9, LOSE_REPLY)
    to_dropbox.send(new={"film.mp4": FILM})
    assert stand_in.tree.files("/Kit") == {"film.mp4": FILM}
    assert stand_in.bytes_received == len(FILM) + 4000


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("accepts_repeats", [False, True])
def test_a_later_run_goes_on_with_a_large_file(to_dropbox, stand_in, data_home, accepts_repeats):
    stand_in.accepts_repeats = accepts_repeats
    stand_in.inject(APPEND, *[None] * 7, *[HANG_UP] * 6)
    with pytest.raises(MirrorError, match="connection to Dropbox keeps failing"):
        to_dropbox.send(new={"film.mp4": FILM})
    assert stand_in.tree.files("/Kit") == {}
    to_dropbox.send(new={"film.mp4": FILM})
    assert stand_in.tree.files("/Kit") == {"film.mp4": FILM}
    assert stand_in.bytes_received == len(FILM)
    assert not list(data_home.rglob("*.session"))


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("accepts_repeats", [False, True])
def test_a_chunk_that_arrived_unseen_is_all_that_a_later_run_repeats(to_dropbox, stand_in, accepts_repeats):
    stand_in.accepts_repeats = accepts_repeats
    stand_in.inject(APPEND, *[None] * 7, LOSE_REPLY, *[HANG_UP] * 5)
    with pytest.raises(MirrorError):
        to_dropbox.send(new={"film.mp4": FILM})
    to_dropbox.send(new={"film.mp4": FILM})
    assert stand_in.tree.files("/Kit") == {"film.mp4": FILM}
    assert stand_in.bytes_received == len(FILM) + 1000


@pytest.mark.parametrize("fate", [DIES_BEFORE_THE_WORK, DIES_AFTER_THE_WORK])
def test_a_job_that_dies_is_checked_and_done_again(to_dropbox, stand_in, fate):
    to_dropbox.send(new=PAGES)
    moved = {path.replace("pages", "moved"): data for path, data in PAGES.items()}
    stand_in.job_faults = [fate, fate]  # the copying, and the deleting
    stand_in.take_calls()
    receipt = to_dropbox.send(new=moved, removed=PAGES)
    assert (receipt.stamps.keys(), receipt.removed, receipt.refused) == (moved.keys(), PAGES.keys(), {})
    assert stand_in.tree.files("/Kit") == moved
    assert bool(stand_in.bytes_received) == (fate == DIES_BEFORE_THE_WORK)
    assert stand_in.calls["files/copy_batch/check_v2"] == 2


@pytest.mark.parametrize("error", [tag("other"), tag("path", "other"), "other"])
def test_a_refusal_with_no_reason_is_still_from_dropbox(to_dropbox, stand_in, error):
    stand_in.inject(LIST, refusal(error, user_message={"text": "Ask Ann.", "locale": "en"}))
    with pytest.raises(MirrorError, match=r"Dropbox refused a request.*Ask Ann"):
        to_dropbox.open().survey()
    assert stand_in.calls[LIST] == 1


def test_a_file_that_looks_like_an_answer_is_downloaded_as_it_is(to_dropbox):
    to_dropbox.send(new={"a.json": b'{".tag": "other"}'})
    assert to_dropbox.open().read("a.json") == b'{".tag": "other"}'


def test_a_permission_that_the_app_lacks_is_named(to_dropbox, stand_in):
    stand_in.app_scopes.remove("files.content.write")
    with pytest.raises(MirrorError, match=r"lacks the permission files\.content\.write.*App Console"):
        to_dropbox.send(new=PAGES)
    assert stand_in.calls[START] == 0


def test_the_text_of_a_bad_request_is_kept_without_the_token(to_dropbox, stand_in):
    destination = to_dropbox.open()
    destination.survey()
    *_, token = stand_in.access_tokens
    stand_in.inject(LIST, bad_request(f'Invalid value in header "Authorization": "Bearer {token}"'))
    with pytest.raises(MirrorError) as raised:
        destination.survey()
    assert "Invalid value in header" in raised.value.detail
    assert token not in raised.value.detail
    assert "Try again" not in raised.value.advice


def test_an_expired_token_is_renewed_and_a_revoked_one_asks_for_a_sign_in(to_dropbox, stand_in):
    to_dropbox.send(new=PAGES, after_survey=stand_in.access_tokens.clear)
    assert stand_in.tree.files("/Kit") == PAGES
    for _ in ("in the middle of a run", "at the start of the next"):
        with pytest.raises(MirrorError, match=r"expired or was withdrawn\. Sign in"):
            to_dropbox.send(removed=PAGES, after_survey=stand_in.grants.clear)


def test_a_permission_that_the_sign_in_lacks_is_named(to_dropbox, stand_in):
    for scopes in stand_in.grants.values():
        scopes.remove("files.content.write")
    with pytest.raises(MirrorError, match=r"lacks the permission files\.content\.write.*Sign in"):
        to_dropbox.send(new=PAGES)


def test_a_full_account_stops_the_run_with_a_true_receipt(to_dropbox, stand_in):
    stand_in.tree.room = 2 * len(b"page 0")
    with pytest.raises(MirrorError, match="account is full"):
        to_dropbox.send(new=PAGES, start_page={"index.html": b""})
    assert list(to_dropbox.receipt.stamps) == list(stand_in.tree.files("/Kit")) == list(PAGES)[:2]


@pytest.mark.parametrize(
    ("route", "fault", "words", "calls"),
    [
        (START_MANY, monthly_cap(), "this month’s allowance", 1),
        (APPEND_MANY, monthly_cap(), "this month’s allowance", 1),
        (COMMIT, monthly_cap(), "this month’s allowance", 1),
        (LIST, refusal(tag("team_access_denied"), 403), "does not allow this account", 1),
        (LIST, refusal(tag("route_access_denied"), 401), "does not allow this account", 1),
        ("oauth2/token", Answer(400, b'{"error": "invalid_client: Invalid client_id"}'), "app key", 1),
        (LIST, web_page(), "Something other than Dropbox", 6),
        (COMMIT, web_page(403), "Something other than Dropbox", 6),
        ("oauth2/token", web_page(404), "Something other than Dropbox", 6),
        (COMMIT, web_page(500), "having trouble", 6),
        (COMMIT, slow_down(), "slow down", 6),
        (COMMIT, slow_down(seconds=86400), "slow down", 1),
    ],
)
def test_lasting_trouble_ends_in_plain_words(to_dropbox, stand_in, route, fault, words, calls):
    stand_in.inject(route, *[fault] * 50)
    with pytest.raises(MirrorError, match=words):
        to_dropbox.send(new=PAGES)
    assert stand_in.calls[route] == calls


def test_no_network_is_being_offline(to_dropbox, no_network):
    with pytest.raises(OfflineError):
        to_dropbox.open().check_writable()


def test_a_certificate_that_is_not_trusted_gets_no_token(to_dropbox, stand_in, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(MirrorError, match="certificate"):
        to_dropbox.open().check_writable()
    assert not stand_in.calls


def test_a_trusted_certificate_for_another_name_is_refused(app, stand_in):
    from mirror_gui.destinations.dropbox_api.connection import new_session

    host = os.environ["DROPBOX_API_HOST"]
    with new_session(app.secrets) as session:
        assert session.post(f"https://{host}/2/check").status_code == 401
        with pytest.raises(requests.ConnectionError) as raised:
            session.post(f"https://{host.replace('127.0.0.1', 'localhost')}/2/check")
    assert raised.value.__cause__.fault is Fault.CERTIFICATE


def test_the_computers_certificates_count_whatever_other_tools_have_set(to_dropbox, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login ann password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "gone.pem"))
    assert to_dropbox.open().survey() == {}


def test_the_wait_that_dropbox_asks_for_is_kept_and_can_be_cancelled(to_dropbox, stand_in):
    class Impatient(Monitor):
        def sleep(self, seconds):
            assert seconds == 300
            self.cancel()
            super().sleep(seconds)

    stand_in.inject(COMMIT, slow_down(seconds=300))
    with pytest.raises(Cancelled):
        to_dropbox.send(new=PAGES, monitor=Impatient())


def test_cancel_does_not_wait_for_a_stalled_request(to_dropbox, stand_in):
    monitor, ended = Monitor(), threading.Event()
    stand_in.inject(COMMIT, lambda: (monitor.cancel(), ended.wait(60)))
    with pytest.raises(Cancelled):
        to_dropbox.send(new=PAGES, monitor=monitor)
    assert stand_in.tree.files("/Kit") == {}
    ended.set()


def test_cancel_never_leaves_a_folder_halfway_through_a_change_of_case(to_dropbox, stand_in):
    to_dropbox.send(new={"Docs/a.html": b"a", "Docs/b.html": b"b"})
    monitor = Monitor()
    stand_in.inject("files/move_v2", monitor.cancel)
    with pytest.raises(Cancelled):
        to_dropbox.send(new={"docs/a.html": b"a"}, removed={"Docs/a.html": b"a"}, monitor=monitor)
    assert stand_in.tree.files("/Kit") == {"docs/a.html": b"a", "docs/b.html": b"b"}
