"""Requests that were sent before the clients that want their replies were made."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple

from mirror_gui.links.media import is_page
from mirror_gui.sync.fetch.identity import Identity
from mirror_gui.sync.fetch.messages import Downloaded, Reply, Request
from mirror_gui.sync.fetch.scratch import Scratch


class EarlyReply(NamedTuple):
    reply: Reply
    body: bytes

    @classmethod
    def of(cls, reply: Reply) -> "EarlyReply":
        return cls(reply, reply.file.read_bytes() if isinstance(reply, Downloaded) else b"")

    def answer(self, request: Request, scratch: Scratch) -> Reply | None:
        """None for a download that `request` would have refused."""
        reply = replace(self.reply, request=request)
        if not isinstance(reply, Downloaded):
            return reply
        is_too_large = request.max_bytes is not None and reply.size > request.max_bytes
        if is_too_large or (is_page(reply.media_type) and not request.accept_page):
            return None
        file = scratch.new_file()
        file.write_bytes(self.body)
        return replace(reply, file=file)


class HeadStart(NamedTuple):
    identity: Identity  # has no sign-in, and gets the cookies that come with the replies
    replies: Mapping[str, Future[EarlyReply]]  # by address
