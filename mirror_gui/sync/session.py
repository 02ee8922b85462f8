"""Notices that a site no longer accepts the user's sign-in, before its form is saved in place of pages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from mirror_gui.errors import MirrorError, OfflineError, Remedy
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Crashed, Downloaded, Failed, Redirected, Reply, Request
from mirror_gui.links.addresses import split_fragment
from mirror_gui.links.diff.text import visible_text
from mirror_gui.links.media import is_page
from mirror_gui.model.cookies import SignedIn
from mirror_gui.model.reasons import Fault, Verdict
from mirror_gui.model.site import Site, Source
from mirror_gui.store.content import ContentLost
from mirror_gui.store.nodes import Node, Status
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.redirect_chains import is_sign_in_address
from mirror_gui.sync.rules import Rulebook

_PASSWORD_FIELD = re.compile(rb"""<input\b[^<>]*?\stype\s*=\s*["']?password\b""", re.I)
_LARGEST_FORM_BYTES = 2_000_000
_LONGEST_FORM_TEXT = 1500  # a page that says more has the form in a corner, beside its own content
_MOST_HOPS = 5


def sign_in_expired() -> MirrorError:
    advice = "The copy is as it was. Sign in to the site again, then sync."
    return MirrorError("The site no longer accepts your sign-in.", advice, remedy=Remedy.SIGN_IN)


@contextmanager
def signed_in_run(site: Site, signed_in: SignedIn | None, client: Client) -> Iterator[None]:
    """Keeps the cookies that the server renews, and explains a castlist or sitemap that is now a form."""
    try:
        yield
    except MirrorError as error:
        may_be_listing = signed_in and site.source is not Source.CRAWL and not isinstance(error, OfflineError)
        if may_be_listing and is_refused(client, Rulebook(site.scope, site.rules), site.address):
            raise sign_in_expired() from error
        raise
    finally:
        if signed_in:
            signed_in.renew(client.jar)


def is_sign_in_form(data: bytes) -> bool:
    """Whether it is a short page with one password field. A form for a new password has more."""
    return len(_PASSWORD_FIELD.findall(data)) == 1 and len(visible_text(data)) <= _LONGEST_FORM_TEXT


def is_refused(client: Client, rulebook: Rulebook, url: str) -> bool:
    """Asks the site whether this address now wants a sign-in."""
    for _ in range(_MOST_HOPS):
        if is_sign_in_address(url):
            return True
        if not rulebook.is_own_host(url) or rulebook.for_listed(url, page=False) is not Verdict.FETCH:
            break
        reply = client.fetch(Request(url, max_bytes=_LARGEST_FORM_BYTES))
        if not isinstance(reply, Redirected):
            refused = _shows_refusal(reply)
            if isinstance(reply, Downloaded):
                reply.discard()
            return refused
        url = split_fragment(reply.location)[0]
    return False


def _shows_refusal(reply: Reply) -> bool:
    if isinstance(reply, Downloaded):
        is_small_page = is_page(reply.media_type) and reply.size <= _LARGEST_FORM_BYTES
        return is_small_page and is_sign_in_form(reply.file.read_bytes())
    return isinstance(reply, Failed) and reply.fault is Fault.SIGN_IN


class SignInWatch:
    """Watches one crawl for an expired sign-in. Only `screen` may be called on other threads."""

    def __init__(self, store: SiteStore, signed_in: SignedIn, client: Client, rulebook: Rulebook) -> None:
        self._store, self._client, self._rulebook = store, client, rulebook
        self._sign_in = signed_in.id
        # Address → the sign-in that was refused there. If a later one is too, it is that page that is closed.
        self._refused: dict[str, str] = store.state.sign_in_refused
        self._witnesses: list[str] = []  # pages that came in this crawl: the first, and the latest few

    def __enter__(self) -> None:
        return

    def __exit__(self, *_: object) -> None:
        self._store.state.sign_in_refused = dict(self._refused)
        self._store.database.commit()

    def screen(self, node: Node, reply: Reply, is_start: bool) -> Reply:
        """Ends the run if the sign-in has expired. A lone closed page fails, and keeps its file."""
        if not self._rulebook.is_own_host(node.key) or is_sign_in_address(node.key):
            return reply
        was_good = is_start or (node.status is Status.SAVED and not self._was_a_form(node, reply))
        if not self._is_refusal(reply, was_good):
            self._note_success(node, reply)
            return reply
        is_news = was_good and (
            is_start or self._refused.setdefault(node.key, self._sign_in) == self._sign_in
        )
        has_expired = is_news or any(is_refused(self._client, self._rulebook, url) for url in self._witnesses)
        if not (has_expired or was_good):
            return reply
        if isinstance(reply, Downloaded):
            reply.discard()
        return (
            Crashed(reply.request, sign_in_expired()) if has_expired else Failed(reply.request, Fault.SIGN_IN)
        )

    def _is_refusal(self, reply: Reply, was_good: bool) -> bool:
        if not isinstance(reply, Redirected):
            return _shows_refusal(reply)
        url = split_fragment(reply.location)[0]
        return is_refused(self._client, self._rulebook, url) if was_good else is_sign_in_address(url)

    def _was_a_form(self, node: Node, reply: Reply) -> bool:
        if not (node.original and isinstance(reply, Downloaded) and _shows_refusal(reply)):
            return False
        try:
            return is_sign_in_form(self._store.content.read(node.original))
        except ContentLost:
            return False

    def _note_success(self, node: Node, reply: Reply) -> None:
        if isinstance(reply, Downloaded) and is_page(reply.media_type):
            self._witnesses = [*self._witnesses[:1], *self._witnesses[1:][-2:], reply.request.url]
        if not isinstance(reply, Failed):
            self._refused.pop(node.key, None)
