"""The real window on the JDK manual: start-up, stalls during a sync, opening each tab, and idling."""

import json
import sys
import time
from pathlib import Path

from benchmarks.measure import Table, mirror_cli, timed
from benchmarks.server import serve
from benchmarks.sites import manual
from benchmarks.syncing import CONNECTIONS, PAUSE_MS

TABS = ("changes", "links", "map", "move", "problems", "history")


def window(table: Table, work: Path, rounds: int) -> None:
    with serve(manual("jdk"), work / "nginx", PAUSE_MS) as server:
        for number in range(rounds):
            home, copy = work / f"home{number}", work / f"copy{number}"
            options = ["--this-host-only", "--connections", CONNECTIONS, "--every", 0, "--reader-pages"]
            mirror_cli(home, "sync", server.url, copy, *options, "--max-depth", 0)  # only adds the site
            for scenario in ("sync", "tabs"):
                run = timed(
                    [sys.executable, "-m", "benchmarks.window_driver", scenario, time.time(), *TABS], home
                )
                for name, value in json.loads(run.output.splitlines()[-1]).items():
                    table.add(name, value)
    table.limit("Window appears", 1500, "ms")
    table.limit("Longest stall during a first sync", 100, "ms")
    table.limit(f"Fill the {TABS[0]} tab at launch", 300, "ms")
    for tab in TABS:
        table.limit(f"Open the {tab} tab", 300, "ms")
    table.limit("CPU in 30 idle seconds", 30, "ms")
