"""Works out the text of an expression, as far as that can be known without running it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.code.references import Code, Part, Piece

# A site stands elsewhere on its server than here, so the folders above it have no known names.
_ABOVE = "/?" * 16


class Values:
    """Evaluates expressions. A path from `__DIR__` or the document root comes out as a made-up full path."""

    def __init__(self, mapper: UrlMapper, codes: Mapping[str, Code]) -> None:
        self._root = _ABOVE if mapper.served_below else f"{_ABOVE}/{mapper.folder_name}"
        self._top = "/".join([self._root, *mapper.served_below])
        self._definitions: dict[str, dict[str, list[Sequence[Piece]]]] = defaultdict(dict)  # by name and file
        for path, code in codes.items():
            for each in code.references:
                if each.name:
                    self._definitions[each.name].setdefault(path, []).append(each.pieces)
        self._known: dict[tuple[str, str], str | None] = {}

    def chunks(
        self,
        pieces: Iterable[Piece],
        path: str,
        place: str = "",
        moved: Callable[[str, str, str], str] | None = None,
    ) -> list[str]:
        """The known texts of an expression of the file at `path`. Something unknown stands between each two.

        After a move, `place` is where the file will be, and `moved` gives each name's new value.
        """
        chunks = [""]
        for part, text, _, _ in pieces:
            if part is Part.TEXT:
                chunks[-1] += text
            elif part is Part.FILE:
                chunks[-1] += self.full(place or path)
            elif part is Part.ROOT or part is Part.TOP:
                chunks[-1] += self._root if part is Part.ROOT else self._top
            elif part is Part.UP or part is Part.TRIM:
                trimmed = chunks[-1].rstrip("/")
                chunks[-1] = trimmed.rpartition("/")[0] if part is Part.UP else trimmed
            elif part is Part.NAME and (value := self._value(text, path)) is not None:
                chunks[-1] += moved(text, value, path) if moved else value
            elif chunks[-1] or len(chunks) == 1:
                chunks.append("")
        return chunks

    def full(self, path: str) -> str:
        return posixpath.normpath(f"{self._top}/{path}")

    def site_path(self, full: str) -> str:
        """The reverse of `full`. It begins with ".." above the site."""
        normal = posixpath.normpath(full.replace("\\", "/"))
        if f"{normal}/".startswith(f"{self._top}/"):
            return normal[len(self._top) + 1 :]
        return posixpath.relpath(normal, self._top)

    def _value(self, name: str, path: str) -> str | None:
        """A name's value, if its definitions agree. A file's own come before those of other files."""
        by_file = self._definitions.get(name, {})
        scope = path if path in by_file or name.startswith("$") else ""
        if (name, scope) not in self._known:
            self._known[name, scope] = None  # for a definition that names itself
            files = [file for file in by_file if file == scope or not scope]
            found = [self.chunks(pieces, file) for file in files for pieces in by_file[file]]
            values = {_tidy(each[0]) for each in found if len(each) == 1}
            if any(map(is_anchored, values)):  # a path on the server spells the same folder another way
                values = set(filter(is_anchored, values))
            self._known[name, scope] = values.pop() if len(values) == 1 else None
        return self._known[name, scope]


def is_anchored(text: str) -> bool:
    """Whether a value is a path that does not depend on which page is running."""
    return text.startswith("/?/")


def _tidy(value: str) -> str:
    return posixpath.normpath(value) + "/" * value.endswith("/") if is_anchored(value) else value
