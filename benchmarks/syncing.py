"""First and later copies of a served site."""

import os
import random
import shutil
from pathlib import Path

from benchmarks.measure import Run, Table, mirror_cli, require, timed
from benchmarks.server import Server, serve
from benchmarks.sites import generate, manual

PAUSE_MS = 30
CONNECTIONS = 8
EDITED_PAGES = 10
BROKEN_LINKS = 8  # wget2's exit status when the site has any


def postgres(table: Table, work: Path, rounds: int) -> None:
    with serve(manual("postgres"), work / "nginx", PAUSE_MS) as server:
        for _ in range(rounds):
            _crawls(table, "PostgreSQL", server, work)
    table.ratio("PostgreSQL, first copy", "PostgreSQL, wget2", 1.15)
    table.ratio("PostgreSQL, nothing changed, crawl", "PostgreSQL, wget2 again", 1)


def jdk(table: Table, work: Path, rounds: int) -> None:
    site = shutil.copytree(manual("jdk"), work / "site")
    with serve(site, work / "nginx", PAUSE_MS) as server:
        for _ in range(rounds):
            _crawls(table, "JDK", server, work)
        words = [
            "sync",
            server.url + "castlist.xml",
            work / "listed",
            "--connections",
            CONNECTIONS,
            "--this-host-only",
        ]
        mirror_cli(work / "listed-home", *words)
        mirror_cli(work / "listed-home", *words)
        pages = sorted(site.rglob("*.html"))
        for number in range(max(rounds, 3)):
            server.replies()
            run = mirror_cli(work / "listed-home", *words)
            require(len(server.replies()) == 1 and not run.json["written"], "an unchanged castlist cost more")
            table.add("JDK, nothing changed, castlist", run.seconds)
            for page in random.Random(number).sample(pages, EDITED_PAGES):
                stamp = page.stat().st_mtime + 60
                page.write_bytes(page.read_bytes().replace(b"</body>", b"<p>An edit.</p></body>"))
                os.utime(page, (stamp, stamp))
            server.update_castlist()
            run = mirror_cli(work / "listed-home", *words)
            require(run.json["written"] == EDITED_PAGES, f"{run.json['written']} pages were written")
            table.add("JDK, 10 pages changed, castlist", run.seconds)
    table.ratio("JDK, first copy", "JDK, wget2", 1.15)
    table.ratio("JDK, nothing changed, crawl", "JDK, wget2 again", 1)
    table.ratio("JDK, nothing changed, castlist", "JDK, wget2 again", 1 / 40)
    table.ratio("JDK, 10 pages changed, castlist", "JDK, wget2 again", 1 / 25)
    table.limit("JDK, peak memory", 250, "MB")


def scale(table: Table, work: Path, rounds: int) -> None:
    """With no pause, which would hide any cost that grows faster than the site."""
    for pages in (10_000, 100_000):
        generate(work / f"site{pages}", pages)
        with serve(work / f"site{pages}", work / "nginx", 0) as server:
            for _ in range(rounds):
                _clear(work)
                run = _sync(server, work)
                require(run.json["pages"] == pages + 1, f"{run.json['pages']} pages were copied")
                table.add(f"{pages:,} generated pages", run.seconds)
                table.add(f"{pages:,} generated pages, peak memory", run.megabytes)
    table.ratio("100,000 generated pages", "10,000 generated pages", 12)
    table.limit("100,000 generated pages, peak memory", 600, "MB")


def _crawls(table: Table, name: str, server: Server, work: Path) -> None:
    _clear(work)
    table.add(f"{name}, wget2", _wget2(server, work).seconds)
    theirs = {path for status, path in server.replies() if status == 200}
    table.add(f"{name}, wget2 again", _wget2(server, work).seconds)
    server.replies()
    first = _sync(server, work)
    missed = theirs - {path for status, path in server.replies() if status == 200}
    require(not missed, f"wget2 also fetched {sorted(missed)[:5]}")
    table.add(f"{name}, first copy", first.seconds)
    table.add(f"{name}, peak memory", first.megabytes)
    again = _sync(server, work)
    require(all(status != 200 for status, _ in server.replies()), "an unchanged crawl downloaded a file")
    table.add(f"{name}, nothing changed, crawl", again.seconds)


def _sync(server: Server, work: Path) -> Run:
    return mirror_cli(
        work / "home", "sync", server.url, work / "copy", "--connections", CONNECTIONS, "--this-host-only"
    )


def _wget2(server: Server, work: Path) -> Run:
    """Its quickest form: it leaves links as they are, which also lets a repeat run get 304s."""
    options = ["--mirror", "--page-requisites", "--no-parent", "--quiet", f"--max-threads={CONNECTIONS}"]
    return timed(
        ["wget2", *options, "--directory-prefix", work / "wget2", server.url], statuses=(0, BROKEN_LINKS)
    )


def _clear(work: Path) -> None:
    for name in ("home", "copy", "wget2"):
        shutil.rmtree(work / name, ignore_errors=True)
