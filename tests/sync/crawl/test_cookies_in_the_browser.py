"""Which hosts get a sign-in's cookies in sync --browser, with the real helper process."""

import socket

from mirror_gui.app import credentials
from mirror_gui.app.app import App
from mirror_gui.model.cookies import PlainCookie, jar_cookie
from tests.support.scripted import site_of
from tests.support.server import page, script


def test_a_hosts_own_cookie_reaches_no_subdomain(site, mirror, monkeypatch):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **named: look_up("127.0.0.1", *rest, **named))
    mirror.address = site.url.replace("127.0.0.1", "club.test")
    uploads = site.url.replace("127.0.0.1", "uploads.club.test")
    site.routes |= {"/": page("Start"), "/widget.js": script("document.title = 'ran'")}
    mirror.sync("--browser")
    cookies = [PlainCookie("club.test", "/", "own", "1"), PlainCookie(".club.test", "/", "wide", "2")]
    credentials.keep_cookies(site_of(mirror), App().secrets, map(jar_cookie, cookies))
    site.routes["/"] = page(f'Start<script src="{uploads}widget.js"></script>')
    mirror.sync()

    def cookies_sent(path):
        return [set(seen.headers["Cookie"].split("; ")) for seen in site.requests if seen.path == path]

    # Each was asked for by the engine and by the browser.
    assert cookies_sent("/") == [{"own=1", "wide=2"}] * 2
    assert cookies_sent("/widget.js") == [{"wide=2"}] * 2
