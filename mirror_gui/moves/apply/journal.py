"""Operations on a site folder, done so that they can be taken back from any point."""

import errno
import hashlib
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from mirror_gui.disk import digest_of, discard, when_unlocked
from mirror_gui.errors import MirrorError
from mirror_gui.moves.apply import writing
from mirror_gui.moves.history import PlanHistory
from mirror_gui.moves.plan.publish.shortcuts import as_digest, text_in
from mirror_gui.progress import Monitor
from mirror_gui.words import named


class Kind(StrEnum):
    WRITE = "write"  # `before` and `after` are digests, also of symbolic links; "" where there is no file
    RENAME = "rename"  # `after` is the new path
    POINT = "point"  # a symbolic link; `before` and `after` are its texts
    MAKE_FOLDER = "make-folder"
    REMOVE_FOLDER = "remove-folder"


class Operation(NamedTuple):
    """One change to the disk. It is stored as a JSON list in this order."""

    kind: Kind
    path: str
    before: str = ""
    after: str = ""
    metadata: writing.Metadata | None = None  # of what was there, for when it comes back; or of a new file
    undoes: bool = False  # so the file gets its earlier date again
    other_names: Sequence[str] = ()  # hard links, joined again whenever they hold the same

    def inverse(self) -> "Operation":
        match self.kind:
            case Kind.WRITE | Kind.POINT:
                return self._replace(before=self.after, after=self.before, undoes=not self.undoes)
            case Kind.RENAME:
                return self._replace(path=self.after, after=self.path)
            case Kind.MAKE_FOLDER:
                return self._replace(kind=Kind.REMOVE_FOLDER)
            case Kind.REMOVE_FOLDER:
                return self._replace(kind=Kind.MAKE_FOLDER)


def operations_from_json(rows: Iterable[list[Any]]) -> list[Operation]:
    return [Operation(Kind(kind), *rest) for kind, *rest in rows]


def inverse_of(operations: Sequence[Operation]) -> list[Operation]:
    return [operation.inverse() for operation in reversed(operations)]


def changed_since(paths: Sequence[str]) -> MirrorError:
    headline = f"This has changed since the plan was made: {named(paths)}."
    return MirrorError(headline, "Nothing was changed. Make the plan again.")


def digest_at(file: Path) -> str:
    try:
        return as_digest(os.readlink(file)) if file.is_symlink() else digest_of(file)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError:
        if file.is_dir():
            return "a folder"
        raise


