"""Small JSON files in the data folder."""

import json
from pathlib import Path
from typing import Any

from filelock import FileLock

from mirror_gui.store.disk import disk_error, write_atomically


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

    def set(self, name: str, value: object) -> None:
        """None removes the value."""
        with FileLock(self.file.with_suffix(".lock")):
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
