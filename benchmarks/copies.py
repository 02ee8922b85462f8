"""First copies of sites that are already being served, with the recorder and the check."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.measure import Table, mirror_cli, require


def copies(table: Table, work: Path, rounds: int, addresses: Sequence[str]) -> None:
    for index, address in enumerate(addresses):
        for number in range(rounds):
            home, copy = work / f"home{index}-{number}", work / f"copy{index}-{number}"
            first, again = (mirror_cli(home, "sync", address, copy) for _ in range(2))
            require(not again.json["written"], f"an unchanged {address} was written again")
            sizes = (file.stat().st_size for file in copy.rglob("*") if file.is_file())
            table.add(f"{address}, first copy", first.seconds)
            table.add(f"{address}, peak memory", first.megabytes)
            table.add(f"{address}, peak memory without the browser", first.megabytes_without_browser)
            table.add(f"{address}, size", sum(sizes) / 2**20)
            table.add(f"{address}, nothing changed", again.seconds)
        for name, unit in (
            ("first copy", "s"),
            ("peak memory", "MB"),
            ("peak memory without the browser", "MB"),
            ("size", "MB"),
            ("nothing changed", "s"),
        ):
            table.show(f"{address}, {name}", unit)
