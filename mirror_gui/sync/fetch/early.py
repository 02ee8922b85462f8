"""A reply that came a moment before the client that wants it was made."""

from collections.abc import Mapping
from dataclasses import replace
from http.cookiejar import Cookie
from typing import NamedTuple

from mirror_gui.links.media import is_page
from mirror_gui.sync.fetch.identity import Identity
from mirror_gui.sync.fetch.messages import Downloaded, Reply, Request
from mirror_gui.sync.fetch.scratch import Scratch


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


EarlyReplies = Mapping[str, EarlyReply]  # by address
