"""Old paths that stand outside any link: in scripts, in visible text, in server settings."""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from urllib.parse import quote

from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.charsets import decode
from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.links.paths import name_of, parent_of
from mirror_gui.model.plan import Mention
from mirror_gui.moves.plan.rearrangement import Rearrangement

_CONTEXT_BYTES = 50
_ONE_PLACE_BYTES = 100  # mentions this close on a line are listed as one
_SEARCHED_ONE_BY_ONE = 20  # with more old paths than this, one pass over the file's words is quicker
_WORD = re.compile(rb"[\w\x80-\xff-]+")
_NAME_BYTE = re.compile(rb"[\w\x80-\xff-]")
_PATH_BEFORE = re.compile(rb"[/\\][\w$.:%/\\-]*")  # matched backwards
_QUOTED_PATH = re.compile(
    rb"""(?:["']|url\(|url=|sqlite:)(\.\.?/[\w./%-]*|[\w-][\w./%-]*(?:\.[a-z0-9]{2,5}|/))(?=["')?#])"""
)
_NAMED_A_FOLDER = re.compile(rb"""(?:dir|directory|path|folder)s?["'\]]*\s*(?:=>?|:|,)\s*\Z""")
_ESCAPED_SLASH = re.compile(rb"%2f")
_SERVER_SETTINGS = re.compile(r"\.htaccess|web\.config|_redirects|_headers|.*\.conf", re.IGNORECASE)


