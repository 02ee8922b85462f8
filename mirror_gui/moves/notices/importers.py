"""Reads the register from CSV as spreadsheets save it, from workbooks, and from shadow records."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from mirror_gui.documents.reader import DocumentReader
from mirror_gui.documents.text import Unread
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.index.addresses import PublicSite
from mirror_gui.moves.notices.columns import NO, YES, ColumnFinder, Columns, Row, column_name, headings_in
from mirror_gui.moves.notices.register import NewLink, checked_links, looks_like_web_address
from mirror_gui.progress import Monitor
from mirror_gui.words import counted, named

_NOTHING = {"", "-", "–", "—", "n/a", "na", "#n/a", "none", "null", "unknown"}
_NEEDED = "It needs a column with the address of their page, one with our page, and one with an e-mail."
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
    notes: list[str] = field(default_factory=list)  # whole sentences on what was not used


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(file: Path, public: PublicSite, monitor: Monitor) -> Reading:
    """Reads each visible sheet that holds a list."""
    with DocumentReader(monitor) as reader:
        sheets = reader.cells(file)
    if isinstance(sheets, Unread):
        advice = "In the spreadsheet program choose Save As, then CSV, and import that file."
        raise UsageError(f"{file.name} could not be read as a workbook. {sheets}", advice)
    whole, unused = Reading(), []
    for title, cells in sheets.items():
        rows = [Row(line, [*map(_clean, row)]) for line, row in cells]
        name = f"{file.name}, sheet “{title}”" if len(sheets) > 1 else file.name
        if reading := _read_rows([row for row in rows if any(row.cells)], name, public, monitor):
            whole.links += reading.links
            whole.bad_rows += reading.bad_rows
            whole.notes += reading.notes
        elif rows:
            unused.append(f"“{title}”")
    if not (whole.links or whole.bad_rows):
        raise UsageError(f"No outside link was found in {file.name}.", _NEEDED)
    if unused:
        whole.notes.append(f"No list of links was found on the sheet {named(unused)}.")
    return whole


def read_csv(data: bytes, name: str, public: PublicSite, monitor: Monitor) -> Reading:
    """Reads a list with the separator and code page under which most rows name files of the site."""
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
        raise refusal or UsageError(f"No outside link was found in {name}.", _NEEDED)
    return best


def _possible_texts(data: bytes) -> Iterator[str]:
    """The text of a file, then its text in other code pages unless it is Unicode."""
    utf = json.detect_encoding(data)  # knows UTF-16 and UTF-32 without a byte order mark
    decoded = UnicodeDammit(data, user_encodings=[utf, "windows-1252"])
    yield decoded.unicode_markup or ""
    if not (decoded.original_encoding or "").startswith("utf"):
        yield from (data.decode(encoding, "replace") for encoding in _OTHER_CODE_PAGES)


def _rows(text: str, separator: str, name: str) -> list[Row]:
    text = text.replace("\0", "").rstrip("\x1a")
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, [_clean(cell) for cell in cells]))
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


def _read_rows(rows: list[Row], name: str, public: PublicSite, monitor: Monitor) -> Reading | None:
    start = next((at for at, row in enumerate(rows) if _is_data(row, public)), None)
    if start is None:
        return None
    header = max(reversed(rows[:start]), key=headings_in, default=None)
    if header and not headings_in(header) and sum(map(bool, header.cells)) < 2:
        header = None
    body = rows[rows.index(header) + 1 :] if header and headings_in(header) > 1 else rows[start:]
    columns = ColumnFinder(header, body[:_SAMPLE_ROWS], name, public).find()
    if columns is None:
        return None
    reading, declined = Reading(), 0
    for done, row in enumerate(body):
        monitor.report("Reading the list", done, len(body))
        if header and row.cells == header.cells:
            continue
        try:
            _refuse_swallowed_rows(row)
            wants, no_changes, no_mail = (_yes_or_no(row, header, column) for column in columns[3:])
            email = "" if no_mail else row.cell(columns.email)
            choice = False if no_changes or no_mail else wants
            reading.links += checked_links(
                public, row.cell(columns.theirs), row.cell(columns.ours), email, choice
            )
            declined += bool(no_mail)
        except MirrorError as error:
            reading.bad_rows.append(BadRow(name, row.line, error.headline))
    if declined and columns.no_mail is not None:
        column = column_name(header, columns.no_mail)
        reading.notes.append(
            f"No e-mail address was taken from {counted(declined, 'row')}, as column {column} asks."
        )
    if unused := [column_name(header, column) for column in _unused(body, columns)]:
        reading.notes.append(f"Not used in {name}: column {named(unused, 20)}.")
    return reading


def _unused(rows: list[Row], columns: Columns) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row.cells) if cell} - set(columns))


def _yes_or_no(row: Row, header: Row | None, column: int | None) -> bool | None:
    if column is None:
        return None
    if (cell := row.cell(column)) and cell.lower() not in YES | NO:
        raise UsageError(f"“{cell}” in column {column_name(header, column)} is neither yes nor no.")
    return cell.lower() in YES


def _refuse_swallowed_rows(row: Row) -> None:
    if any(re.search(r"\n.*://.*[,;\t|].*@", cell[:2000]) for cell in row.cells):
        raise UsageError("A quotation mark is never closed, so the rows after it were not read.")


def _is_data(row: Row, public: PublicSite) -> bool:
    filled = [cell for cell in row.cells if cell]
    signs = sum(looks_like_web_address(cell) or "@" in cell or bool(public.find(cell)) for cell in filled)
    return signs > 1 or (len(filled) > 1 and any(cell.startswith(("http://", "https://")) for cell in filled))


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
