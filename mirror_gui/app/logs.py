"""The log, and the details that a user can pass on to whoever helps them."""

import logging
import platform
import re
import sys
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from mirror_gui import __version__
from mirror_gui.errors import MirrorError
from mirror_gui.redaction import redacted

LOG_BYTES = 1_000_000
_LINES_FOR_SUPPORT = 80
# Secrets are never logged on purpose; this catches those that an address carries.
_QUERY_VALUE = re.compile(r"(?<=[?&])([^\s=&?]+)=[^\s&\"']+")


def without_secrets(text: str) -> str:
    return _QUERY_VALUE.sub(r"\1=…", redacted(text))


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


class _LogFile(RotatingFileHandler):
    """A log file that gives up quietly on a full or read-only disk. The job that meets that disk says so."""

    def handleError(self, record: logging.LogRecord) -> None:
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)

    def close(self) -> None:
        with suppress(OSError):
            super().close()


def start_logging(home: Path, program: str) -> None:
    """Sends the log to a rotating file in the data folder.

    Each program has its own file, since Windows cannot rotate one that another process has open.
    """
    with suppress(OSError):
        (home / "logs").mkdir(exist_ok=True)
    handler = _LogFile(home / "logs" / f"{program}.log", "a", LOG_BYTES, 3, "utf-8", delay=True)
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger = logging.getLogger("mirror_gui")
    for old in logger.handlers[:]:
        logger.removeHandler(old)
        old.close()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)


def unexpected(bug: Exception) -> MirrorError:
    """Logs a bug, and gives the error to show for it."""
    logging.getLogger(__name__).error("Unexpected error", exc_info=bug)
    advice = "This is a fault in Site Mirror. The log in its data folder has the details."
    where = traceback.extract_tb(bug.__traceback__)[-1]
    detail = f"{type(bug).__name__} in {Path(where.filename).name}, line {where.lineno}"
    return MirrorError("Something went wrong.", advice, detail)


def support_details(home: Path, about: str = "") -> str:
    parts = [f"Site Mirror {__version__}, Python {platform.python_version()}, {platform.platform()}", about]
    for file in sorted((home / "logs").glob("*.log")):
        lines = file.read_text("utf-8", "replace").splitlines()[-_LINES_FOR_SUPPORT:]
        parts.append("\n".join([f"--- {file.name}", *lines]))
    return without_secrets("\n\n".join(filter(None, parts)))
