"""What one link must say after a rearrangement, in the style in which it was written."""

import re
from collections.abc import Iterable
from enum import Enum
from urllib.parse import quote

from mirror_gui.index.url_mapper import Mapped, Style, UrlMapper, decoded, head_of
from mirror_gui.links.addresses import address_key, is_web, resolve, split_fragment
from mirror_gui.links.paths import parent_of
from mirror_gui.model.plan import Obstacle, Retarget
from mirror_gui.moves.plan.rearrangement import Rearrangement, Refused

_MOST_CACHED = 20_000
_NO_SERVER = UrlMapper()


class Verdict(Enum):
    BREAKS = "its target is deleted, or no one text serves all the pages that include it"


class Relinker:
    def __init__(self, mapper: UrlMapper, change: Rearrangement, retargets: Iterable[Retarget] = ()) -> None:
        self.mapper = mapper
        self.change = change
        self._new_urls: dict[str, str] = {}
        for step in retargets:
            old, new = address_key(_web_address(step.old_url)), _web_address(step.new_url)
            chained = {key: new for key, url in self._new_urls.items() if address_key(url) == old}
            self._new_urls |= {**chained, old: new}
        self._heads: dict[tuple[str, str, str], str | Verdict] = {}

    def relink(self, written: str, old_base: str, new_base: str) -> str | Verdict:
        """A link's new text. The bases are where it starts from before and after, up to their last "/"."""
        if self._new_urls:
            mapped = self.mapper.map(old_base, written)
            if mapped and mapped.path is None and (address := self.retargeted(mapped.address)):
                own_fragment = "#" + written.partition("#")[2] if "#" in written else ""
                return split_fragment(address)[0] + own_fragment if own_fragment else address
        head = head_of(written)
        key = (old_base, new_base, head)
        new = self._heads.get(key)
        if new is None:
            if len(self._heads) > _MOST_CACHED:
                self._heads.clear()
            new = self._heads[key] = self._new_head(head, old_base, new_base)
        return written if new == head else new if isinstance(new, Verdict) else new + written[len(head) :]

    def rebase(self, written: str, old_page: str, new_page: str) -> str:
        """The new text of a <base href>. It follows what it names, and need not lead to a page."""
        head = head_of(written)
        mapped = self.mapper.map(old_page, head)
        if mapped is None or mapped.path is None:
            return written
        named = mapped.path.removesuffix("/")
        path = (self.change.place_of(named) or named) + mapped.path[len(named) :]
        unchanged = self.mapper.map(new_page, head)
        if unchanged and unchanged.path == path and _climb(new_page, head) <= _climb(old_page, head):
            return written
        return _written(mapped, head, path, new_page) + written[len(head) :]

    def retargeted(self, address: str) -> str | None:
        if not self._new_urls or not is_web(address):
            return None
        if exact := self._new_urls.get(address_key(address)):
            return exact
        page, _, query = address.partition("?")
        new = self._new_urls.get(address_key(page))
        return f"{split_fragment(new)[0]}?{query}" if new and "?" not in new else None

    def destination(self, path: str) -> str | Verdict:
        """The path that a link to `path` must name afterwards: the same one, if that still serves."""
        change = self.change
        found = change.before.find(path)
        if found is None:
            return path if change.already_moved else change.follow(path)
        wanted = change.place_of(found.file or found.path)
        if wanted is None:
            return Verdict.BREAKS
        if found.path == found.file:
            candidates = [path, wanted]
        else:
            slash = "/" if path.endswith("/") or not path else ""
            folders = (change.place_of(found.path), parent_of(wanted))
            candidates = [
                path,
                *(folder + slash if folder else "" for folder in folders if folder is not None),
            ]
        for candidate in candidates:
            now = change.after.find(candidate)
            if now and (now.file or now.path) == wanted and (not now.wrong_case or now == found):
                return candidate
        return wanted

    def _new_head(self, head: str, old_base: str, new_base: str) -> str | Verdict:
        mapped = self.mapper.map(old_base, head)
        if mapped is None or mapped.path is None:
            return head
        if self.change.already_moved and self.change.before.find(mapped.path) is None:
            return head  # it was broken all along, or someone has mended it since
        path = self.destination(mapped.path)
        if isinstance(path, Verdict):
            return path
        unchanged = mapped if new_base == old_base else self.mapper.map(new_base, head)
        if unchanged and unchanged.path == path and _climb(new_base, head) <= _climb(old_base, head):
            return head
        return _written(mapped, head, path, new_base)


def _climb(base: str, head: str) -> int:
    """How far a link goes above the site's top. Only a server forgives that; a folder on a disk does not."""
    mapped = _NO_SERVER.map(base, head) if ".." in head else None
    return mapped.path.split("/").count("..") if mapped and mapped.path else 0


def _written(mapped: Mapped, head: str, path: str, base: str) -> str:
    separator = "\\" if "\\" in head and "/" not in head[len(mapped.prefix) :] else "/"
    spellings = {decoded(part): part for part in re.split(r"[/\\]", head) if ":" not in part}
    parts = _relative_parts(base, path) if mapped.style is Style.RELATIVE else path.split("/")
    text = separator.join(spellings.get(part) or quote(part, safe="") for part in parts)
    if mapped.style is not Style.RELATIVE:
        return mapped.prefix + text
    keeps_dot = head.startswith(("./", ".\\")) and parts[0] != ".."
    return "." + separator + text if keeps_dot or not text or parts[0] == "~" else text


def _relative_parts(base: str, path: str) -> list[str]:
    start, (*folders, name) = base.split("/")[:-1], path.split("/")
    shared = 0
    while shared < min(len(start), len(folders)) and start[shared] == folders[shared]:
        shared += 1
    return [".."] * (len(start) - shared) + folders[shared:] + [name]


def _web_address(text: str) -> str:
    address = resolve(text, text)
    if not address or not is_web(address):
        advice = "Give the whole address, beginning with https:// or http://."
        raise Refused(Obstacle.BAD_STEP, f"{text!r} is not a web address.", advice)
    return address
