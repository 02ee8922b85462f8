"""Reading the register from shadow records. A record's own path says which page it is about."""

import re
from collections.abc import Iterator
from pathlib import Path

from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.moves.outside.entries import checked_links
from mirror_gui.moves.outside.importing import BadRow, Reading, decodings
from mirror_gui.moves.reports.public_site import PublicSite
from mirror_gui.progress import Monitor

_FIELD = re.compile(r"(?i)\s*(link|href|e-?mail)\s*:(.*)")
_LARGEST_RECORD = 20_000_000


def is_shadow_record(data: bytes) -> bool:
    return bool(_FIELD.match(next(decodings(data[:4096]))))


def read_shadow_web(folder: Path, public: PublicSite, monitor: Monitor) -> Reading:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    reading, records = Reading(), 0
    for done, file in enumerate(files):
        monitor.report("Reading shadow records", done, len(files))
        path = file.relative_to(folder).as_posix()
        try:
            data = file.read_bytes() if file.stat().st_size < _LARGEST_RECORD else b""
        except OSError as error:
            reading.bad_rows.append(BadRow(path, 1, f"It could not be read: {error.strerror}."))
            continue
        if is_shadow_record(data):
            records += 1
            _read(data, path, _page_for([path], public) or path, public, reading)
    if not records:
        raise UsageError(f"There is no shadow record in {folder}.", "Choose the top folder of a shadow web.")
    return reading


def read_shadow_record(data: bytes, file: Path, our_page: str, public: PublicSite) -> Reading:
    parts = file.resolve().parts
    page = our_page or _page_for(["/".join(parts[start:]) for start in range(1, len(parts))], public)
    if not page:
        advice = "Say which of our pages it is about, or import the whole folder of records."
        raise UsageError(f"The name of the record {file.name} matches no file of the site.", advice)
    reading = Reading()
    _read(data, file.name, public.require(page), public, reading)
    return reading


def _page_for(paths: list[str], public: PublicSite) -> str | None:
    found = (public.find(each) for path in paths for each in (path, path.removesuffix(".txt")))
    return next(filter(None, found), None)


def _read(data: bytes, name: str, page: str, public: PublicSite, reading: Reading) -> None:
    for line, their_page, emails in _outside_links(next(decodings(data)), name, reading):
        try:
            reading.links += checked_links(public, their_page, page, "; ".join(emails), None)
        except MirrorError as error:
            reading.bad_rows.append(BadRow(name, line, error.headline))


def _outside_links(text: str, name: str, reading: Reading) -> Iterator[tuple[int, str, list[str]]]:
    """Each HREF with the e-mail lines below it. Link lines are inside links, which the index knows."""
    found: list[tuple[int, str, list[str]]] = []
    for line, content in enumerate(text.splitlines(), 1):
        field = _FIELD.match(content)
        label = field[1].lower() if field else ""
        if not field:
            if content.strip():
                reading.bad_rows.append(BadRow(name, line, "The line is not a Link, an HREF or an e-mail."))
        elif label == "href":
            found.append((line, field[2], []))
        elif label != "link" and found:
            found[-1][2].append(field[2].strip())
        elif label != "link":
            reading.bad_rows.append(BadRow(name, line, "The e-mail address has no HREF line before it."))
    return iter(found)
