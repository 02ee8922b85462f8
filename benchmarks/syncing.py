"""First and later copies of a served site."""

import json
import os
import random
import shutil
import statistics
import sys
from collections import defaultdict
from collections.abc import Sequence
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from benchmarks.measure import Run, Table, mirror_cli, pace, require, timed
from benchmarks.server import Reply, Server, serve
from benchmarks.sites import generate, manual

PAUSE_MS = 30
CONNECTIONS = 8
EDITED_PAGES = 10
BROKEN_LINKS = 8  # wget2's exit status when the site has any
CRAWLS = (
    "wget2",
    "bare requests",
    "first copy",
    "wget2 again",
    "bare requests again",
    "nothing changed, crawl",
)
PHASES = {"until the first request": "s", "from reply to reply": "ms", "after the last reply": "s"}


def postgres(table: Table, work: Path, rounds: int) -> None:
    with serve(manual("postgres"), work / "nginx", PAUSE_MS) as server:
        _crawls(table, "PostgreSQL", server, work, 2 * rounds + 1)  # short runs vary more


def jdk(table: Table, work: Path, rounds: int) -> None:
    with serve(shutil.copytree(manual("jdk"), work / "site"), work / "nginx", PAUSE_MS) as server:
        _crawls(table, "JDK", server, work, rounds)
        _castlist_runs(table, server, work / "listed", 2 * rounds + 1)  # they are short, and so vary more
    table.ratio("JDK, nothing changed, castlist", "JDK, wget2 again", 1 / 40)
    table.ratio("JDK, 10 pages changed, castlist", "JDK, wget2 again", 1 / 20)
    table.ratio("JDK, 10 pages changed and one added, castlist", "JDK, wget2 again")
    table.limit("JDK, peak memory", 250, "MB")
    table.show("JDK, peak memory without the browser", "MB")


def scale(table: Table, work: Path, rounds: int) -> None:
    """With no pause, which would hide any cost that grows faster than the site."""
    sizes = (10_000, 100_000)
    for pages in sizes:
        generate(work / f"site{pages}", pages)
    for number in range(rounds):
        for pages in sizes:
            with serve(work / f"site{pages}", work / "nginx", 0) as server:
                run = _sync(server.url, work / f"{pages}-{number}")
            require(run.json["pages"] == pages + 1, f"{run.json['pages']} pages were copied")
            table.add(f"{pages:,} generated pages", run.seconds)
            table.add(f"{pages:,} generated pages, peak memory", run.megabytes)
    table.ratio("100,000 generated pages", "10,000 generated pages", 12)
    table.show("10,000 generated pages, peak memory", "MB")
    table.limit("100,000 generated pages, peak memory", 600, "MB")


def _crawls(table: Table, name: str, server: Server, work: Path, rounds: int) -> None:
    for number in range(rounds):
        _crawl_with_each(table, name, server, work / f"round{number}")
    table.ratio(f"{name}, first copy", f"{name}, wget2", 1.25)
    table.ratio(f"{name}, bare requests", f"{name}, wget2")
    table.ratio(f"{name}, nothing changed, crawl", f"{name}, wget2 again", 1)
    table.ratio(f"{name}, bare requests again", f"{name}, wget2 again")
    for crawl in CRAWLS:
        for phase, unit in PHASES.items():
            table.show(f"{name}, {crawl}, {phase}", unit)
    table.show(f"{name}, the computer's pace", "ms")


