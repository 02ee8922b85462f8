"""Reads the register from CSV as spreadsheets save it, and from shadow records."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.index.addresses import PublicSite
from mirror_gui.moves.notices.register import NewLink, checked_links, looks_like_web_address
from mirror_gui.progress import Monitor

HEADER = ("Their page", "Our page", "E-mail", "Tell when changed")

_YES = {"yes", "y", "true", "1", "x", "✓", "✔", "on"}
_YES |= {"ja", "j", "wahr", "oui", "vrai", "si", "sí", "sì", "sim"}
_NO = {"no", "n", "false", "0", "off", "nein", "falsch", "non", "faux", "nee", "nej", "não"}
_NOTHING = {"", "-", "–", "—", "n/a", "na", "#n/a", "none", "null", "unknown"}
_HEADINGS = {
    "theirs": re.compile(r"their|\bfrom\b|source|refer|href|outside|external|linking|partner"),
    "ours": re.compile(r"\bour|\bmy\b|\bto\b|target|destination|linked|local|path"),
    "email": re.compile(r"mail|contact|webmaster|courriel|correo"),
    "wants": re.compile(r"wants|notify|tell|hear|watch|alert|subscri|(when|on|of) ?change|^changes$"),
}
_SAMPLE_ROWS = 200
_OTHER_CODE_PAGES = ("mac_roman", "cp850", "cp1250", "cp1251", "cp932", "gbk", "cp950", "cp949")
_FIELD = re.compile(r"(?i)\s*(link|href|e-?mail)\s*:(.*)")
_LARGEST_RECORD = 20_000_000


class BadRow(NamedTuple):
    file: str
    line: int
    cause: str


@dataclass(slots=True)
class Reading:
    links: list[NewLink] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def read_csv(data: bytes, name: str, public: PublicSite, monitor: Monitor) -> Reading:
    """Reads a list with the separator and code page under which most rows name files of the site."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        advice = "In the spreadsheet program choose Save As, then CSV, and import that file."
        raise UsageError(f"{name} is a workbook, not a CSV file.", advice)
    best: Reading | None = None
    refusal: UsageError | None = None
    for text in _possible_texts(data):
        for separator in (each for each in ",;\t|" if each in text):
            try:
                reading = _read_rows(_rows(text, separator, name), name, public, monitor)
            except UsageError as error:
                refusal = refusal or error
                continue
            if reading and (best is None or len(reading.links) > len(best.links)):
                best = reading
        if best and not best.bad_rows:
            break
    if best is None or (refusal and not best.links):
        advice = (
            "It needs a column with the address of their page, one with our page, and one with an e-mail."
        )
        raise refusal or UsageError(f"No outside link was found in {name}.", advice)
    return best


def _possible_texts(data: bytes) -> Iterator[str]:
    """The text of a file, then its text in other code pages unless it is Unicode."""
    utf = json.detect_encoding(data)  # knows UTF-16 and UTF-32 without a byte order mark
    decoded = UnicodeDammit(data, user_encodings=[utf, "windows-1252"])
    yield decoded.unicode_markup or ""
    if not (decoded.original_encoding or "").startswith("utf"):
        yield from (data.decode(encoding, "replace") for encoding in _OTHER_CODE_PAGES)


