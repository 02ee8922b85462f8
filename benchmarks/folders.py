"""Indexing a site folder and planning a move in it."""

import shutil
from pathlib import Path

from benchmarks.measure import Table, mirror_cli, require, timed
from benchmarks.sites import manual
from benchmarks.wordpress import web_root

BROKEN_LINKS = 2  # lychee's exit status when the site has any
MOVE = ("java.base/java/util", "java.base/java/utilities")
PHP_MOVE = ("wp-admin/includes", "wp-admin/library/admin")


def folder(table: Table, work: Path, rounds: int) -> None:
    site = shutil.copytree(manual("jdk"), work / "site")
    table.add("JDK folder", _megabytes(site))
    for number in range(rounds):
        home = work / f"home{number}"
        table.add(
            "lychee",
            timed(["lychee", "--offline", "--no-progress", site], statuses=(0, BROKEN_LINKS)).seconds,
        )
        first = mirror_cli(home, "index", site)
        table.add("Index the JDK folder", first.seconds)
        table.add("Size of the index", _megabytes(home))
        with (site / "java.base/java/lang/String.html").open("a") as page:
            page.write('<a href="Void.html">An edit.</a>')
        table.add("Index again after one edit", mirror_cli(home, "index", site).seconds)
        plan = mirror_cli(home, "move", site, *MOVE)
        require(plan.json["outcome"] == "done", "the plan was refused")
        table.add("Plan moving java/util", plan.seconds)
        table.add("Index and plan, peak memory", max(first.megabytes, plan.megabytes))
    table.ratio("Index the JDK folder", "lychee", 1)
    table.ratio("Size of the index", "JDK folder", 0.05, "MB")
    table.ratio("Index again after one edit", "Index the JDK folder", 0.1)
    table.ratio("Plan moving java/util", "lychee", 1)
    table.limit("Index and plan, peak memory", 250, "MB")
    _php(table, work, rounds)


def _php(table: Table, work: Path, rounds: int) -> None:
    site = shutil.copytree(web_root(), work / "wordpress", ignore_dangling_symlinks=True)
    for number in range(rounds):
        home = work / f"php-home{number}"
        table.add("Index WordPress's web root", mirror_cli(home, "index", site).seconds)
        plan = mirror_cli(home, "move", site, *PHP_MOVE)
        require(plan.json["plan"]["links_updated"], "the plan updates no include")
        table.add("Plan moving wp-admin/includes", plan.seconds)
    table.show("Index WordPress's web root", "s")
    table.show("Plan moving wp-admin/includes", "s")


def _megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 2**20
