"""Ignored parameters that are a session on one site, and a story or a talk on another."""

from collections import defaultdict
from collections.abc import Iterable

from mirror_gui.links.addresses import parameters_of
from mirror_gui.store.site import Site

_AMBIGUOUS = ("sid", "sessionid", "cfid")
_SHORTEST_SESSION_ID = 16


def doubtful_names(site: Site) -> frozenset[str]:
    """The ignored parameters that only a guess has put there."""
    guessed = {*_AMBIGUOUS, *(name.lower() for name in parameters_of(site.address))}
    return frozenset(guessed.intersection(map(str.lower, site.rules.ignored_parameters)))


def doubtful_links(urls: Iterable[str], names: frozenset[str]) -> list[str]:
    """Those of one page's links that have such a parameter. A long value on many of them is a session."""
    users: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for url in urls:
        for name, value in parameters_of(url).items():
            if name.lower() in names:
                users[name, value].append(url)
    return [
        url
        for (_, value), each in users.items()
        if len(each) < 3 or len(value) < _SHORTEST_SESSION_ID
        for url in each
    ]