def _rows(text: str, separator: str, name: str) -> list[_Row]:
    text = text.replace("\0", "").rstrip("\x1a")
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(_Row(line, [_clean(cell) for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        advice = "Look there for a quotation mark that is never closed."
        raise UsageError(f"{name} cannot be read from line {line} on.", advice, str(error)) from None
    return [row for row in rows if any(row.cells)]


def _clean(cell: str) -> str:
    cell = re.sub("[\u200b\u200e\u200f\ufeff]", "", cell).strip()
    if wrapped := re.fullmatch(r"""(?i)=(?:HYPERLINK\()?"([^"]*)".*|'(.*)'""", cell):
        return wrapped[1] or wrapped[2] or ""
    return "" if cell.lower() in _NOTHING else cell.removeprefix("'")


def _read_rows(rows: list[_Row], name: str, public: PublicSite, monitor: Monitor) -> Reading | None:
    start = next((at for at, row in enumerate(rows) if _is_data(row, public)), None)
    if start is None:
        return None
    header = max(reversed(rows[:start]), key=_headings_in, default=None)
    if header and not _headings_in(header) and sum(map(bool, header.cells)) < 2:
        header = None
    body = rows[rows.index(header) + 1 :] if header and _headings_in(header) > 1 else rows[start:]
    columns = _columns(header, body[:_SAMPLE_ROWS], name, public)
    if columns is None:
        return None
    reading = Reading()
    for done, row in enumerate(body):
        monitor.report("Reading the list", done, len(body))
        if header and row.cells == header.cells:
            continue
        theirs, ours, email, wants = (row.cell(column) for column in columns)
        try:
            _refuse_swallowed_rows(row)
            choice = None if columns[3] is None else _yes_or_no(wants)
            reading.links += checked_links(public, theirs, ours, email, choice)
        except MirrorError as error:
            reading.bad_rows.append(BadRow(name, row.line, error.headline))
    return reading


def _refuse_swallowed_rows(row: _Row) -> None:
    if any(re.search(r"\n.*://.*[,;\t|].*@", cell[:2000]) for cell in row.cells):
        raise UsageError("A quotation mark is never closed, so the rows after it were not read.")


def _is_data(row: _Row, public: PublicSite) -> bool:
    filled = [cell for cell in row.cells if cell]
    signs = sum(looks_like_web_address(cell) or "@" in cell or bool(public.find(cell)) for cell in filled)
    return signs > 1 or (len(filled) > 1 and any(cell.startswith(("http://", "https://")) for cell in filled))


def _heading(cell: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\s-]+", " ", unicodedata.normalize("NFKC", cell))
    return words.lower()


def _headings_in(row: _Row) -> int:
    return sum(any(words.search(_heading(cell)) for words in _HEADINGS.values()) for cell in row.cells)


def _columns(
    header: _Row | None, sample: Sequence[_Row], name: str, public: PublicSite
) -> tuple[int, int, int | None, int | None] | None:
    """Where their page, our page, the e-mail and the wish to hear of changes stand."""
    width = min(max(len(row.cells) for row in sample), 100)

    def headed(role: str, column: int) -> bool:
        return bool(header and _HEADINGS[role].search(_heading(header.cell(column))))

    def scores(role: str, fits: Callable[[str], object]) -> list[float]:
        filled = ([cell for row in sample if (cell := row.cell(column))] for column in range(width))
        shares = (sum(bool(fits(cell)) for cell in cells) / len(sample) for cells in filled)
        return [share + headed(role, column) * (1 if share else 0.001) for column, share in enumerate(shares)]

    theirs = scores("theirs", lambda cell: looks_like_web_address(cell) and not public.is_ours(cell))
    ours = scores("ours", lambda cell: public.find(cell) or public.is_ours(cell) or cell.startswith("/"))
    emails = scores("email", lambda cell: "@" in cell and "://" not in cell)
    pairs = permutations(range(width), 2)
    pair = max(pairs, key=lambda each: theirs[each[0]] + ours[each[1]], default=None)
    if pair is None or not theirs[pair[0]]:
        return None
    rest = [column for column in range(width) if column not in pair]
    with_emails = [column for column in rest if emails[column] > 0.001]
    if len(with_emails) > 1:
        with_emails = [column for column in with_emails if headed("email", column)] or with_emails
        with_emails = [column for column in with_emails if not headed("ours", column)] or with_emails
        with_emails = [column for column in with_emails if headed("theirs", column)] or with_emails
    if len(with_emails) > 1:
        numbers = " and ".join(str(column + 1) for column in with_emails)
        advice = "Head the one to write to “Their e-mail”, or remove the other."
        raise UsageError(f"Columns {numbers} of {name} hold e-mail addresses.", advice)
    email = next(iter(with_emails or [column for column in rest if headed("email", column)]), None)
    rest = [column for column in rest if column != email]
    # Under a heading that means something else, "yes" is no request to be written to.
    wishes = [
        column for column in rest if (headed("wants", column) if header else _is_yes_no(sample, column))
    ]
    return pair[0], pair[1], email, next(iter(wishes), None)


def _is_yes_no(sample: Sequence[_Row], column: int) -> bool:
    words = {row.cell(column).lower() for row in sample} - {""}
    return bool(words - {"1"}) and words <= _YES | _NO


def _yes_or_no(cell: str) -> bool:
    if cell and cell.lower() not in _YES | _NO:
        raise UsageError(f"“{cell}” is neither yes nor no.")
    return cell.lower() in _YES


def is_shadow_record(data: bytes) -> bool:
    return bool(_FIELD.match(next(_possible_texts(data[:4096]))))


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
            _read_record(data, path, _page_for([path], public) or path, public, reading)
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
    _read_record(data, file.name, public.require(page), public, reading)
    return reading


def _page_for(paths: list[str], public: PublicSite) -> str | None:
    found = (public.find(each) for path in paths for each in (path, path.removesuffix(".txt")))
    return next(filter(None, found), None)


def _read_record(data: bytes, name: str, page: str, public: PublicSite, reading: Reading) -> None:
    for line, their_page, emails in _outside_links(next(_possible_texts(data)), name, reading):
        try:
            reading.links += checked_links(public, their_page, page, "; ".join(emails), None)
        except MirrorError as error:
            reading.bad_rows.append(BadRow(name, line, error.headline))


def _outside_links(text: str, name: str, reading: Reading) -> list[tuple[int, str, list[str]]]:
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
    return found
