"""Timing a whole process, with the memory of all its processes together, and the table of results."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

MIRROR_CLI = Path(sys.executable).with_name("mirror-cli")
SAMPLE_SECONDS = 0.25
_PAGE_MB = os.sysconf("SC_PAGE_SIZE") / 2**20


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def timed(words: Sequence[object], home: Path | None = None, statuses: Sequence[int] = (0,)) -> Run:
    environment = os.environ | ({"MIRROR_GUI_HOME": str(home)} if home else {})
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed app is compiled
    os.sync()  # so that no run pays for the writes of the one before
    ended, peaks = threading.Event(), [0.0]
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in words], env=environment, stdout=output, stderr=output
        )

        def sample() -> None:
            while not ended.wait(SAMPLE_SECONDS):
                peaks.append(_resident_megabytes(process.pid))

        threading.Thread(target=sample, daemon=True).start()
        status = process.wait()
        seconds = time.perf_counter() - started
        ended.set()
        output.seek(0)
        text = output.read()
    require(status in statuses, f"{words} ended with {status}: {text[-2000:]}")
    return Run(seconds, max(peaks), text)


def mirror_cli(home: Path, *words: object) -> Run:
    return timed([MIRROR_CLI, *words, "--json"], home)


def require(condition: object, otherwise: str) -> None:
    """A time is worth nothing if the work was not done."""
    if not condition:
        raise SystemExit(f"The benchmark went wrong: {otherwise}")


def _resident_megabytes(pid: int) -> float:
    with suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * _PAGE_MB
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
        return own + sum(_resident_megabytes(int(child)) for child in children.split())
    return 0


class Table:
    def __init__(self) -> None:
        self._values: defaultdict[str, list[float]] = defaultdict(list)
        self.lines = ["| Work | Median | Beside | Ratio | Target | Met |", "|---|---|---|---|---|---|"]

    def add(self, name: str, value: float) -> None:
        self._values[name].append(value)
        print(f"  {name}: {value:.2f}", file=sys.stderr, flush=True)

    def median(self, name: str) -> float:
        return statistics.median(self._values[name])

    def ratio(self, name: str, other: str, most: float, unit: str = "s") -> None:
        ours, theirs = self.median(name), self.median(other)
        beside = f"{other}: {theirs:.2f} {unit}"
        self._row(
            name, f"{ours:.2f} {unit}", beside, f"{ours / theirs:.3f}", f"{most:.3g}", ours <= most * theirs
        )

    def limit(self, name: str, most: float, unit: str) -> None:
        self._row(
            name, f"{self.median(name):.4g} {unit}", "", "", f"{most:g} {unit}", self.median(name) <= most
        )

    def _row(self, name: str, ours: str, beside: str, ratio: str, target: str, met: bool) -> None:
        self.lines.append(
            f"| {name} | {ours} | {beside} | {ratio} | ≤ {target} | {'yes' if met else '**no**'} |"
        )
