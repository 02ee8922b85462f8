"""What an export wrote, and the redirects that keep moved addresses alive."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Export:
    place: Path  # the file or folder that was asked for
    files: int
    entries: int  # rows, addresses, records or rules
    notes: tuple[str, ...] = ()  # whole sentences: what was left out, and what to do next


class Redirect(NamedTuple):
    """Two paths on the server, from "/" and not escaped."""

    old: str
    new: str


class LeftOut(NamedTuple):
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Redirects:
    rules: tuple[Redirect, ...]
    moves: tuple[tuple[str, str], ...]  # the files that the rules are for: (old path, path now)
    left_out: tuple[LeftOut, ...]
    in_use: frozenset[str]  # the paths on the server that answer today


class Server(StrEnum):
    NGINX = "nginx"
    APACHE = "apache"
    IIS = "iis"
    NETLIFY = "_redirects"


USUAL_NAMES = {
    Server.NGINX: "redirects.conf",
    Server.APACHE: "redirects.htaccess",
    Server.IIS: "redirects.web.config",
    Server.NETLIFY: "_redirects",
}
