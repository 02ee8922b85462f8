"""What a reference in code must say after a rearrangement, or that a person has to look at it."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from mirror_gui.index.addresses import is_index_page
from mirror_gui.index.folder.code_resolver import (
    Certainty,
    CodeFile,
    CodeResolver,
    first_in,
    is_on_disk,
    places_tried,
)
from mirror_gui.index.folder.code_values import is_anchored
from mirror_gui.index.url_mapper import Style, head_of
from mirror_gui.links.code.references import UNKNOWN, Code, Effect, Part, Piece, Reference, Use
from mirror_gui.links.media import extension_of
from mirror_gui.links.paths import folder_part, inside, name_of, parent_of
from mirror_gui.model.plan import Cause
from mirror_gui.moves.plan.folder_constants import key_of, new_values
from mirror_gui.moves.plan.relinking import Relinker, Verdict

_NEEDS_ESCAPING = re.compile(r"""['"`$\\{<>]""")
_RUN_BY_PHP = ("php", "inc", "phtml")


class Rewrite(NamedTuple):
    """New text for a span, which reads `before` unless it is the whole expression."""

    start: int
    end: int
    before: str | None
    after: str  # for a whole expression, {} stands for it
    cause: Cause


Outcome = Rewrite | Verdict


class CodeRelinker:
    """Decides on each reference. Its resolver knows the site as it is before the plan."""

    def __init__(self, relinker: Relinker, resolver: CodeResolver, codes: Mapping[str, Code]) -> None:
        self._relinker = relinker
        self._resolver = resolver
        self._values = resolver.values
        self._change = relinker.change
        self._new_values = new_values(self._values, codes, self._change)
        self._moved_php = [path for path in self._change.renames if extension_of(path) in _RUN_BY_PHP]

    def outcomes(self, file: CodeFile) -> Iterator[tuple[Reference, Outcome]]:
        """Each reference that cannot stay as it is. One may be both rewritten and left to check."""
        for reference in file.code.references:
            chunks = self._values.chunks(reference.pieces, file.path)
            found: list[Outcome | None]
            if new := self._new_values.get(key_of(reference.name, chunks[0], file.path)):
                # The includes would surely fail without it, but the name may have other uses too.
                piece = reference.pieces[0] if len(reference.pieces) == 1 else UNKNOWN
                found = [_rewritten(piece, new, self._relinker.cause(chunks[0].strip("/"))), Verdict.UNSURE]
            elif is_anchored(chunks[0]):
                found = [self._anchored(reference, file, chunks), self._pattern(reference, file, chunks)]
            elif is_on_disk(reference, chunks):
                found = [self._relative(reference, file, chunks), self._pattern(reference, file, chunks)]
            elif len(chunks) == 1 and (pages := self._resolver.bases(reference, file, chunks[0])):
                found = [self._address(reference, file, chunks[0], pages)]
            else:
                found = [self._guess(reference, file, chunks)]
            if self._takes_a_changing_name(reference, file, chunks):
                found.append(Verdict.UNSURE)
            yield from ((reference, outcome) for outcome in dict.fromkeys(found) if outcome)

    def is_understood(self, reference: Reference, file: CodeFile) -> bool:
        """Whether it is certain where a reference leads, so that an old path in it is no cause for doubt."""
        if is_anchored(self._values.chunks(reference.pieces, file.path)[0]):
            return True
        return any(each.certainty is Certainty.EXACT for each in self._resolver.targets(reference, file))

    def _takes_a_changing_name(self, reference: Reference, file: CodeFile, chunks: Sequence[str]) -> bool:
        """Whether basename() would give something else, which code may compare or build a path on."""
        if reference.effect is Effect.PAGE_FOLDER_NAMED:
            return any(name_of(old) != name_of(new) for old, new in self._folders(file.pages))
        if reference.effect is not Effect.NAMED or len(chunks) > 1 or not is_anchored(chunks[0]):
            return False
        now = self._values.chunks(reference.pieces, file.path, self._place(file.path), self._moved_value)[0]
        return name_of(posixpath.normpath(chunks[0])) != name_of(posixpath.normpath(now))

    def _anchored(self, reference: Reference, file: CodeFile, chunks: Sequence[str]) -> Outcome | None:
        text, stem = self._without_stem(chunks)
        old = self._values.site_path(text)
        wanted = self._wanted(old, reference, len(chunks) == 1)
        if isinstance(wanted, Verdict):
            return wanted
        known = self._known_start(reference.pieces, file.path)

        def afterwards(pieces: Sequence[Piece]) -> str:
            return self._values.chunks(pieces, file.path, self._place(file.path), self._moved_value)[0]

        now = self._values.site_path(afterwards(known).removesuffix(stem))
        if wanted in (now, self._change.after.spelling(now)):
            return None
        last, cause = known[-1], self._relinker.cause(old)
        if last.part is not Part.TEXT:  # as in define('ROOT', dirname(__DIR__))
            step = self._route(afterwards(known), wanted, text)
            if step is None or not reference.name or len(chunks) > 1 or text.endswith("/"):
                return Verdict.UNSURE
            return Rewrite(reference.start, reference.end, None, f"{{}} . '/{step}'", cause)
        lead = afterwards(known[:-1])
        step = self._route(lead, wanted, self._values.chunks(known[:-1], file.path)[0])
        if step is None or not last.text.endswith(stem) or not (lead.endswith("/") or last.text[:1] == "/"):
            return Verdict.UNSURE
        new = "/" * last.text.startswith("/") + step + "/" * text.endswith("/")
        return _rewritten(last, re.sub(r"^/\./", "/", new) + stem, cause)

    def _route(self, lead: str, wanted: str, earlier_lead: str) -> str | None:
        """The way from a folder to a path, if that needs no name that only the server knows."""
        start = self._values.site_path(lead)
        if start.startswith(".."):
            if not (wanted.startswith("..") or start == self._values.site_path(earlier_lead)):
                return None
        elif start not in self._change.after.folders:
            return None
        step = posixpath.relpath(self._values.full(wanted), self._values.full(start))
        return None if "?" in step or _NEEDS_ESCAPING.search(step) else step

    def _relative(self, reference: Reference, file: CodeFile, chunks: Sequence[str]) -> Outcome | None:
        """A path that PHP looks up from the running page. One text must serve all its pages."""
        (text, stem), use, place = self._without_stem(chunks), reference.use, self._place(file.path)
        wanted: set[tuple[str, str]] = set()  # a page's folder, and what it must find
        old = ""
        for folder, new_folder in self._folders(file.pages):
            if (found := first_in(self._change.before, places_tried(text, use, folder, file.path))) is None:
                found = places_tried(text, use, folder, file.path)[0]
                if use is not Use.INCLUDE or self._relinker.relinked(found) is None:
                    continue
            if isinstance(new := self._wanted(old := found, reference, len(chunks) == 1), Verdict):
                return new
            wanted.add((new_folder, new))
        if not wanted:
            is_astray = any(folder != new for folder, new in self._folders(file.pages))
            # An include that is not found from its page may be on PHP's include_path, which may be relative.
            is_astray &= use is Use.FILE or text.startswith(".") or bool(self._resolver.guesses(chunks, file))
            return self._guess(reference, file, chunks) or (Verdict.UNSURE if is_astray else None)

        def serves(each: str) -> bool:
            tried = ((places_tried(each, use, folder, place), path) for folder, path in wanted)
            return all(first_in(self._change.after, places) == path for places, path in tried)

        if serves(text):
            return None
        first, cause, (folder, path) = reference.pieces[0], self._relinker.cause(old), min(wanted)
        if first.text != chunks[0] or not text:
            return Verdict.UNSURE
        ending = "/" * text.endswith("/") + stem
        beside = posixpath.relpath(self._values.full(path), self._values.full(parent_of(place)))
        for step in (posixpath.relpath(self._values.full(path), self._values.full(folder)), beside):
            if serves(new := "./" * (text.startswith("./") and step[:2] != "..") + step):
                return _rewritten(first, new + ending, cause)
        if (
            len(reference.pieces) > 1
            or len({each for _, each in wanted}) > 1
            or _NEEDS_ESCAPING.search(beside)
        ):
            return Verdict.UNSURE
        return Rewrite(reference.start, reference.end, None, f"__DIR__ . '/{beside}{ending}'", cause)

    def _pattern(self, reference: Reference, file: CodeFile, chunks: Sequence[str]) -> Verdict | None:
        """A path whose end is computed is in doubt if a file that fits it leaves the folder that it names."""
        if len(chunks) == 1:
            return None
        text = self._without_stem(chunks)[0]
        if is_anchored(text):
            folders = {self._values.site_path(text)}
        else:
            starts = set(map(parent_of, file.pages))
            folders = {
                each for start in starts for each in places_tried(text, reference.use, start, file.path)
            }
        for target in self._resolver.targets(reference, file):
            if target.path in self._change.places and not any(
                self._change.places[target.path]
                == inside(self._place(each), target.path[len(each) :].lstrip("/"))
                for each in folders
                if target.path.startswith(inside(each, ""))
            ):
                return Verdict.UNSURE
        return None

    def _address(
        self, reference: Reference, file: CodeFile, text: str, pages: Sequence[str]
    ) -> Outcome | None:
        relinker, code = self._relinker, file.code
        places = [(page, now) for page in pages if (now := self._change.place_of(page)) is not None]
        bases = sorted({relinker.bases_of(code.base, *each) for each in places or [(file.path, file.path)]})
        is_relative = (mapped := relinker.mapper.map("", text)) is not None and mapped.style is Style.RELATIVE
        if is_relative and not any(relinker.is_followed(text, old) for old, _ in bases):
            is_astray = any(relinker.relink(text, *each) != text for each in bases)
            return self._guess(reference, file, [text]) or (Verdict.UNSURE if is_astray else None)
        new = relinker.agreed(text, bases)
        if isinstance(new, Verdict):
            return new
        if reference.use is Use.MODULE and text[0] == "." and not re.match(r"\.{0,2}/|https?:", new):
            new = "./" + new  # or it would name a package
        if new == text:
            return None
        piece = reference.pieces[0]
        is_cut_short = (
            reference.end - piece.end > 1 and new[len(head_of(new)) :] != text[len(head_of(text)) :]
        )
        if len(reference.pieces) > 1 or piece.part is not Part.TEXT or is_cut_short:
            return Verdict.UNSURE
        head, old_head = head_of(new), head_of(text)
        if new[len(head) :] == text[len(old_head) :] and piece.is_editable:
            new, piece = head, piece._replace(text=old_head, end=piece.start + len(old_head.encode()))
        escaped = _NEEDS_ESCAPING.sub(lambda found: quote(found[0], safe=""), new)
        return _rewritten(piece, escaped, relinker.cause_of(text, bases))

    def _guess(self, reference: Reference, file: CodeFile, chunks: Sequence[str]) -> Verdict | None:
        mapper, change, place = self._relinker.mapper, self._change, self._place(file.path)
        targets = {each.path: each.certainty for each in self._resolver.guesses(chunks, file)}
        if any(change.is_lost(path) and targets[path] is Certainty.LIKELY for path in targets):
            return Verdict.BREAKS
        if self._is_stranded(reference, file, chunks) or self._may_name_what_moves(reference, file, chunks):
            return Verdict.UNSURE
        if chunks[0] and targets:  # what moves along with this file is still found from it
            was, now = (mapper.map(each, chunks[0]) for each in (file.path, place))
            if was and now and was.path is not None and now.path is not None:
                for path in [each for each in targets if each.startswith(was.path)]:
                    if change.place_of(path) != now.path + path[len(was.path) :]:
                        return Verdict.UNSURE
                    del targets[path]
        changing = [
            path for path in targets if change.place_of(path) != path or self._relinker.relinked(path)
        ]
        # A bare name that several files have, such as index.php, is taken to mean one that stays.
        is_bare = len(chunks) == 1 and "/" not in chunks[0] and Certainty.LIKELY not in targets.values()
        if changing and not (is_bare and len(changing) < len(targets) and reference.use is not Use.INCLUDE):
            return Verdict.UNSURE
        if reference.use in (Use.ADDRESS, Use.PRINTED) and len(chunks) > 1 and chunks[0].startswith("."):
            return Verdict.UNSURE if any(old != new for old, new in self._folders(file.pages)) else None
        is_open = reference.use is Use.INCLUDE and len(chunks) > 1 and not chunks[0]
        if is_open and any(path.endswith(chunks[-1]) for path in self._moved_php):
            return Verdict.UNSURE  # it may include any of them
        return None

    def _is_stranded(self, reference: Reference, file: CodeFile, chunks: Sequence[str]) -> bool:
        """Whether a text leads somewhere from a page that runs it, and would not once that has moved."""
        text = chunks[0]
        if not text and len(chunks) == 2:  # what stands before it may be the page's folder, as getcwd() is
            is_path = reference.use in (Use.INCLUDE, Use.FILE) or chunks[1].startswith(("/../", "../"))
            text = chunks[1].lstrip("/") * is_path
        elif len(chunks) > 1:
            text = folder_part(text)
        relinker = self._relinker
        if all(self._place(page) == page for page in file.pages):
            return False
        if not text.strip("./") or text.startswith("/") or ":" in text or reference.use is Use.MODULE:
            return False
        # Every folder has an index page, and a text that some of its pages cannot follow is meant otherwise.
        folders = [(inside(old, ""), inside(new, "")) for old, new in self._folders(file.pages)]
        return (
            ("/" in text or ("." in text and not is_index_page(text)))
            and all(relinker.is_followed(text, old) for old, _ in folders)
            and any(relinker.relink(text, old, new) != text for old, new in folders if old != new)
        )

    def _may_name_what_moves(self, reference: Reference, file: CodeFile, chunks: Sequence[str]) -> bool:
        """Whether an address that lacks one name, as "$page.php" or "/$section/", fits what moves."""
        if reference.use not in (Use.ADDRESS, Use.PRINTED) or len(chunks) != 2 or chunks[0] not in ("", "/"):
            return False
        if not re.fullmatch(r"\.\w+|/" if chunks[0] else r"\.\w+", ending := chunks[1]):
            return False
        folders = {""} if chunks[0] else set(map(parent_of, file.pages))
        return any(
            parent_of(old) in folders
            and (old in self._change.before.folders if ending == "/" else old.endswith(ending))
            for old in self._change.tops
        )

    def _wanted(self, path: str, reference: Reference, is_whole: bool) -> str | Verdict:
        """What a path on the disk must lead to afterwards."""
        change = self._change
        if reference.use is Use.INCLUDE and (relinked := self._relinker.relinked(path)) is not None:
            path = relinked if isinstance(relinked, str) and "://" not in relinked else path
        real = change.before.spelling(path)
        if real is None:
            return path if change.already_moved else change.follow(path)
        if change.is_lost(real):
            return Verdict.BREAKS if is_whole else Verdict.UNSURE
        return self._place(real)

    def _moved_value(self, name: str, value: str, path: str) -> str:
        """A name's value afterwards. Its definition is rewritten, or listed, to follow what it names."""
        if not is_anchored(value):
            return self._new_values.get(key_of(name, value, path), value)
        path = self._values.site_path(value)
        new = self._place(path) if path in self._change.before else self._change.follow(path)
        return self._values.full(new) + "/" * value.endswith("/")

    def _without_stem(self, chunks: Sequence[str]) -> tuple[str, str]:
        """The whole names at the start of a path, and the beginning of one that code completes."""
        text = chunks[0]
        if len(chunks) == 1 or (
            is_anchored(text) and self._values.site_path(text) in self._change.before.folders
        ):
            return text, ""
        return folder_part(text), text[len(folder_part(text)) :]

    def _known_start(self, pieces: Sequence[Piece], path: str) -> Sequence[Piece]:
        ends = (
            end for end in range(len(pieces)) if len(self._values.chunks(pieces[end : end + 1], path)) > 1
        )
        return pieces[: next(ends, len(pieces))]

    def _folders(self, pages: Sequence[str]) -> set[tuple[str, str]]:
        places = ((page, self._change.place_of(page)) for page in pages)
        return {(parent_of(page), parent_of(new)) for page, new in places if new is not None}

    def _place(self, path: str) -> str:
        return self._change.place_of(path) or path


def _rewritten(piece: Piece, new: str, cause: Cause) -> Outcome:
    if not piece.is_editable or _NEEDS_ESCAPING.search(new):
        return Verdict.UNSURE
    return Rewrite(piece.start, piece.end, piece.text, new, cause)
