"""Asks again for a file that differs from the stored one, to see whether that is an edit."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import msgspec

from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Downloaded, Reply
from mirror_gui.links.diff.noise import Difference, Place, at_known_places, differences, places_of
from mirror_gui.links.diff.plain import PlainFile, file_name_of
from mirror_gui.links.media import has_links, is_script
from mirror_gui.links.types import Original
from mirror_gui.store.content import ContentLost
from mirror_gui.store.nodes import Node
from mirror_gui.sync.job import Job

LARGEST_BYTES = 3_000_000
MOST_REPLIES = 4
MOST_REPLIES_FOR_A_FIGURE = 8  # such as milliseconds, which two replies often share
_TICK_SECONDS = 1.05


class SecondLook:
    """Any thread may call it. `clean` takes the account out of a reply; `is_file` knows the saved files."""

    def __init__(
        self, job: Job, client: Client, clean: Callable[[Downloaded], Reply], is_file: Callable[[str], bool]
    ) -> None:
        self._job, self._client, self._clean, self._is_file = job, client, clean, is_file

    def settle(self, node: Node, reply: Downloaded) -> tuple[Downloaded, str]:
        """Returns the reply to store, and the places in it that are made up, for `Node.made_up`.

        If nothing was edited, that is the stored file, with the addresses that its files have now.
        """
        if reply.digest == node.original:
            return reply, node.made_up
        # What was stored before a sign-in has not been cleaned of the account, and must not stay.
        if _is_comparable(node, reply) and not (node.recheck and self._job.is_signed_in):
            with suppress(ContentLost):
                data, places = self._compare(node, reply)
                reply.file.write_bytes(data)
                reply = replace(reply, digest=hashlib.sha256(data).hexdigest(), size=len(data))
                return reply, msgspec.json.encode(places).decode() if places else ""
        return reply, ""

    def _compare(self, node: Node, reply: Downloaded) -> tuple[bytes, list[Place]]:
        address = reply.request.url
        original = Original(
            self._job.store.content.read(node.original), node.media_type, node.charset, address
        )
        names = {file_name_of(url) for _, url in PlainFile(original, self._is_file).file_links}

        def plain(data: bytes) -> PlainFile:
            return PlainFile(original._replace(data=data), lambda url: file_name_of(url) in names)

        stored, replies = plain(original.data), [plain(reply.file.read_bytes())]
        known = msgspec.json.decode(node.made_up or "[]", type=list[Place])
        places = at_known_places(stored.data, replies[0].data, known)
        found = None if places is not None else differences(stored.data, [replies[0].data])
        while found and _is_open(found) and (again := self._ask_again(reply, found)):
            more = [*replies, plain(again)]
            if (found := differences(stored.data, [each.data for each in more])) is not None:
                replies = more
                if all(each.is_made_up or each.fresh[-2:] == [each.stored] * 2 for each in found):
                    places = places_of(found)
                    break
        if places is not None and (unchanged := stored.with_file_links_of(replies[-1])) is not None:
            return unchanged, places
        return replies[-1].original.data, []

    def _ask_again(self, first: Downloaded, found: list[Difference]) -> bytes:
        if any(each.is_time and not each.is_made_up for each in found):
            self._job.monitor.cancelled.wait(_TICK_SECONDS)
        reply = self._client.fetch(replace(first.request, etag="", last_modified=""))
        reply = self._clean(reply) if isinstance(reply, Downloaded) else reply
        if not isinstance(reply, Downloaded):
            return b""
        data = reply.file.read_bytes() if reply.size <= LARGEST_BYTES else b""
        reply.discard()
        return data


def _is_comparable(node: Node, reply: Downloaded) -> bool:
    kind = reply.media_type
    is_text = has_links(kind) or is_script(kind) or kind.endswith(("json", "xml"))
    is_alike = (node.media_type, node.charset) == (kind, reply.charset)
    return is_text and is_alike and bool(node.original) and max(node.size, reply.size) <= LARGEST_BYTES


def _is_open(found: list[Difference]) -> bool:
    """Whether one more reply may yet show that all of it is made up."""
    replies = len(found[0].fresh)
    doubtful = [each for each in found if not each.is_made_up]
    varies = any(len(set(each.fresh)) > 1 for each in found)
    if any(each.has_settled and not (varies and each.is_figure_in_code) for each in doubtful):
        return False
    only_figures = all(each.is_figure_in_code for each in doubtful)
    return replies < (MOST_REPLIES_FOR_A_FIGURE if only_figures else MOST_REPLIES)
