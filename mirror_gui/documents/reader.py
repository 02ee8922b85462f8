"""Reads documents in a process of their own, which is ended if one takes too long or too much memory."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from mirror_gui.documents.text import FORMATS, DocumentText, Sheets, Unread
from mirror_gui.links.media import extension_of
from mirror_gui.progress import Monitor
from mirror_gui.workers import end_with_parent

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

MOST_SECONDS = 30.0
MOST_MEMORY_BYTES = 500 * 2**20
_LOOK_EVERY_SECONDS = 0.02


def has_text(path: str) -> bool:
    """Whether the text of this kind of file can be read."""
    return extension_of(path) in FORMATS


class DocumentReader:
    """Starts its process for the first document, and again after one that it had to end."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._worker: tuple[BaseProcess, Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def read(self, file: Path, name: str) -> DocumentText:
        """The text of `file`, in the format that `name` ends in."""
        if not has_text(name):
            return DocumentText(unread=Unread.FORMAT)
        text: DocumentText | Unread = self._ask("text", str(file), FORMATS[extension_of(name)])
        return DocumentText(unread=text) if isinstance(text, Unread) else text

    def cells(self, file: Path) -> Sheets | Unread:
        """The cells of a workbook's visible sheets, as text."""
        sheets: Sheets | Unread = self._ask("cells", str(file))
        return sheets

    def _ask(self, *question: str) -> Any:
        """The process's answer, or the Unread that says why it gave none."""
        process, pipe = self._worker = self._worker or _start()
        try:
            pipe.send(question)
            if not (unread := self._wait(process, pipe)):
                return pipe.recv()
        except (EOFError, OSError):  # it crashed
            unread = Unread.DAMAGED
        self._end()
        return unread

    def _wait(self, process: "BaseProcess", pipe: "Connection") -> Unread | None:
        """Waits for the answer. It watches the memory from outside, since only Linux can set a limit."""
        import psutil

        until = time.monotonic() + MOST_SECONDS
        while not pipe.poll(_LOOK_EVERY_SECONDS):
            self._monitor.check()
            if time.monotonic() > until:
                return Unread.TOO_SLOW
            with suppress(psutil.Error):
                if psutil.Process(process.pid).memory_info().rss > MOST_MEMORY_BYTES:
                    return Unread.TOO_LARGE
        return None

    def _end(self) -> None:
        if self._worker:
            (process, pipe), self._worker = self._worker, None
            process.kill()
            process.join()
            pipe.close()


def _start() -> tuple["BaseProcess", "Connection"]:
    from multiprocessing import get_context

    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    return process, ours


def _serve(pipe: "Connection") -> None:
    from mirror_gui.documents.formats import cells_of, text_of

    end_with_parent()
    with suppress(EOFError, BrokenPipeError):
        while True:
            wanted, *arguments = pipe.recv()
            pipe.send(cells_of(*arguments) if wanted == "cells" else text_of(*arguments))
