"""Writes exported files, and harms no file that the app did not write."""

import csv
import hashlib
import io
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from mirror_gui.disk import digest_of, disk_error, replacing
from mirror_gui.errors import MirrorError, Remedy, UsageError
from mirror_gui.progress import Monitor
from mirror_gui.store.database import open_database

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


# Kept with the site's data, so that nothing but the export itself lands in a web root.
MIGRATIONS = (
    "CREATE TABLE written (export TEXT, file BLOB, digest TEXT, PRIMARY KEY (file, digest, export));",
)


class ExportWriter:
    """Writes exports, and records their hashes so that it knows its own files later.

    `overwrite` is the user's word that files of other origin may be replaced.
    `recognises` knows a file of ours by its content, where the record does not.
    """

    def __init__(
        self,
        site_folder: Path,
        monitor: Monitor,
        overwrite: bool = False,
        recognises: Callable[[Path], bool] = lambda _: False,
    ) -> None:
        self._recognises = recognises
        self._record = site_folder / "exports.db"
        self._monitor = monitor
        self._overwrite = overwrite

    def write_file(self, file: Path, data: bytes) -> None:
        self.write(file.name, file.parent, {file.name: data})

    def write(self, kind: str, folder: Path, files: Mapping[str, bytes]) -> None:
        """Writes the files, and removes what the last export of this kind put in `folder` and this lacks."""
        folder = folder.resolve()
        export = f"{kind} {folder}"
        wanted = {folder / path: (data, hashlib.sha256(data).hexdigest()) for path, data in files.items()}
        rows = [(export, os.fsencode(file), digest) for file, (_, digest) in wanted.items()]
        try:
            with closing(open_database(self._record, MIGRATIONS)) as database:
                earlier = database.execute("SELECT file, digest FROM written WHERE export = ?", (export,))
                known = [(Path(os.fsdecode(name)), digest) for name, digest in earlier]
                stale = [(file, digest) for file, digest in known if file not in wanted]
                same = self._check(database, folder, wanted)
                with database:  # first, so that an export that is cut short still knows its own files
                    database.executemany("INSERT OR IGNORE INTO written VALUES (?, ?, ?)", rows)
                for file, digest in stale:
                    if file.is_file() and digest_of(file) == digest:
                        file.unlink()
                for done, (file, (data, _)) in enumerate(wanted.items()):
                    self._monitor.report("Writing files", done, len(wanted))
                    # Where letter case is ignored, a stale name may have been this very file.
                    if file not in same or not file.exists():
                        _replace(file, data)
                with database:
                    database.execute("DELETE FROM written WHERE export = ?", (export,))
                    database.executemany("INSERT INTO written VALUES (?, ?, ?)", rows)
        except OSError as error:
            raise disk_error(error, folder) from error

    def _check(
        self, database: sqlite3.Connection, folder: Path, wanted: Mapping[Path, tuple[bytes, str]]
    ) -> set[Path]:
        """Refuses to replace what is not ours, and returns the files that are right already."""
        same, foreign = set(), []
        for file, (_, digest) in wanted.items():
            self._monitor.check()
            if file.is_dir():
                raise UsageError(
                    f"{file} is a folder, where a file is to be written.", "Choose another name."
                )
            present = digest_of(file) if file.exists() else None
            query = "SELECT 1 FROM written WHERE file = ? AND digest = ?"
            if present == digest:
                same.add(file)
            elif present and not database.execute(query, (os.fsencode(file), present)).fetchone():
                foreign.append(file)
        foreign = [file for file in foreign if not self._recognises(file)]
        if foreign and not self._overwrite:
            others = f", and {len(foreign) - 1:,} more in {folder}," if foreign[1:] else ""
            raise MirrorError(
                f"{foreign[0]}{others} would be replaced, and Site Mirror did not write what is there.",
                "Nothing was written. Choose another place, or allow it to be replaced.",
                "\n".join(map(str, foreign[:100])),
                Remedy.OVERWRITE,
            )
        return same


def _replace(file: Path, data: bytes) -> None:
    """Replaces a file without a flush, since an export can be made again and may have thousands."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as temporary:
        temporary.write_bytes(data)
