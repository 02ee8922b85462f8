"""Requests that are made only for evidence. Their replies never enter the copy."""

import hashlib
from functools import cache

from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Crashed, Downloaded, Failed, Redirected, Request
from mirror_gui.links.addresses import path_of, query_of, split_fragment
from mirror_gui.links.diff.likeness import NOTICE_CHARACTERS, Page, are_one_reply
from mirror_gui.links.media import is_page
from mirror_gui.links.types import Original
from mirror_gui.model.reasons import Fault, Verdict
from mirror_gui.sync.job import Job
from mirror_gui.sync.rules import Rulebook

MOST_MADE_UP_ADDRESSES = 8  # in one run
_LARGEST_BYTES = 2_000_000
_MADE_UP_NUMBER = "404404404"
_MOST_HOPS = 5
_MOST_OWN_LINKS = 5
_REFUSALS = (
    Fault.NOT_FOUND,
    Fault.FORBIDDEN,
    Fault.BOT_PROTECTION,
    Fault.SIGN_IN,
    Fault.ROBOTS,
    Fault.TOO_LARGE,
)


class Prober:
    """Asks on the caller's thread, and only the site's own hosts."""

    def __init__(self, job: Job, client: Client, rulebook: Rulebook) -> None:
        self._job, self._client, self._rulebook = job, client, rulebook
        self._seed = hashlib.sha256(job.site.id.encode()).hexdigest()[:12]
        self._made_up: dict[str, Page | None] = {}
        # For each kind of address, whether a made-up one got a page when it was first tried.
        self._lenient: dict[str, bool] = job.store.state.lenient
        self.page_at = cache(self._page_at)

    def get(self, url: str) -> Original | Fault:
        """What the address leads to now."""
        rulebook = self._rulebook
        for _ in range(_MOST_HOPS):
            key = rulebook.key_of(url)
            if not rulebook.is_own_host(key) or rulebook.for_probe(key) is not Verdict.FETCH:
                return Fault.FORBIDDEN
            request = Request(url, max_bytes=_LARGEST_BYTES, obey_robots=rulebook.rules.obey_robots)
            match reply := self._client.fetch(request):
                case Redirected():
                    url = split_fragment(reply.location)[0]
                case Downloaded():
                    data = reply.file.read_bytes()
                    reply.discard()
                    return Original(data, reply.media_type, reply.charset, url)
                case Crashed():
                    raise reply.error
                case Failed():
                    return reply.fault
        return Fault.REDIRECT_LOOP

    def is_lenient(self, key: str) -> bool:
        """Whether the site has always answered a made-up address of this kind with a page."""
        kind = self._made_up_like(key)
        if kind and kind not in self._lenient:
            self.made_up_reply(key)
        return self._lenient.get(kind, False)

    def made_up_reply(self, key: str) -> Page | None:
        """The page that a made-up address of this kind gets now, if it gets one."""
        url = self._made_up_like(key)
        if url and url not in self._made_up and len(self._made_up) < MOST_MADE_UP_ADDRESSES:
            reply = self.get(url)
            page = self._made_up[url] = _as_page(reply)
            if url not in self._lenient and (isinstance(reply, Original) or reply in _REFUSALS):
                self._lenient[url] = page is not None
                self._job.store.state.lenient = self._lenient
        return self._made_up.get(url)

    def not_found_page(self, key: str) -> Page | None:
        """As `made_up_reply`, but not a real page that the site falls back to, such as its start page."""
        if not (reply := self.made_up_reply(key)):
            return None
        default = self.page_at(key.partition("?")[0] if query_of(key) else self._top)
        if default is None:
            return reply
        has_few_links = len(set(reply.followed).difference(default.followed)) <= _MOST_OWN_LINKS
        is_notice = has_few_links and 0 < reply.length_beyond(default) <= NOTICE_CHARACTERS
        return reply if is_notice and not are_one_reply(reply, default) else None

    @property
    def _top(self) -> str:
        return self._rulebook.scope.origin + self._rulebook.scope.section

    def _page_at(self, url: str) -> Page | None:
        return _as_page(self.get(url))

    def _made_up_like(self, key: str) -> str:
        """Makes up an address like this one. Empty where it is not plain which part names the page."""
        query = query_of(key)
        if not key.startswith(self._top) or "&" in query:
            return ""
        if not query:
            return f"{self._top}no-such-page-{self._seed}"
        name, _, value = query.partition("=")
        made_up = _MADE_UP_NUMBER if value.isdigit() else f"no-such-page-{self._seed}"
        return f"{self._rulebook.scope.origin}{path_of(key)}?{name}={made_up}" if value else ""


def _as_page(reply: Original | Fault) -> Page | None:
    return Page(reply) if isinstance(reply, Original) and is_page(reply.media_type) else None
