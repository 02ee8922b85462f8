"""Importing a web server's access log."""

import gzip
import random
from pathlib import Path

from benchmarks.measure import Table, mirror_cli, require

LINES, PAGES, LINKING_PAGES = 1_000_000, 2000, 20_000
AGENT = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0"


def log(table: Table, work: Path, rounds: int) -> None:
    site, file = work / "site", work / "access.log.gz"
    site.mkdir()
    for number in range(PAGES):
        (site / f"{number}.html").write_text(f"<p>Page {number}")
    links = _write_log(file)
    for number in range(rounds):
        home = work / f"home{number}"
        mirror_cli(home, "index", site, "--site-url", "https://ours.example/")
        run = mirror_cli(home, "outside", "import", site, file)
        require(run.json["added"] == links, f"{run.json['added']} of {links} links were registered")
        table.add("Import a log of a million lines", run.seconds)
        table.add("Import a log, peak memory", run.megabytes)
    table.limit("Import a log of a million lines", 30, "s")
    table.limit("Import a log, peak memory", 250, "MB")


def _write_log(file: Path) -> int:
    """Half the visits come from within, a fifth from searches, and a tenth by tagged outside links."""
    chance, linking = random.Random(1), set()
    with gzip.open(file, "wt", compresslevel=1) as stream:
        for number in range(LINES):
            page, kind, referrer = f"{chance.randrange(PAGES)}.html", chance.randrange(10), "-"
            if kind < 5:
                referrer = f"https://ours.example/{chance.randrange(PAGES)}.html"
            elif kind < 7:
                referrer = f"https://www.google.com/search?q={number}"
            elif kind == 7:
                linking.add(theirs := chance.randrange(LINKING_PAGES))
                referrer = f"https://site{theirs % 3000}.example/{theirs}?utm_source={number}"
                page = f"{theirs % PAGES}.html?fbclid={number}"
            stream.write(
                f'192.0.2.{number % 250} - - [10/Mar/2026:13:55:36 +0000] "GET /{page} HTTP/1.1" 200 2326 '
                f'"{referrer}" "{AGENT}"\n'
            )
    return len(linking)
