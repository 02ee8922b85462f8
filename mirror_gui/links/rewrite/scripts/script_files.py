"""One script, in a file or in a page: the files that it names, and its edits for the runtime."""

from collections.abc import Callable, Iterator

from mirror_gui.links import charsets
from mirror_gui.links.addresses import resolve
from mirror_gui.links.media import media_type_for
from mirror_gui.links.rewrite.scripts.import_maps import plain_target, web_address
from mirror_gui.links.rewrite.scripts.parsing import LIVE, Use, literal, parse, string_value
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Edit, Span
from mirror_gui.links.scan.source import Source
from mirror_gui.links.splice import splice
from mirror_gui.links.types import Original

CARRIED = Role.EMBED | Role.CARRIED
_SPECIFIER_MARK = f"/*{LIVE}*/"  # the runtime finds a module's imports by it
# A script may also run where there is no runtime, such as in a frame that another script made.
_PRELUDE = f";globalThis.{LIVE}??=Object.assign((value)=>value,{{to:(_,value)=>value}});"
_LOADS_FROM_A_DISK = ("image/", "video/", "audio/", "font/", "text/css")

Resolve = Callable[[str, str], str | None]  # a module specifier and its importer → an address


class Script:
    """The code in a span of a source. `address` is its own, or for an inline script its page's."""

    def __init__(self, source: Source, span: Span, address: str, target: Resolve = plain_target) -> None:
        self._source, self._start, self._address, self._target = source, span[0], address, target
        self._parsed = parse(source.view[span[0] : span[1]])

    def imports(self) -> list[str]:
        """The addresses that must be there before it can run."""
        spans = (span for use, span in self._parsed.references if use is Use.IMPORT)
        return [url for span in spans if (url := web_address(self._imported(span)))]

    def targets(self, page: str, home: str) -> Iterator[tuple[str, Role]]:
        """The files that it names. `page` is the address of the one page that runs it, if there is one."""
        for use, span in self._parsed.references:
            text = self._string(span)
            if use in (Use.IMPORT, Use.LATE_IMPORT):
                url, role = self._imported(span), CARRIED
            elif use is Use.BESIDE:
                url = resolve(self._address, text) if text.strip("./") and text[-1] != "/" else None
                role = Role.EMBED if media_type_for(url or "").startswith(_LOADS_FROM_A_DISK) else CARRIED
            elif use is Use.FETCH:
                is_whole = text.startswith(("/", "http://", "https://"))
                url, role = resolve(page or home, text) if page or is_whole else None, CARRIED
            else:
                url, role = resolve(home, text) if _is_on(home, text) else None, Role.EMBED
            if text and (url := web_address(url)):
                yield url, role

    def edits(self, encoding: str, is_inline: bool) -> list[Edit]:
        parsed, own = self._parsed, "" if is_inline else literal(self._address)
        changes = [((place, place), text) for place, text in parsed.insertions]
        changes += [(span, f"{LIVE}.importer({own})") for span in parsed.late_imports]
        changes += [(span, f"{LIVE}.meta({own})") for span in parsed.metas]
        if changes and not is_inline:
            changes.append(((parsed.first_statement, parsed.first_statement), _PRELUDE))
        for span in (span for use, span in parsed.references if use is Use.IMPORT):
            if not is_inline:
                changes.append((span, _SPECIFIER_MARK + literal(self._string(span))))
            elif url := web_address(self._imported(span)):
                changes.append((span, literal(url)))
        return [
            Edit(*self._source.span(self._start + start, self._start + end), charsets.encode(text, encoding))
            for (start, end), text in changes
        ]

    def _imported(self, span: Span) -> str | None:
        return self._target(self._string(span), self._address)

    def _string(self, span: Span) -> str:
        return string_value(self._source.text(self._start + span[0], self._start + span[1]))


def script_targets(original: Original, home: str) -> dict[str, Role]:
    targets: dict[str, Role] = {}
    for url, role in _whole_file(original, encoding_of_text(original)).targets("", home):
        targets[url] = targets.get(url, role) | role
    return targets


def fix_script(original: Original) -> bytes:
    """The script as the copy holds it. That depends on no other file."""
    encoding = encoding_of_text(original)
    return splice(original.data, _whole_file(original, encoding).edits(encoding, is_inline=False))


def encoding_of_text(original: Original) -> str:
    data = original.data
    return (
        charsets.marked_encoding(data)
        or charsets.encoding_named(original.charset)
        or charsets.guess_encoding(data)
    )


def _whole_file(original: Original, encoding: str) -> Script:
    source = Source(original.data, encoding)
    return Script(source, (0, len(source.view)), original.address)


def _is_on(home: str, text: str) -> bool:
    """Whether a string is a whole address on the site, with no gap for code to fill."""
    is_own = text.startswith(home + "/") or (text.startswith("/") and not text.startswith("//"))
    return is_own and not any(mark in text for mark in "{}<>%$*\n ")
