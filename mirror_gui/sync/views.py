"""The views that content management systems make for editors and machines, from resources/views.toml."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from mirror_gui.model.reasons import VIEWS, Verdict
from mirror_gui.resources import RESOURCES

_SIGNS_WITHIN_BYTES = 100_000

Rules = dict[str, re.Pattern[str]]


def systems_of(page: bytes) -> tuple[str, ...]:
    """The names of the systems whose signs a page has."""
    return tuple(
        name
        for name, (hint, signs) in _signs().items()
        if page.find(hint, 0, _SIGNS_WITHIN_BYTES) >= 0 and signs.search(page, 0, _SIGNS_WITHIN_BYTES)
    )


def kind_of_view(key: str, systems: Iterable[str]) -> Verdict | None:
    """The kind of view that an address is on a site that runs these systems. None for a reader's page."""
    address = unquote(key)
    for rules in map(_rules, ("any", *systems)):
        if "keep" in rules and rules["keep"].search(address):
            return None
        for kind in VIEWS:
            if kind in rules and rules[kind].search(address):
                return kind
    return None


@cache
def _systems() -> dict[str, dict[str, str]]:
    return tomllib.loads((RESOURCES / "views.toml").read_text("utf-8"))


@cache
def _signs() -> dict[str, tuple[bytes, re.Pattern[bytes]]]:
    return {
        name: (system["hint"].encode(), re.compile(system["signs"].encode()))
        for name, system in _systems().items()
        if "signs" in system
    }


@cache
def _rules(system: str) -> Rules:
    listed = _systems().get(system, {})
    return {
        kind: re.compile("|".join(f"(?:{each}\n)" for each in listed[kind]), re.I | re.X)
        for kind in ("keep", *VIEWS)
        if kind in listed
    }
