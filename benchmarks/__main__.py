import argparse
import os
import platform
import shutil
import tempfile
from pathlib import Path

from benchmarks import wordpress
from benchmarks.changes import changes
from benchmarks.copies import copies
from benchmarks.folders import folder
from benchmarks.logs import log
from benchmarks.measure import Table
from benchmarks.syncing import jdk, postgres, scale
from benchmarks.window import window

PARTS = {
    part.__name__: part for part in (postgres, jdk, folder, log, window, changes, scale, wordpress.wordpress)
}
PROGRAMS = {
    "postgres": ["nginx", "wget2"],
    "jdk": ["nginx", "wget2"],
    "folder": ["lychee"],
    "log": [],
    "wordpress": wordpress.PROGRAMS,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py bench", description="Prints a table of medians.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--site", action="append", default=[], metavar="ADDRESS", help="copy a served site")
    arguments = parser.parse_args()
    names = arguments.parts or ([] if arguments.site else list(PARTS))
    if unknown := set(names) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    path = os.environ["PATH"] + os.pathsep + "/usr/sbin"
    needed = {program for name in names for program in PROGRAMS.get(name, ["nginx"])}
    if absent := sorted(program for program in needed if not shutil.which(program, path=path)):
        parser.error(f"install {' and '.join(absent)} first, as docs/performance.md says")
    table = Table()
    # Nothing is deleted until the end: after a mass deletion, ext4 is slow to make files for minutes.
    with tempfile.TemporaryDirectory() as work:
        for name in names:
            Path(work, name).mkdir()
            PARTS[name](table, Path(work, name), arguments.rounds)
        copies(table, Path(work), arguments.rounds, arguments.site)
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}",
        *table.lines,
        sep="\n",
    )


if __name__ == "__main__":
    main()
