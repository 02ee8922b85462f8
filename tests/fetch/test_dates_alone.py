"""Servers that send Last-Modified and no ETag, and answer 304 to any date that is not earlier."""

from email.utils import formatdate, parsedate_to_datetime

import pytest

from mirror_gui.fetch.messages import NotModified, Request
from tests.support.server import Reply

SAVED_AT = 1_750_000_000
SAVED = formatdate(SAVED_AT, usegmt=True)


def dated_file(moment, dates_its_304):
    date = {"Last-Modified": formatdate(moment, usegmt=True)}

    def route(seen):
        since = seen.headers["If-Modified-Since"]
        if since and parsedate_to_datetime(since).timestamp() >= moment:
            return Reply(status=304, headers=date if dates_its_304 else {})
        return Reply(b"another version", validators=False, headers=date)

    return route


@pytest.mark.parametrize("dates_its_304", [True, False])
@pytest.mark.parametrize("shift", [-86_400, 86_400])
def test_a_file_with_any_other_date_arrives(site, client, shift, dates_its_304):
    site.routes["/"] = dated_file(SAVED_AT + shift, dates_its_304)
    request = Request(site.url, last_modified=SAVED)
    for _ in range(2):  # the second time, the client knows the server's ways
        reply = client.fetch(request)
        assert (reply.request, reply.file.read_bytes()) == (request, b"another version")


@pytest.mark.parametrize(("dates_its_304", "requests"), [(True, 5), (False, 6)])
def test_an_unchanged_file_costs_one_request_and_no_download(site, client, scratch, dates_its_304, requests):
    site.routes["/"] = dated_file(SAVED_AT, dates_its_304)
    request = Request(site.url, last_modified=SAVED)
    assert [client.fetch(request) for _ in range(5)] == [NotModified(request)] * 5
    assert (len(site.requests), site.connections, list(scratch.iterdir())) == (requests, 1, [])


def test_the_304_is_believed_where_head_is_refused(site, client):
    site.routes["/"] = lambda seen: Reply(status=304 if seen.headers["If-Modified-Since"] else 405)
    assert isinstance(client.fetch(Request(site.url, last_modified=SAVED)), NotModified)
