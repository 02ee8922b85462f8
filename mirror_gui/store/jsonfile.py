"""Small JSON files in the data folder."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from mirror_gui.disk import disk_error, write_atomically


@contextmanager
def changing(lock_file: Path) -> Iterator[None]:
    """Keeps other processes out while a file is read and written back, and explains a failing disk."""
    try:
        with FileLock(lock_file):
            yield
    except OSError as error:
        raise disk_error(error, lock_file.parent) from error


def what_is_wrong(error: Exception) -> str:
    """Why a JSON file could not be loaded, as the end of a sentence."""
    if isinstance(error, OSError):
        return f"it cannot be read ({error.strerror})"
    if field := re.search(r"`\$\.(.+)`$", str(error)):
        return f"“{field[1]}” has a wrong value"
    return "part of it is missing or garbled"


def write_json(file: Path, value: object, mode: int = 0o666) -> None:
    try:
        write_atomically(file, json.dumps(value, indent=1).encode(), mode)
    except OSError as error:
        raise disk_error(error, file.parent) from error


class JsonFile:
    """Named values that several processes may change. A damaged file is set aside and counts as empty."""

    def __init__(self, file: Path, mode: int = 0o666) -> None:
        self.file = file
        self._mode = mode

    def get(self, name: str, default: Any = None) -> Any:
        return (self._read() or {}).get(name, default)

    def names(self) -> list[str]:
        return list(self._read() or {})

    def set(self, name: str, value: object) -> None:
        """Stores a value. None removes it."""
        with changing(self.file.with_suffix(".lock")):
            values = self._read()
            if values is None:
                self.file.replace(self.file.with_suffix(".damaged"))
            changed = {
                key: each for key, each in ((values or {}) | {name: value}).items() if each is not None
            }
            if changed != values:
                write_json(self.file, changed, self._mode)

    def _read(self) -> dict[str, Any] | None:
        try:
            values = json.loads(self.file.read_bytes())
        except FileNotFoundError:
            return {}
        except ValueError:
            return None
        return values if isinstance(values, dict) else None
