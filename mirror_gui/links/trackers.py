"""Tells the addresses of analytics and advertising, which a copy neither asks for nor holds."""

import re
from functools import cache

from mirror_gui.links.addresses import host_of
from mirror_gui.resources import RESOURCES


def is_tracker(url: str) -> bool:
    hosts, paths = _known()
    labels = host_of(url).partition(":")[0].split(".")
    is_its_host = any(".".join(labels[cut:]) in hosts for cut in range(len(labels)))
    return is_its_host or paths.search(url) is not None


@cache
def _known() -> tuple[frozenset[str], re.Pattern[str]]:
    lines = (RESOURCES / "trackers.txt").read_text("utf-8").splitlines()
    words = [word for line in lines for word in line.partition("#")[0].split()]
    paths = "|".join(re.escape(word) for word in words if word.startswith("/"))
    return frozenset(words), re.compile(rf"^\w+://[^?]*(?:{paths})(?:$|\?)")
