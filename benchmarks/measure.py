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
    started_at: float
    seconds: float
    megabytes: float
    megabytes_without_browser: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def timed(words: Sequence[object], home: Path | None = None, statuses: Sequence[int] = (0,)) -> Run:
    environment = os.environ | ({"MIRROR_GUI_HOME": str(home)} if home else {})
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed app is compiled
    os.sync()  # so that no run pays for the writes of the one before
    ended, peaks = threading.Event(), [(0.0, 0.0)]
    with tempfile.TemporaryFile("w+") as output:
        started_at, started = time.time(), time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in words], env=environment, stdout=output, stderr=output
        )

        def sample() -> None:
            while not ended.wait(SAMPLE_SECONDS):
                whole = _resident_megabytes(process.pid)
                peaks.append((whole, _resident_megabytes(process.pid, but=b"browser_helper")))

        threading.Thread(target=sample, daemon=True).start()
        status = process.wait()
        seconds = time.perf_counter() - started
        ended.set()
        output.seek(0)
        text = output.read()
    require(status in statuses, f"{words} ended with {status}: {text[-2000:]}")
    whole, without_browser = map(max, zip(*peaks, strict=True))
    return Run(started_at, seconds, whole, without_browser, text)


def mirror_cli(home: Path, *words: object) -> Run:
    return timed([MIRROR_CLI, *words, "--json"], home)


def pace() -> float:
    """Milliseconds for a fixed piece of Python. On a shared computer it can double in a minute."""
    started = time.perf_counter()
    {number & 0xFFFF: str(number) for number in range(500_000)}
    return 1000 * (time.perf_counter() - started)


def require(condition: object, otherwise: str) -> None:
    """A time is worth nothing if the work was not done."""
    if not condition:
        raise SystemExit(f"The benchmark went wrong: {otherwise}")


def _resident_megabytes(pid: int, but: bytes = b"") -> float:
    """Of a process and its descendants, but for the branch with `but` in its command line."""
    with suppress(OSError):
        if but and but in Path(f"/proc/{pid}/cmdline").read_bytes():
            return 0
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * _PAGE_MB
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
        return own + sum(_resident_megabytes(int(child), but) for child in children.split())
    return 0


class Table:
    def __init__(self) -> None:
        self._values: defaultdict[str, list[float]] = defaultdict(list)
        self.lines = [
            "| Work | Median (range) | Beside | Ratio | Target | Met |",
            "|---|---|---|---|---|---|",
        ]

    def add(self, name: str, value: float) -> None:
        self._values[name].append(value)
        print(f"  {name}: {value:.2f}", file=sys.stderr, flush=True)

    def median(self, name: str) -> float:
        return statistics.median(self._values[name])

    def ratio(self, name: str, other: str, most: float | None = None, unit: str = "s") -> None:
        share = self.median(name) / self.median(other)
        beside = f"{other}: {self._spread(other, unit)}"
        verdict = _verdict(share, most, f"{most:.3g}") if most else ("", "")
        self._row(name, self._spread(name, unit), beside, f"{share:.4g}", *verdict)

    def limit(self, name: str, most: float, unit: str) -> None:
        self._row(
            name, self._spread(name, unit), "", "", *_verdict(self.median(name), most, f"{most:g} {unit}")
        )

    def show(self, name: str, unit: str) -> None:
        self._row(name, self._spread(name, unit), "", "", "", "")

    def _spread(self, name: str, unit: str) -> str:
        values = self._values[name]
        return f"{self.median(name):.4g} {unit} ({min(values):.4g} to {max(values):.4g})"

    def _row(self, *cells: str) -> None:
        self.lines.append(f"| {' | '.join(cells)} |")


def _verdict(value: float, most: float, target: str) -> tuple[str, str]:
    return f"≤ {target}", "yes" if value <= most else "**no**"
