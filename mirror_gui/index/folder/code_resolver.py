"""Says which files a reference in code leads to, and how sure that is."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from mirror_gui.index.folder.code_values import Values, is_anchored
from mirror_gui.index.folder.computed_base import possible_bases, starts_from_base
from mirror_gui.index.url_mapper import Style, UrlMapper, head_of
from mirror_gui.links.code.references import Code, Reference, Use
from mirror_gui.links.media import extension_of
from mirror_gui.links.paths import folder_part, name_of, parent_of
from mirror_gui.links.scan.records import holds_code
from mirror_gui.model.tree import Tree

_LEADING_DOTS = re.compile(r"(?:\.{0,2}/)*")
_ON_A_SERVER = re.compile(r"(?:/|[a-z]:).*\.(?:php|inc|phtml)", re.IGNORECASE)  # as /var/www/inc/db.php
_ADDRESSES = (Use.ADDRESS, Use.PRINTED)


class Certainty(Enum):
    EXACT = auto()  # the language's own rules lead there, to a file or to nothing
    LIKELY = auto()  # a string spells that file's path
    POSSIBLE = auto()  # a path that is built from pieces fits it


class Target(NamedTuple):
    path: str  # in the site; for an exact address, it may be one outside it
    certainty: Certainty
    is_outside: bool = False


class CodeFile(NamedTuple):
    path: str
    code: Code
    includers: Sequence[str] = ()  # the pages that run it

    @property
    def pages(self) -> Sequence[str]:
        return self.includers or (self.path,)


class CodeResolver:
    """Resolves references against one tree. It is plain data, so it can go to another process."""

    def __init__(self, mapper: UrlMapper, tree: Tree, codes: Mapping[str, Code]) -> None:
        self.values = Values(mapper, codes)
        self._mapper = mapper
        self._tree = tree

    def targets(self, reference: Reference, file: CodeFile) -> list[Target]:
        chunks = self.values.chunks(reference.pieces, file.path)
        if is_on_disk(reference, chunks):
            return self._on_disk(reference, file, chunks) or self.guesses(chunks, file)
        if len(chunks) == 1 and (bases := self.bases(reference, file, chunks[0])):
            if holds_code(file.code.base) and starts_from_base(self._mapper, chunks[0]):
                possible = {each for page in bases for each in possible_bases(page, file.code.base)}
                return self._at_address(reference._replace(is_needed=False), possible, chunks[0])
            return self._at_address(reference, {self._base_of(page, file.code) for page in bases}, chunks[0])
        return self.guesses(chunks, file)

    def links(self, file: CodeFile) -> Iterator[tuple[Reference, Target]]:
        """What counts as the file's links. A folder that PHP names is none."""
        for reference in file.code.references:
            for target in self.targets(reference, file):
                if target.path not in self._tree.folders or reference.use in _ADDRESSES:
                    yield reference, target

    def bases(self, reference: Reference, file: CodeFile, text: str) -> Sequence[str]:
        """The pages that an address starts from. None if the text is not known to be an address."""
        mapped = self._mapper.map(file.path, text)
        if mapped is None or reference.use in (Use.INCLUDE, Use.FILE):
            return ()
        if reference.use in (Use.VALUE, Use.OTHER):
            found = self._tree.find(mapped.path) if mapped.path else None
            if found is None or found.path != found.file or mapped.style not in (Style.FULL, Style.ROOT):
                return (file.path,) if found and mapped.style is Style.FULL else ()
            # Any other text from the root may be meant for a comparison, or get a folder put before it.
            is_plain = (
                reference.use is Use.VALUE and "/" in found.path and len(self._ending_in(found.path)) == 1
            )
            return (file.path,) if is_plain or mapped.style is Style.FULL else ()
        is_script = extension_of(file.path) in ("js", "mjs", "cjs")
        if mapped.style is not Style.RELATIVE or (is_script and reference.use is Use.MODULE):
            return (file.path,)
        runs_elsewhere = is_script or (reference.use is Use.PRINTED and not file.code.is_page)
        return file.includers if runs_elsewhere else file.pages

    def _base_of(self, page: str, code: Code) -> str:
        return folder_part(self._mapper.base_of(page, code.base) if code.base else page)

    def guesses(self, chunks: Sequence[str], file: CodeFile) -> list[Target]:
        """The files that a text may stand for, where no rule says what it starts from."""
        if any(map(is_anchored, chunks)):
            return []
        if chunks[0]:
            folders = {"", folder_part(file.path), *map(folder_part, file.includers)}
            mapped = (self._mapper.map(folder, chunks[0]) for folder in sorted(folders))
            paths = list(dict.fromkeys(each.path for each in mapped if each and each.path is not None))
            if len(chunks) > 1:
                fitting = [each for path in paths if "/" in path for each in self.fitting(path, chunks[1:])]
                if fitting:
                    return [Target(each, Certainty.POSSIBLE) for each in fitting]
            elif files := [
                each.file for path in paths if path and (each := self._tree.find(path)) and each.file
            ]:
                is_named = extension_of(head_of(chunks[0])) != ""
                return [Target(each, Certainty.LIKELY if is_named else Certainty.POSSIBLE) for each in files]
            if "//" in chunks[0]:
                return []
        elif len(chunks) > 2 and (found := self.guesses(chunks[1:], file)):
            return found
        ending = _LEADING_DOTS.sub("", head_of(chunks[-1]), 1)
        fitting = self._ending_in(ending) if "." in name_of(ending)[1:] else []
        if not fitting and len(chunks) == 1 and _ON_A_SERVER.fullmatch(chunks[0]):
            parts = re.split(r"[/\\]+", chunks[0])
            tails = ("/".join(parts[start:]) for start in range(2, len(parts)))
            fitting = [path for path in tails if path in self._tree.files][:1]
        is_clear = len(fitting) == 1 and ("/" in ending or len(chunks) > 1)
        return [Target(each, Certainty.LIKELY if is_clear else Certainty.POSSIBLE) for each in fitting]

    def fitting(self, start: str, chunks: Sequence[str]) -> list[str]:
        """The files whose path begins with `start`, and then has each chunk after something else."""
        files = self._sorted
        within = files[bisect_left(files, start) : bisect_left(files, start + "\U0010ffff")]
        return [path for path in within if _fits(path, len(start), chunks)]

    def _on_disk(self, reference: Reference, file: CodeFile, chunks: Sequence[str]) -> list[Target]:
        text = chunks[0]
        if is_anchored(text):
            tried = [[self.values.site_path(text)]]
        else:
            folders = sorted(set(map(parent_of, file.pages)))
            tried = [places_tried(text, reference.use, folder, file.path) for folder in folders]
        if len(chunks) > 1:
            starts = {self._start_of(path, text) for each in tried for path in each}
            if reference.use is not Use.INCLUDE and not any(chunks[1:]):
                starts.discard("")  # any file at all
            fitting = {path for start in starts for path in self.fitting(start, chunks[1:])}
            return [Target(path, Certainty.POSSIBLE) for path in sorted(fitting)]
        found = {path for each in tried if (path := first_in(self._tree, each)) is not None}
        if found or not reference.is_needed or (missing := tried[0][0]).startswith(".."):
            return [Target(path, Certainty.EXACT) for path in sorted(found)]
        is_sure = is_anchored(text) or text.startswith(".") or parent_of(missing) in self._tree
        # A file that is included from who knows where may work all the same.
        is_sure &= is_anchored(text) or bool(file.includers) or not self.guesses(chunks, file)
        return [Target(missing, Certainty.EXACT)] * is_sure

    def _start_of(self, path: str, text: str) -> str:
        return path + "/" if path and (text.endswith("/") or path in self._tree.folders) else path

    def _at_address(self, reference: Reference, bases: set[str], text: str) -> list[Target]:
        mapped = [each for base in sorted(bases) if (each := self._mapper.map(base, text))]
        outside = [Target(each.address, Certainty.EXACT, True) for each in mapped if each.path is None]
        paths = sorted({each.path for each in mapped if each.path is not None})
        found = [path for path in paths if self._tree.find(path)] or paths[:1] * reference.is_needed
        return [Target(path, Certainty.EXACT) for path in found] + outside[:1]

    def _ending_in(self, ending: str) -> list[str]:
        return [path for path in self._by_name.get(name_of(ending), ()) if f"/{path}".endswith(f"/{ending}")]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._tree.files)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self._sorted:
            by_name[name_of(path)].append(path)
        return by_name


def is_on_disk(reference: Reference, chunks: Sequence[str]) -> bool:
    """Whether a reference is a path that PHP looks up in the site's folder."""
    is_relative = bool(chunks[0]) and not chunks[0].startswith(("/", "\\")) and ":" not in chunks[0]
    return is_anchored(chunks[0]) or (is_relative and reference.use in (Use.INCLUDE, Use.FILE))


def places_tried(text: str, use: Use, folder: str, path: str) -> list[str]:
    """Where PHP looks for a relative path: in the page's folder, and for an include also beside its file."""
    text = text.replace("\\", "/")
    beside = use is Use.INCLUDE and not text.startswith(("./", "../"))
    places = (
        posixpath.normpath(posixpath.join(each, text)) for each in (folder, parent_of(path))[: 1 + beside]
    )
    return ["" if each == "." else each for each in places]


def first_in(tree: Tree, paths: Sequence[str]) -> str | None:
    return next((real for path in paths if (real := tree.spelling(path)) is not None), None)


def _fits(path: str, position: int, chunks: Sequence[str]) -> bool:
    for chunk in chunks[:-1]:
        if (position := path.find(chunk, position)) < 0:
            return False
        position += len(chunk)
    return path.endswith(chunks[-1], position)