class UndoStore:
    """The contents that one plan needs, each under its digest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        with (self.folder / digest).open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        return digest

    def add_file(self, file: Path) -> str:
        if file.is_symlink():
            return digest_at(file)  # which holds its text
        arriving = self.folder / "arriving"
        writing.copy_durably(file, arriving)
        digest = digest_of(arriving)
        when_unlocked(lambda: os.replace(arriving, self.folder / digest))
        return digest

    def hold(self, file: Path, digest: str, path: str) -> None:
        """Keeps another name of a hard-linked file, by which Undo joins it to its backups again."""
        with suppress(OSError):  # on another disk
            os.link(file, self.held(digest, path))

    def held(self, digest: str, path: str) -> Path:
        return self.folder / f"{digest}.{hashlib.sha256(path.encode()).hexdigest()[:16]}"

    def checked(self, digest: str, path: str) -> Path:
        if digest_at(self.folder / digest) != digest:
            headline = f"The kept copy of {path} is missing or damaged."
            raise MirrorError(headline, f"Restore {self.folder} from a backup, then try again.")
        return self.folder / digest

    def retain(self, digests: Iterable[str]) -> None:
        kept = set(digests)
        for file in list(self.folder.iterdir()):
            if file.stem not in kept:
                discard(file)


class Journal:
    def __init__(self, root: Path, undo_store: UndoStore, history: PlanHistory, plan_id: str) -> None:
        self._root = root
        self._undo_store = undo_store
        self._history = history
        self._plan_id = plan_id

    def run(self, operations: Sequence[Operation], monitor: Monitor, step: str) -> None:
        for batch in _batches(operations):
            self._history.set_reached(self._plan_id, batch.stop)
            for number in batch:
                monitor.report(step, number, len(operations))
                operation = operations[number]
                if (
                    operation.kind is Kind.WRITE
                    and digest_at(self._root / operation.path) != operation.before
                ):
                    raise changed_since([operation.path])
                self._do(operation)
            self._flush(operations[batch.start : batch.stop])

    def roll_back(self, operations: Sequence[Operation]) -> list[str]:
        """Takes back what has begun, and may be interrupted. Returns the files that were edited since."""
        left_alone = []
        for batch in reversed(_batches(operations[: self._history.reached(self._plan_id)])):
            for number in reversed(batch):
                if not self._take_back(operations[number]):
                    left_alone.append(operations[number].path)
            self._flush(operations[batch.start : batch.stop])
            self._history.set_reached(self._plan_id, batch.start)
        return left_alone

    def _take_back(self, operation: Operation) -> bool:
        place = self._root / operation.path
        if operation.kind is Kind.WRITE:
            writing.remove(self._temporary(place))
            now = digest_at(place)
            if now == operation.before:
                return True
            versions = [
                self._undo_store.folder / digest
                for digest in (operation.before, operation.after)
                if digest and not text_in(digest)
            ]
            if now != operation.after and not (
                len(versions) == 2 and place.is_file() and writing.is_torn(place, *versions)
            ):
                return False
        elif operation.kind is Kind.POINT:
            writing.remove(self._temporary(place))
            if (text := os.readlink(place) if place.is_symlink() else "") != operation.after:
                return text == operation.before
        elif operation.kind is Kind.RENAME:
            if not os.path.lexists(self._root / operation.after):
                return True
            if os.path.lexists(place):
                return False
        self._do(operation.inverse())
        return True

    def _do(self, operation: Operation) -> None:
        place = self._root / operation.path
        match operation.kind:
            case Kind.WRITE if not operation.after:
                when_unlocked(place.unlink)
            case Kind.WRITE:
                self._write(operation)
            case Kind.POINT:
                if os.readlink(place) != operation.before:
                    raise changed_since([operation.path])
                writing.point(place, operation.after, self._temporary(place))
            case Kind.RENAME:
                target = self._root / operation.after
                if os.path.lexists(target):
                    raise changed_since([operation.after])
                # A folder that a move left empty may be gone by the time of Undo.
                writing.make_folder(target.parent)
                when_unlocked(lambda: os.rename(place, target))
            case Kind.MAKE_FOLDER:
                writing.make_folder(place)
                if operation.metadata:
                    writing.set_metadata(place, operation.metadata)
            case Kind.REMOVE_FOLDER:
                when_unlocked(lambda: _remove_if_empty(place))

    def _write(self, operation: Operation) -> None:
        place, metadata = self._root / operation.path, operation.metadata or {}
        if text := text_in(operation.after):
            writing.make_folder(place.parent)
            writing.make_shortcut(place, text, self._temporary(place), metadata.get("link", metadata))
            return
        content, temporary = self._undo_store.checked(operation.after, operation.path), self._temporary(place)
        writing.make_folder(place.parent)
        others = [self._root / name for name in operation.other_names]
        others += [self._undo_store.held(operation.after, operation.path)] * operation.undoes
        if any(
            digest_at(each) == operation.after and writing.link(place, each, temporary) for each in others
        ):
            return
        if not operation.before or text_in(operation.before):
            writing.create(place, content, temporary, metadata)
            return
        writing.overwrite(place, content, temporary)
        if operation.undoes and metadata:
            with suppress(OSError):  # only its owner may
                os.utime(place, ns=(metadata["edited"], metadata["edited"]))

    def _temporary(self, file: Path) -> Path:
        """The name to write under. It is the same on every attempt, so a crash's leftover is found."""
        return file.with_name(f".~{self._plan_id}.tmp")

    def _flush(self, operations: Sequence[Operation]) -> None:
        paths = [each.path for each in operations]
        paths += [each.after for each in operations if each.kind is Kind.RENAME]
        for folder in {(self._root / path).parent for path in paths}:
            writing.flush_folder(folder)


def _batches(operations: Sequence[Operation]) -> list[range]:
    """Groups operations by journal entry. Only writes share one, since a digest tells if each was done."""
    batches: list[range] = []
    for is_write, group in groupby(range(len(operations)), lambda n: operations[n].kind is Kind.WRITE):
        numbers = list(group)
        batches += [range(numbers[0], numbers[-1] + 1)] if is_write else [range(n, n + 1) for n in numbers]
    return batches


def _remove_if_empty(folder: Path) -> None:
    try:
        folder.rmdir()
    except OSError as error:
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOENT, errno.ENOTDIR):
            raise
