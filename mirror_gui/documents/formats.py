"""Takes the text out of each format. These libraries can hang or abort, so only `reader` calls this."""

import datetime
from collections.abc import Iterator
from contextlib import closing
from typing import IO, Any

from mirror_gui.documents.text import DocumentText, Part, Sheets, Unread

MOST_CHARACTERS = 2_000_000
MOST_CELLS = 2_000_000

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # what Office wraps an encrypted file in
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_WORD_PARTS = {
    "main": "",
    "header": "header",
    "footer": "footer",
    "footnotes": "footnotes",
    "endnotes": "endnotes",
}


class _Encrypted(Exception):
    pass


def text_of(file: str, format_name: str) -> DocumentText:
    read = {"pdf": _pages, "word": _word_parts, "sheets": _sheets, "slides": _slides, "plain": _plain}
    parts, room = [], MOST_CHARACTERS
    try:
        with open(file, "rb") as stream:
            if stream.read(4) == _COMPOUND_FILE and _ENCRYPTED_STREAM in stream.read():
                raise _Encrypted
            stream.seek(0)
            for part in read[format_name](stream):
                lines = (" ".join(line.split()) for line in part.text[:room].splitlines())
                if text := "\n".join(filter(None, lines)):
                    parts.append(part._replace(text=text))
                if (room := room - len(part.text)) < 0:
                    break
    except _Encrypted:
        return DocumentText(unread=Unread.ENCRYPTED)
    except MemoryError:
        return DocumentText(unread=Unread.TOO_LARGE)
    except Exception:  # each library has its own, and lets those of zipfile and lxml through
        return DocumentText(unread=Unread.DAMAGED)
    unread = Unread.TOO_LARGE if room < 0 else None if parts else Unread.NO_TEXT
    return DocumentText(tuple(parts), unread, flows=format_name == "pdf")


def cells_of(file: str) -> Sheets | Unread:
    sheets: Sheets = {}
    room = MOST_CELLS
    try:
        with open(file, "rb") as stream:
            for name, sheet in _visible_sheets(stream):
                top, left = sheet.start or (0, 0)
                if (room := room - sheet.height * (left + sheet.width)) < 0:
                    return Unread.TOO_LARGE
                rows = ([""] * left + [*map(_cell, row)] for row in sheet.to_python())
                sheets[name] = [(number, row) for number, row in enumerate(rows, top + 1) if any(row)]
    except _Encrypted:
        return Unread.ENCRYPTED
    except MemoryError:
        return Unread.TOO_LARGE
    except Exception:
        return Unread.DAMAGED
    return sheets


def _pages(stream: IO[bytes]) -> Iterator[Part]:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(stream)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise _Encrypted from error
        raise
    with closing(document):
        for number, page in enumerate(document, 1):
            with closing(page), closing(page.get_textpage()) as text:
                # PDFium gives a hyphen at the end of a line as a control character.
                yield Part(f"page {number}", text.get_text_bounded().replace("\x02", ""), f"page={number}")


def _word_parts(stream: IO[bytes]) -> Iterator[Part]:
    """Goes through the XML, since `paragraphs` leaves out tables, text boxes and tracked insertions."""
    from docx.oxml.parser import parse_xml
    from docx.package import Package

    parts = sorted(Package.open(stream).iter_parts(), key=lambda part: part.partname)
    for kind, place in _WORD_PARTS.items():
        for part in parts:
            if part.content_type.endswith(f".{kind}+xml"):
                yield Part(place, _lines_of(parse_xml(part.blob), _WORD))


def _slides(stream: IO[bytes]) -> Iterator[Part]:
    from pptx import Presentation

    for number, slide in enumerate(Presentation(stream).slides, 1):
        yield Part(f"slide {number}", _lines_of(slide.element, _DRAWING))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            yield Part(f"notes of slide {number}", notes.text)


def _lines_of(element: Any, namespace: str) -> str:
    """One line for each paragraph, and for each row of a table."""
    if element.tag == f"{namespace}t":
        return str(element.text or "")
    if element.tag in (_FALLBACK, f"{namespace}moveFrom"):  # both repeat what stands elsewhere
        return ""
    inner = "".join(_lines_of(child, namespace) for child in element)
    name = str(element.tag).removeprefix(namespace)
    if name == "tc":
        return " ".join(inner.split()) + " "
    return inner + {"p": "\n", "tr": "\n", "br": "\n", "tab": " ", "noBreakHyphen": "-"}.get(name, "")


def _sheets(stream: IO[bytes]) -> Iterator[Part]:
    for name, sheet in _visible_sheets(stream):
        yield Part(f"sheet {name}", "\n".join(" ".join(map(_cell, row)) for row in sheet.to_python()))


def _visible_sheets(stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(stream)
    except PasswordError as error:
        raise _Encrypted from error
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            yield sheet.name, book.get_sheet_by_name(sheet.name)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as Excel shows
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    return " ".join(str(value).split())


def _plain(stream: IO[bytes]) -> Iterator[Part]:
    from bs4.dammit import UnicodeDammit

    yield Part(
        "", UnicodeDammit(stream.read(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    )