def _crawl_with_each(table: Table, name: str, server: Server, work: Path) -> None:
    def note(crawl: str, run: Run) -> set[str]:
        """Returns what it downloaded."""
        replies = server.replies()
        table.add(f"{name}, {crawl}", run.seconds)
        table.add(f"{name}, the computer's pace", pace())
        for phase, value in zip(PHASES, _phases(run, replies), strict=True):
            table.add(f"{name}, {crawl}, {phase}", value)
        if "bare" in crawl:
            require(len(replies) == len(files), f"{crawl} made {len(replies)} requests")
        return {reply.path for reply in replies if reply.status == 200}

    (work / "bare").mkdir(parents=True)
    files = note("wget2", _wget2(server, work))
    note("wget2 again", _wget2(server, work))
    first = _sync(server.url, work)
    missed = files - note("first copy", first)
    require(not missed, f"wget2 also fetched {sorted(missed)[:5]}")
    table.add(f"{name}, peak memory", first.megabytes)
    table.add(f"{name}, peak memory without the browser", first.megabytes_without_browser)
    require(
        not note("nothing changed, crawl", _sync(server.url, work)), "an unchanged crawl downloaded a file"
    )
    note("bare requests", _bare(server, work, files, work / "bare"))
    require(not note("bare requests again", _bare(server, work, files)), "bare requests downloaded a file")


def _phases(run: Run, replies: Sequence[Reply]) -> tuple[float, float, float]:
    """By the server's log, in the order of PHASES."""
    times = defaultdict(list)
    for reply in replies:
        times[reply.connection].append(reply.sent_at)
    turns = [later - earlier for each in times.values() for earlier, later in pairwise(each)]
    return (
        replies[0].sent_at - PAUSE_MS / 1000 - run.started_at,
        1000 * statistics.mean(turns),
        run.started_at + run.seconds - replies[-1].sent_at,
    )


def _castlist_runs(table: Table, server: Server, work: Path, rounds: int) -> None:
    castlist, pages = server.url + "castlist.xml", sorted(server.site.rglob("*.html"))
    chance = random.Random(0)

    def edit(markup: str) -> Run:
        for page in chance.sample(pages, EDITED_PAGES):
            stamp = page.stat().st_mtime + 60
            page.write_bytes(page.read_bytes().replace(b"</body>", f"{markup}</body>".encode()))
            os.utime(page, (stamp, stamp))
        server.update_castlist()
        return _sync(castlist, work)

    _sync(castlist, work)
    _sync(castlist, work)
    for number in range(rounds):
        server.replies()
        run = _sync(castlist, work)
        require(len(server.replies()) == 1 and not run.json["written"], "an unchanged castlist cost more")
        table.add("JDK, nothing changed, castlist", run.seconds)
        run = edit("<p>An edit.</p>")
        require(run.json["written"] == EDITED_PAGES, f"{run.json['written']} pages were written")
        table.add("JDK, 10 pages changed, castlist", run.seconds)
        (server.site / f"news{number}.html").write_text(f"<title>News {number}</title>")
        run = edit(f'<a href="/news{number}.html">News</a>')
        counts = len(run.json["changes"]), run.json["written"]  # the runtime's address book is written too
        require(counts == (EDITED_PAGES + 1, EDITED_PAGES + 2), f"{counts} were changed and written")
        table.add("JDK, 10 pages changed and one added, castlist", run.seconds)


def _sync(address: str, work: Path) -> Run:
    return mirror_cli(
        work / "home", "sync", address, work / "copy", "--connections", CONNECTIONS, "--this-host-only"
    )


def _wget2(server: Server, work: Path) -> Run:
    """Its quickest form: it leaves links as they are, which also lets a repeat run get 304s."""
    options = ["--mirror", "--page-requisites", "--no-parent", "--quiet", f"--max-threads={CONNECTIONS}"]
    return timed(
        ["wget2", *options, "--directory-prefix", work / "wget2", server.url], statuses=(0, BROKEN_LINKS)
    )


def _bare(server: Server, work: Path, paths: set[str], *folder: Path) -> Run:
    def date_of(path: str) -> str:
        file = server.site / unquote(path[1:])
        return formatdate((file / "index.html" if file.is_dir() else file).stat().st_mtime, usegmt=True)

    listing = work / "addresses.json"
    listing.write_text(json.dumps([(server.url + path[1:], date_of(path)) for path in sorted(paths)]))
    return timed([sys.executable, Path(__file__).with_name("bare.py"), listing, CONNECTIONS, *folder])
