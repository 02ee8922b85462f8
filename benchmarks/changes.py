"""Changes with 10,000 changed pages: how soon its first rows show, and how the work grows with the pages."""

import json
import os
import sys
import time
from pathlib import Path

from benchmarks.measure import Table, mirror_cli, require, timed
from benchmarks.server import serve
from benchmarks.sites import generate

SIZES = (2_500, 10_000)


def changes(table: Table, work: Path, rounds: int) -> None:
    for pages in SIZES:
        site, home, copy = (work / f"{name}{pages}" for name in ("site", "home", "copy"))
        generate(site, pages)
        with serve(site, work / f"nginx{pages}", 0) as server:
            mirror_cli(home, "sync", server.url, copy, "--every", 0)
            _edit_every_page(server.site)
            mirror_cli(home, "sync", copy, "--thorough")
        for _ in range(rounds):
            run = mirror_cli(home, "changes", copy)
            require(len(run.json["edits"]) > pages, "the edits are not all there")
            table.add(f"Group the edits of {pages:,} pages", run.seconds)
        next(home.glob("sites/*/comparisons.db")).unlink()
        table.add(f"Compare and group {pages:,} pages", mirror_cli(home, "changes", copy).seconds)
    for _ in range(rounds):
        run = timed([sys.executable, "-m", "benchmarks.window_driver", "changes", time.time()], home)
        for name, value in json.loads(run.output.splitlines()[-1]).items():
            table.add(name, value)
    small, large = SIZES
    for name in ("Group the edits of {:,} pages", "Compare and group {:,} pages"):
        table.ratio(name.format(large), name.format(small), large / small)
    table.limit("First rows of Changes", 1000, "ms")
    table.limit("Longest stall until then", 100, "ms")
    table.show("Longest stall while the first page is drawn", "ms")


def _edit_every_page(site: Path) -> None:
    """Each gets one edit that all share, and one of its own."""
    for number, page in enumerate(sorted(site.rglob("*.html"))):
        stamp = page.stat().st_mtime + 60
        text = page.read_text("utf-8").replace(">/</a>", ">Home</a>").replace("<p>", f"<p>Now ${number} ")
        page.write_text(text, "utf-8")
        os.utime(page, (stamp, stamp))
