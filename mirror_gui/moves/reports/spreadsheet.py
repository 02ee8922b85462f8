"""CSV whose cells stay text when a spreadsheet opens it."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> bytes:
    text = io.StringIO()
    # Quoted throughout, so that a semicolon stays in its cell where that is the usual separator.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")  # Excel knows UTF-8 only by its mark


def _as_text(cell: str | int) -> str | int:
    if isinstance(cell, int):
        return cell
    start = cell.lstrip()
    is_number_or_date = start[:1].isdigit() and not any(character.isalpha() for character in start)
    return f"'{cell}" if is_number_or_date or start.startswith(_FORMULA_STARTS) else cell
