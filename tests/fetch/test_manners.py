"""What a site asks of programs: Crawl-delay, Retry-After, and to stay out."""

import gzip
from types import SimpleNamespace

import pytest

from mirror_gui.app.app import App
from mirror_gui.app.schedule import next_run
from mirror_gui.app.status import status_of
from mirror_gui.fetch import throttle
from mirror_gui.fetch.errors import error_for
from mirror_gui.fetch.messages import Limits, Request
from mirror_gui.model.reasons import Fault
from tests.support.server import Reply, page, png


def test_requests_keep_the_crawl_delay_apart(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(throttle, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(throttle, "STEP_SECONDS", 0)
    ticking = SimpleNamespace(check=lambda: setattr(clock, "now", clock.now + 1))
    host = throttle.Throttle(Limits(), 6)
    host.crawl_delay = 10
    assert [host.enter(ticking) for _ in range(3)] == [1, 11, 21]
    assert (host.enter(ticking, skips_delay=True), host.wait_asked) == (22, 10)


@pytest.mark.parametrize(("written", "delay"), [("0.01", 0.01), ("soon", 0), ("-3", 0), ("nan", 0)])
def test_the_delay_comes_from_our_group(site, client, written, delay):
    rules = f"User-agent: *\nCrawl-delay: 99\n\nUser-agent: SiteMirror\nCrawl-delay: {written}\nDisallow: /x"
    site.routes |= {"/robots.txt": Reply(rules.encode()), "/": page("a")}
    assert client.fetch(Request(site.url, obey_robots=True)).status == 200
    assert client.crawl_delay == delay


def test_a_delay_of_a_day_is_taken_as_stay_out(site, client):
    site.routes["/robots.txt"] = Reply(b"User-agent: *\nCrawl-delay: 86400")
    failed = client.fetch(Request(site.url, obey_robots=True))
    assert (failed.fault, "86400 s between" in failed.detail) == (Fault.ROBOTS, True)


@pytest.mark.parametrize(
    ("name", "is_ours"),
    [("Site", False), ("SiteMirrorPro", False), ("Site Mirror", True), ("site-mirror/2.0 # them", True)],
)
def test_which_groups_are_ours(site, client, name, is_ours):
    site.routes["/robots.txt"] = Reply(f"User-agent: {name}\rDisallow: /\r".encode())
    failed = client.fetch(Request(site.url, obey_robots=True))
    assert ("User-agent: SiteMirror" in error_for(failed).advice) == is_ours


def test_one_page_that_is_closed_for_a_day_does_not_close_the_site(site, client):
    site.routes |= {"/closed": Reply(status=503, headers={"Retry-After": "86400"}), "/": page("a")}
    for _ in range(2):
        assert client.fetch(Request(site.url + "closed")).fault is Fault.BUSY
        assert client.fetch(Request(site.url)).status == 200
    assert client.wait_asked == 0


@pytest.mark.parametrize("status", [429, 503])
def test_a_long_wait_holds_for_the_schedule_and_cron(site, cli, tmp_path, status):
    site.routes |= {f"/{n}": page(f"Page {n}") for n in range(20)}
    site.routes["/"] = page("".join(f"<a href={n}>{n}</a>" for n in range(20)))
    cli("sync", site.url, tmp_path / "copy", "--connections", "1")
    good, busy = dict(site.routes), Reply(status=status, headers={"Retry-After": "86400"})
    site.routes |= {f"/{n}": busy for n in range(20)}
    assert cli("sync", tmp_path / "copy").json["outcome"] == "partial"
    assert sum(seen.status == status for seen in site.take()) == (1 if status == 429 else 2)
    app = App()
    (mirrored,), now = app.sites.all(), app.clock()
    assert next_run(mirrored, status_of(app, mirrored), now, reconnected_at=now) > now + 23 * 3600
    assert ("left alone" in cli.text("sync", "--all").output, site.requests) == (True, [])
    site.routes |= good
    assert cli("sync", tmp_path / "copy").status == 0
    assert next_run(mirrored, status_of(app, mirrored), now) < now + 2 * 3600


@pytest.mark.parametrize(
    ("reply", "service"),
    [
        (Reply(status=202, headers={"x-amzn-waf-action": "challenge"}), "AWS WAF"),
        (Reply(status=429, headers={"x-vercel-mitigated": "challenge"}), "Vercel"),
        (
            Reply(gzip.compress(b"_cf_chl_opt"), status=503, headers={"Content-Encoding": "gzip"}),
            "Cloudflare",
        ),
        (page("<h1>Access Denied</h1><p>Reference&#32;&#35;18&#46;5", status=403), "Akamai"),
        (page("Please verify that you are a human", status=403), "human visitor"),
    ],
)
def test_bot_protection_is_named_and_not_asked_again(site, client, reply, service):
    site.routes["/"] = reply
    error = error_for(client.fetch(Request(site.url, saved_digest="")))
    assert ("bot protection" in error.headline, service in error.detail, len(site.requests)) == (
        True,
        True,
        1,
    )
    assert "SiteMirror" in error.advice


def test_other_pages_are_no_bot_protection(site, client):
    site.routes["/a"] = page("Checking your browser is easy")
    site.routes["/b"] = page("Staff only <script src=/recaptcha.js></script>", status=403)
    assert client.fetch(Request(site.url + "a")).status == 200
    assert client.fetch(Request(site.url + "b")).fault is Fault.FORBIDDEN


def test_pages_are_asked_for_as_pages_and_caches_must_ask_the_site(site, cli, tmp_path):
    site.routes |= {"/": page("<a href=a>a</a><img src=b>"), "/a": page("A"), "/b": png()}
    cli("sync", site.url, tmp_path / "copy")
    accepts = {seen.path: seen.headers["Accept"].partition(",")[0] for seen in site.requests}
    assert [accepts[path] for path in ("/", "/a", "/b")] == ["text/html", "text/html", "*/*"]
    assert {seen.headers["Cache-Control"] for seen in site.requests} == {"max-age=0"}
