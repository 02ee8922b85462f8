"""What came a moment before the client that wants it was made."""

from dataclasses import dataclass, field, replace
from http.cookiejar import Cookie
from typing import NamedTuple

from mirror_gui.links.media import is_page
from mirror_gui.sync.fetch.identity import Identity
from mirror_gui.sync.fetch.messages import Downloaded, Reply, Request
from mirror_gui.sync.fetch.scratch import Scratch
from mirror_gui.sync.listings.model import Listing


class EarlyReply(NamedTuple):
    """To a request with no cookie and no sign-in."""

    reply: Reply
    body: bytes
    cookies: tuple[Cookie, ...]  # that it set

    def answer(self, request: Request, identity: Identity, scratch: Scratch) -> Reply | None:
        """None where the site might answer `identity` otherwise, or `request` would refuse the file."""
        if not identity.is_anonymous:
            return None
        reply = replace(self.reply, request=request)
        if isinstance(reply, Downloaded):
            is_too_large = request.max_bytes is not None and reply.size > request.max_bytes
            if is_too_large or (is_page(reply.media_type) and not request.accept_page):
                return None
            reply = replace(reply, file=scratch.new_file())
            reply.file.write_bytes(self.body)
        identity.add_cookies(self.cookies)
        return reply


@dataclass(frozen=True, slots=True)
class EarlyReplies:
    """By address. Whoever uses one takes it out: whoever asks again wants a new reply."""

    replies: dict[str, EarlyReply] = field(default_factory=dict)
    sitemaps: dict[str, Listing] = field(default_factory=dict)  # as the look at a new address read them
