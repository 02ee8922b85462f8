"""Keeps the account that makes a copy, and the token of its address, out of the files."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from http.cookiejar import Cookie

from mirror_gui.fetch.messages import Downloaded, Failed
from mirror_gui.links.account import Account, is_account_page, without_account
from mirror_gui.links.media import has_links, is_page, is_script, media_type_for, plain_type
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.tokens import hide_bytes, spellings_of
from mirror_gui.links.types import Original
from mirror_gui.model.reasons import Fault
from mirror_gui.sync.actions import signs_out
from mirror_gui.sync.job import Job
from mirror_gui.sync.tasks import TaskContext, without_tokens

_SHORTEST_SECRET = 10
_MIXED = re.compile(r"(?=.*\d).*[A-Za-z]")


def is_personalised(media_type: str, url: str) -> bool:
    """Whether a server may fill such a file with details of the account. A plain script is left alone."""
    if is_script(media_type):
        return not is_script(media_type_for(url))
    return is_page(media_type) or plain_type(media_type).endswith("json")


def is_data_text(media_type: str) -> bool:
    """Whether it is text without links, in which a site may repeat the token of its address."""
    is_data = not (has_links(media_type) or is_script(media_type))
    return is_data and media_type.endswith(("json", "xml", "/plain", "/csv"))


class PrivacyFilter:
    """Cleans a download before it is stored. Any thread may call it."""

    def __init__(self, job: Job, cookies: Iterable[Cookie] = ()) -> None:
        self._job, self._cookies = job, cookies
        self._tokens = job.site.address_tokens

    def is_personal(self, media_type: str, url: str) -> bool:
        return self._job.is_signed_in and is_personalised(media_type, url)

    def apply(self, reply: Downloaded, is_wanted: bool) -> Downloaded | Failed:
        """Cleans a download, or refuses a page about the account unless the user named it (`is_wanted`)."""
        personal = self.is_personal(reply.media_type, reply.request.url)
        # Where there are links, they need their tokens until they have been followed and fixed.
        secrets = self._secrets() if self._job.is_signed_in else ()
        echoes = (*self._tokens, *secrets) if is_data_text(reply.media_type) else ()
        if not (personal or echoes) or reply.size > LARGEST_SCANNED_BYTES:
            return reply
        original = Original(reply.file.read_bytes(), reply.media_type, reply.charset, reply.request.url)
        if personal and not is_wanted and is_account_page(original):
            reply.discard()
            return Failed(reply.request, Fault.ACCOUNT)
        data = hide_bytes(self._cleaned(original) if personal else original.data, echoes)
        if data is original.data:
            return reply
        reply.file.write_bytes(data)
        return replace(reply, digest=hashlib.sha256(data).hexdigest(), size=len(data))

    def published(self, fixed: Original) -> bytes:
        """A fixed file as it may be shared, which one from an earlier release need not be."""
        context = TaskContext.of(self._job.site, self._job.store.content, self._job.is_signed_in)
        return without_tokens(self.without_account(fixed), fixed.media_type, context)

    def without_account(self, file: Original) -> bytes:
        return self._cleaned(file) if self.is_personal(file.media_type, file.address) else file.data

    def _cleaned(self, original: Original) -> bytes:
        who = self._job.credentials
        return without_account(original, Account(who.username if who else "", self._secrets(), signs_out))

    def _secrets(self) -> tuple[str, ...]:
        who = self._job.credentials
        values = [cookie.value or "" for cookie in self._cookies] + [who.password if who else ""]
        # One that could be a word of the text would be given away by the gap that it left.
        return tuple(
            spellings_of([each for each in values if len(each) >= _SHORTEST_SECRET and _MIXED.match(each)])
        )
