"""Turns the reply for a page into the reply for what the browser shows of it."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from mirror_gui.fetch.auth import USER_AGENT
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.guard import Guard, is_private_address
from mirror_gui.fetch.messages import Downloaded, Failed, Redirected, Reply, Request
from mirror_gui.links.addresses import host_of, is_web, path_of
from mirror_gui.links.diff.text import visible_text
from mirror_gui.links.media import HTML
from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.roles import Role
from mirror_gui.links.types import Original
from mirror_gui.model.cookies import PlainCookie, cookies_for, jar_cookie, plain_cookie
from mirror_gui.model.reasons import Fault
from mirror_gui.model.site import site_to_json
from mirror_gui.store.content import ContentLost
from mirror_gui.sync.crawl.browser.messages import Order, Setup, Shown
from mirror_gui.sync.crawl.browser.process import BrowserProcess
from mirror_gui.sync.crawl.browser.proxy import Proxy
from mirror_gui.sync.job import Job
from mirror_gui.sync.rules import FETCHED, NEEDED, Rulebook

PAGE_SECONDS = 25.0
_INCOMPLETE = b"\n<!-- Something that this page needed did not load. -->"
# resources/scripts/showing.js writes links in this form.
_ROUTE = re.compile(r"(?<=[?&])_route=([^&]*)(?:&|$)")


def split_route(url: str) -> tuple[str, str]:
    """The address to ask the server for, and the fragment to open it with."""
    found = _ROUTE.search(url)
    if not found:
        return url, ""
    return (url[: found.start()] + url[found.end() :]).rstrip("?&"), "#" + unquote(found[1])


class Renderer:
    """Shows pages in the browser, for one thread. `check` raises Cancelled when it should stop."""

    def __init__(self, job: Job, client: Client, check: Callable[[], None]) -> None:
        self._job, self._client = job, client
        self._rulebook = Rulebook(job.site.scope, job.site.rules)
        self._proxy = Proxy(Guard(job.site.scope.origin, is_private_address), self._allows_host)
        who = job.credentials
        credentials = [who.origin, who.username, who.password] if who else []
        setup = Setup(site_to_json(job.site), self._proxy.port, USER_AGENT, credentials)
        self._browser = BrowserProcess(setup, job.store.folder / "browser.log", check)
        self._entrances: dict[str, str] = {}  # a page with a router → an address at which it can be opened

    def close(self) -> None:
        self._browser.end()
        self._proxy.close()

    def page(self, sent: Downloaded, earlier: str) -> Reply:
        """Returns the page as the browser shows it. `earlier` is its digest as last saved, if it was."""
        url, fragment = split_route(sent.request.url)
        shown = self._show(url + fragment)
        if shown and shown.has_router:
            self._entrances[sent.request.url] = url
        if shown and shown.markup and not (shown.has_router or shown.failures) and _adds_nothing(sent, shown):
            return replace(sent, etag="", last_modified="")  # it keeps its scripts
        sent.file.unlink()
        reply = self._reply(sent.request, shown, earlier)
        return replace(reply, nofollow=sent.nofollow) if isinstance(reply, Downloaded) else reply

    def route(self, missing: Failed, earlier: str) -> Reply:
        """Tries an address that the server does not know on the router of the page that links to it."""
        request = missing.request
        entrance = self._entrances.get(request.referer, "")
        if host_of(entrance) != host_of(request.url):
            return missing
        shown = self._show(entrance, route=request.url)
        if shown and not shown.markup:
            return missing
        self._entrances[request.url] = entrance
        return self._reply(request, shown, earlier)

    def _show(self, url: str, route: str = "") -> Shown | None:
        site, jar = self._job.site, self._client.jar
        hosts = (*site.scope.aliases, *site.scope.other_hosts)
        before = cookies_for(site.scope.origin, map(plain_cookie, jar), hosts)
        shown = self._browser.show(Order(url, route, PAGE_SECONDS, list(before)))
        known = {cookie[:3]: cookie.value for cookie in before}
        for cookie in (PlainCookie(*each) for each in shown.cookies) if shown else ():
            if known.get(cookie[:3], cookie.value) != cookie.value:  # renewed
                jar.set_cookie(jar_cookie(cookie))
        return shown and replace(shown, failures=[each for each in shown.failures if self._matters(*each)])

    def _reply(self, request: Request, shown: Shown | None, earlier: str) -> Reply:
        if shown is None:
            return Failed(request, Fault.TIMEOUT, "The page hung or crashed in the browser")
        if is_web(shown.led_to):
            return Redirected(request, shown.led_to)
        if not shown.markup:
            return Failed(request, Fault.UNREADABLE, "The browser could not show the page")
        # Part of a page is better than none, but not better than the whole of it.
        if shown.failures and self._was_whole(earlier):
            url, status = max(shown.failures, key=lambda failure: failure[1] == 401)
            fault = Fault.SIGN_IN if status == 401 else Fault.SERVER_ERROR if status else Fault.CUT_SHORT
            return Failed(request, fault, f"The page needs {host_of(url)}{path_of(url)}, which did not load")
        data = shown.markup.encode("utf-8", "replace") + (_INCOMPLETE if shown.failures else b"")
        if request.max_bytes is not None and len(data) > request.max_bytes:
            return Failed(request, Fault.TOO_LARGE)
        file = self._job.store.content.temporary_file()
        file.write_bytes(data)
        return Downloaded(request, file, hashlib.sha256(data).hexdigest(), len(data), HTML, "utf-8")

    def _was_whole(self, digest: str) -> bool:
        with suppress(ContentLost):
            return not self._job.store.content.read(digest).endswith(_INCOMPLETE)
        return False

    def _matters(self, url: str, status: int) -> bool:
        """Whether a failed load spoils the page: not if the rules kept it out, or it is a silent counter."""
        key = self._rulebook.key_of(url)
        is_allowed = is_web(url) and self._rulebook.for_link(key, NEEDED, 0) in FETCHED
        return is_allowed and (self._rulebook.is_own_host(key) or status >= 500)

    def _allows_host(self, host: str) -> bool:
        """Whether the browser may connect. It goes by host, since a tunnel does not name its scheme."""
        names = (host, host.removesuffix(":80"))
        is_home = any(
            name in (host_of(self._job.site.scope.origin), *self._job.site.scope.aliases) for name in names
        )
        return is_home or not self._job.site.rules.this_host_only


def _adds_nothing(sent: Downloaded, shown: Shown) -> bool:
    before = Original(sent.file.read_bytes(), HTML, sent.charset, sent.request.url)
    after = Original(shown.markup.encode("utf-8", "replace"), HTML, "utf-8", sent.request.url)
    if visible_text(before.data, before.charset) != visible_text(after.data, after.charset):
        return False
    known = Document(before).targets()
    new = [
        url for url, role in Document(after).targets().items() if url not in known and role != Role.MENTION
    ]
    return not new and b"shadowrootmode" not in after.data
