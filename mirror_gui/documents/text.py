"""A document's text, or the reason why there is none."""

from enum import StrEnum
from typing import NamedTuple

FORMATS = {
    "pdf": "pdf",
    **dict.fromkeys(("docx", "docm", "dotx", "dotm"), "word"),
    **dict.fromkeys(("xlsx", "xlsm", "xlsb", "xls", "ods"), "sheets"),
    **dict.fromkeys(("pptx", "pptm"), "slides"),
    **dict.fromkeys(("txt", "csv", "tsv"), "plain"),
}


Sheets = dict[str, list[tuple[int, list[str]]]]  # by name: each row that is not empty, with its number


class Unread(StrEnum):
    """Why all or part of a document has no text, in words for the user."""

    FORMAT = "The text of this kind of file cannot be read."
    ENCRYPTED = "It is protected by a password."
    NO_TEXT = "It has no text, and may be a scan."
    DAMAGED = "It is damaged, so its text cannot be read."
    TOO_LARGE = "It is too large to be read whole."
    TOO_SLOW = "Reading it took too long."


class Part(NamedTuple):
    """A page, a sheet or a slide; or all of a document that has none of these."""

    place: str  # such as "page 2"
    text: str
    anchor: str = ""  # what leads a browser there


class DocumentText(NamedTuple):
    parts: tuple[Part, ...] = ()
    unread: Unread | None = None
    flows: bool = False  # its lines end where the paper does
