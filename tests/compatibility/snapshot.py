"""A folder as one JSON file that holds no path of the computer that made it. Databases are kept as SQL."""

import json
import os
import re
import sqlite3
from contextlib import closing

ROOT = "{ROOT}"
MODIFIED_AT = 1_750_000_000  # a saved plan knows the files that it moves by their time
_BLOB_PATH = re.compile(rf"CAST\('{re.escape(ROOT)}/([^']*)' AS BLOB\)")


def pack(root, snapshot):
    files = {}
    for file in sorted(root.rglob("*")):
        if file.is_file() and file.suffix not in (".lock", ".log") and file.name != "lock":
            text = _dump(file, root) if file.suffix == ".db" else file.read_bytes().decode("latin-1")
            text = text.replace(str(root), ROOT)
            files[file.relative_to(root).as_posix()] = text.splitlines() if file.suffix == ".db" else text
    snapshot.write_text(json.dumps(files, indent=1) + "\n")


def unpack(snapshot, root):
    for name, stored in json.loads(snapshot.read_bytes()).items():
        file = root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".db":
            script = _BLOB_PATH.sub(lambda path: f"X'{os.fsencode(root / path[1]).hex()}'", "\n".join(stored))
            with closing(sqlite3.connect(file)) as database:
                database.executescript(script.replace(ROOT, root.as_posix()))
        else:
            file.write_bytes(stored.encode("latin-1").replace(ROOT.encode(), root.as_posix().encode()))
            os.utime(file, (MODIFIED_AT, MODIFIED_AT))


def _dump(file, root):
    def readable(blob):
        return f"CAST('{os.fsdecode(bytes.fromhex(blob[1]))}' AS BLOB)"

    with closing(sqlite3.connect(file)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        script = "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};"])
    return re.sub(f"X'({os.fsencode(root).hex().upper()}[0-9A-F]*)'", readable, script)
