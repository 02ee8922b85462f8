"""What one link must say after a rearrangement, in the style in which it was written."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from urllib.parse import quote

from mirror_gui.index.url_mapper import Mapped, Style, UrlMapper, decoded, head_of
from mirror_gui.links.addresses import address_key, is_web, path_of, split_fragment
from mirror_gui.links.paths import ancestors_of, folder_part, parent_of
from mirror_gui.links.scan.records import holds_code
from mirror_gui.model.plan import ITS_FILE_MOVES, Cause, Retarget
from mirror_gui.moves.plan.rearrangement import Rearrangement
from mirror_gui.moves.plan.repointing import Repointing, is_outside, web_address

_MOST_CACHED = 20_000
_NO_SERVER = UrlMapper()


class Verdict(Enum):
    BREAKS = "its target is deleted, or no one text serves all the pages that include it"
    UNSURE = "it may have to change, and only a person can tell"


Bases = Sequence[tuple[str, str]]  # what links start from, before and after, for each page that shows them


class Relinker:
    def __init__(
        self,
        mapper: UrlMapper,
        change: Rearrangement,
        retargets: Iterable[Retarget] = (),
        repointing: Repointing | None = None,
    ) -> None:
        self.repointing = repointing
        self._causes: dict[tuple[str, str], Cause] = {}
        self.mapper = mapper
        self.change = change
        self._new_urls: dict[str, str] = {}
        for step in retargets:
            old, new = address_key(web_address(step.old_url)), web_address(step.new_url)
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
        if self.repointing and (repointed := self._repointed(written, old_base, new_base)):
            return repointed
        head = head_of(written)
        if written.startswith("<?", len(head) - 1):  # that is PHP, and no query
            return written
        key = (old_base, new_base, head)
        new = self._heads.get(key)
        if new is None:
            if len(self._heads) > _MOST_CACHED:
                self._heads.clear()
            new = self._heads[key] = self._new_head(head, old_base, new_base)
        return written if new == head else new if isinstance(new, Verdict) else new + written[len(head) :]

    def agreed(self, text: str, bases: Bases) -> str | Verdict:
        """The new text for a link that may serve several pages. It must go on working where it does now."""
        if len(bases) == 1:
            return self.relink(text, *bases[0])
        wanted = [(new, self.relink(text, old, new)) for old, new in bases if self.is_followed(text, old)]
        texts = [(base, each) for base, each in wanted if isinstance(each, str)]
        if len(texts) < len(wanted):
            return Verdict.BREAKS
        for _, candidate in texts:
            if all(self._target(candidate, base) == self._target(each, base) for base, each in texts):
                return candidate
        return Verdict.BREAKS if texts else text

    def is_followed(self, text: str, base: str) -> bool:
        """Whether a link leads somewhere now, or is one that the plan mends."""
        target = self._target(text, base)
        if target is None:
            return False
        return bool(is_outside(target) or self.change.before.find(target) or self.relinked(target))

    def bases_of(self, base_href: str, old_page: str, new_page: str) -> tuple[str, str]:
        """What a page's links start from, before and after."""
        if base_href:
            new_href = self.rebase(base_href, old_page, new_page)
            old_page, new_page = (
                self.mapper.base_of(old_page, base_href),
                self.mapper.base_of(new_page, new_href),
            )
        return folder_part(old_page), folder_part(new_page)

    def relinked(self, target: str, tail: str | None = None) -> str | Verdict | None:
        """The target that a relink step gives in place of this path or address."""
        new = self.repointing.new_target(target, tail) if self.repointing else None
        if new is None or is_outside(new):
            return new
        new = new.removeprefix("./")
        if self.change.before.find(new) or self.change.after.find(new):
            return new
        return Verdict.BREAKS if is_outside(target) or self.change.before.find(target) else None

    def cause_of(self, text: str, bases: Bases) -> Cause:
        """Why a link changes."""
        key = (bases[0][0], text.partition("#")[0])
        if key not in self._causes:
            if len(self._causes) > _MOST_CACHED:
                self._causes.clear()
            base = next((old for old, _ in bases if self.is_followed(text, old)), bases[0][0])
            self._causes[key] = self.cause(self._target(text, base) or "")
        return self._causes[key]

    def cause(self, target: str) -> Cause:
        change = self.change
        if self.repointing and (step := self.repointing.step_for(target)):
            return step.old, step.new
        if is_outside(target):
            return target, self.retargeted(target) or ""
        found = change.before.find(target)
        path = (found.file or found.path) if found else target
        for each in (path, *ancestors_of(path)):
            if new := change.tops.get(each) or change.echoes.get(each):
                slash = "/" * (each in change.before.folders)
                return each + slash, new + slash
        return ITS_FILE_MOVES

    def rebase(self, written: str, old_page: str, new_page: str) -> str:
        """The new text of a <base href>. It follows what it names, and need not lead to a page."""
        head = head_of(written)
        mapped = self.mapper.map(old_page, head)
        if mapped is None or mapped.path is None or holds_code(written):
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
            successor = change.after.find(path)
            return path if successor and (successor.file or not found.file) else Verdict.BREAKS
        if found.path == found.file:
            candidates = [path, wanted]
        elif found.file and found.path not in change.before.folders:  # it leaves out the ending, or goes on
            candidates = [path, wanted + path.removeprefix(found.file), wanted.rpartition(".")[0]]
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

    def _target(self, text: str, base: str) -> str | None:
        mapped = self.mapper.map(base, text)
        return None if mapped is None else mapped.address if mapped.path is None else mapped.path

    def _repointed(self, written: str, old_base: str, new_base: str) -> str | Verdict | None:
        """A link's text under a relink step. Its query and fragment stay, unless the step has its own."""
        mapped, target = self.mapper.map(old_base, written), self._target(written, old_base)
        tail = written[len(head := head_of(written)) :]
        new = None if target is None else self.relinked(target, tail)
        if mapped is None or target is None or self.repointing is None or not isinstance(new, str):
            return new
        tail = self.repointing.new_tail(target, tail)
        if is_outside(new):
            return new + tail
        if isinstance(path := self.destination(new), Verdict):
            return path
        if mapped.path is None:  # from the root, it serves any page that includes it
            mapped = (
                Mapped(Style.ROOT, path, prefix=path_of(self.mapper.top))
                if self.mapper.top
                else Mapped(Style.RELATIVE, path)
            )
        return _written(mapped, head, path, new_base) + tail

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