class MentionFinder:
    def __init__(self, mapper: UrlMapper, change: Rearrangement, relinked: Sequence[str] = ()) -> None:
        self._mapper = mapper
        self._change = change
        self._old = [path for path in change.places if parent_of(path) not in change.places]
        self._old += [*change.echoes, *(each.split("://")[-1].rstrip("/") for each in relinked)]
        self._known: dict[tuple[str, str, bool], set[bytes]] = {}
        self._by_word: dict[bytes, list[str]] = defaultdict(list)
        for old in self._old:
            for name in {name_of(old), quote(name_of(old))}:
                self._by_word[max(_WORD.findall(name.encode().lower()), key=len, default=b"")].append(old)

    def __bool__(self) -> bool:
        """Whether there is anything to look for."""
        return bool(self._old)

    def suspects(self, path: str, data: bytes) -> list[int]:
        """Where an old path stands in a file, inside links or not."""
        lowered, olds = data.lower() if self._old else b"", self._old
        if len(olds) > _SEARCHED_ONE_BY_ONE:
            words = self._by_word.keys() & {b"", *_WORD.findall(lowered)}
            olds = [old for word in words for old in self._by_word[word]]
        is_settings = _SERVER_SETTINGS.fullmatch(name_of(path)) is not None
        needles = {
            needle
            for old in olds
            for needle in self._needles(old, old.removeprefix(parent_of(path) + "/"), is_settings)
        }
        for escape, present in ((b"\\", b"\\" in lowered), (b"%2f", _ESCAPED_SLASH.search(lowered))):
            if not present:  # one quick search spares several
                needles = {needle for needle in needles if escape not in needle}
        return sorted({*self._occurrences(lowered, needles), *self._bare_folders(lowered, olds)})

    def _bare_folders(self, data: bytes, olds: Sequence[str]) -> Iterator[int]:
        """Finds a folder's name with no slash, as in $image_dir = "img". With no such label it is a word."""
        for name in (old.encode().lower() for old in olds if old in self._change.before.folders):
            for found in re.finditer(rb"""%b(?=["'])""" % re.escape(name), data):
                at = found.start()
                if at and data[at - 1] in b"\"'" and _NAMED_A_FOLDER.search(data, max(0, at - 40), at - 1):
                    yield at

    def stranded(self, path: str, data: bytes, gaps: Sequence[tuple[int, int]]) -> list[int]:
        """Finds the quoted relative paths, outside links, that lead elsewhere once their file has moved."""
        new_path = self._change.place_of(path)
        if not new_path or parent_of(new_path) == parent_of(path):
            return []
        matches = (match for start, end in gaps for match in _QUOTED_PATH.finditer(data, start, end))
        return [match.start(1) for match in matches if self._goes_astray(match[1].decode(), path, new_path)]

    def mentions(
        self,
        path: str,
        data: bytes,
        suspects: Sequence[int],
        links: Sequence[tuple[int, int]],
        encoding: str,
        doubts: Sequence[tuple[int, int]] = (),
    ) -> tuple[Mention, ...]:
        """Lists the `doubts`, and the old paths outside `links`: the spans accounted for, in order."""
        starts, ends = [start for start, _ in links], [0, *accumulate((end for _, end in links), max)]
        outside_links = [at for at in suspects if at >= ends[bisect_right(starts, at)]]
        gaps = list(zip(ends, [*starts, len(data)], strict=True)) if path in self._change.places else []
        places = [
            at for at in outside_links + self.stranded(path, data, gaps) if not self._is_elsewhere(data, at)
        ]
        found: list[Mention] = []
        line, counted_to, listed_to = 1, 0, 0
        for start, end in sorted([*doubts, *zip(places, places, strict=True)]):
            line, counted_to = line + data.count(b"\n", counted_to, start), start
            if not found or line != found[-1].line or start > listed_to:
                end = min(end, start + _ONE_PLACE_BYTES)
                before, after = context_of(data, start, end, encoding)
                text = before + _printable(decode(data[start:end], encoding)) + after
                found.append(Mention(path, line, " ".join(text.split())))
                listed_to = start + _ONE_PLACE_BYTES
        return tuple(found)

    def _needles(self, old: str, near: str, is_settings: bool) -> set[bytes]:
        if (old, near, is_settings) not in self._known:
            self._known[old, near, is_settings] = self._spellings(old, near, is_settings)
        return self._known[old, near, is_settings]

    def _spellings(self, old: str, near: str, is_settings: bool) -> set[bytes]:
        """The ways to write an old path: plain, and escaped for an address, JSON or a regular expression."""
        is_folder = old in self._change.before.folders
        paths = {old, near, quote(old), quote(near), old.replace("/", "\\"), quote(old, safe="")}
        paths |= {each.replace("/", "\\/") for each in paths}
        paths |= {each.replace(".", "\\.") for each in paths} | {re.escape(old)}
        stem = old.rpartition(".")[0] if is_page(media_type_for(old)) and not is_folder else ""
        if is_settings:  # a rule may hold a bare name, as in ^(news|blog)/
            paths |= {stem} - {""}
        elif is_folder:
            paths = {text for each in paths for text in (each + "/", each + "\\", each + "%2F", "/" + each)}
        elif stem:
            paths |= {f"/{stem}{end}" for end in "\"'`?#"}
        return {each.encode().lower() for each in paths}

    @staticmethod
    def _occurrences(data: bytes, needles: set[bytes]) -> Iterator[int]:
        for needle in needles:
            at = data.find(needle)
            while at >= 0:
                end = at + len(needle)
                starts_name = (
                    needle[:1] == b"/"
                    or at == 0
                    or not _NAME_BYTE.match(data, at - 1)
                    or data.endswith(b"%2f", 0, at)
                )
                ends_name = needle.endswith((b"/", b"\\", b"%2f", b"?", b"#")) or not _NAME_BYTE.match(
                    data, end
                )
                has_extension = (
                    needle[:1] == b"/" and data[end : end + 1] == b"." and data[end + 1 : end + 2].isalnum()
                )
                is_closing_tag = needle[:1] == b"/" and data[at - 1 : at] == b"<"
                if starts_name and ends_name and not has_extension and not is_closing_tag:
                    yield at + (needle[:1] == b"/")
                at = data.find(needle, end)

    def _goes_astray(self, text: str, path: str, new_path: str) -> bool:
        was, now = (posixpath.normpath(posixpath.join(parent_of(each), text)) for each in (path, new_path))
        was, now = ("" if each == "." else each for each in (was, now))
        return was in self._change.before and self._change.place_of(was) != now

    def _is_elsewhere(self, data: bytes, at: int) -> bool:
        """True where the name is only part of some other path, or of another site's address."""
        found = _PATH_BEFORE.match(data[max(0, at - 200) : at][::-1])
        lead = found[0][::-1].decode("latin-1").replace("\\/", "/") if found else ""
        if lead.endswith("://"):  # the old path is itself an address
            return False
        if "://" in lead and self._mapper.top:
            mapped = self._mapper.map("", lead[max(0, lead.rfind("http")) :])
            return mapped is not None and mapped.path != ""
        folders = [part for part in re.split(r"[/\\]", lead.rpartition("://")[2]) if part.strip(".")]
        if not folders or self._mapper.is_top_folder(folders[-1]):
            return False
        return len(folders) > 1 or not re.search(r"[$.]|^\d", folders[0])  # a variable or a host may lead it


def context_of(data: bytes, start: int, end: int, encoding: str) -> tuple[str, str]:
    """What stands before and after a span, on its line."""
    before = decode(data[max(0, start - _CONTEXT_BYTES) : start], encoding).rpartition("\n")[2]
    after = decode(data[end : end + _CONTEXT_BYTES], encoding).partition("\n")[0]
    return _printable(before).lstrip(), _printable(after).rstrip()


def _printable(text: str) -> str:
    """Drops the half of a character that a cut may have left."""
    return text if text.isascii() else text.encode(errors="ignore").decode()
