"""Which of a site's problems need its user, and which the user has chosen to ignore."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mirror_gui.app.app import App
from mirror_gui.app.status import update_status
from mirror_gui.links.addresses import is_web
from mirror_gui.model.offline_check import FAILING, RESULT_BY_CAUSE
from mirror_gui.model.report import Problem, Side
from mirror_gui.model.site import Site
from mirror_gui.model.titles import title_of
from mirror_gui.sync.rules import Rulebook

_IGNORED = "ignored"


def with_ignored_apart(
    app: App, site: Site, problems: Sequence[Problem]
) -> tuple[list[Problem], list[Problem]]:
    """The problems that stand, and those that are ignored. One cause may have addresses in both."""
    ignored = _ignored(app, site)

    def those(are_ignored: bool) -> Iterator[Problem]:
        for problem in problems:
            known = set(ignored.get(_key(problem), ()))
            if items := tuple(each for each in problem.items if (each.address in known) == are_ignored):
                yield replace(problem, items=items)

    return list(those(False)), list(those(True))


def set_ignored(app: App, site: Site, problem: Problem, is_ignored: bool) -> None:
    """Ignores these addresses, and not others that the same cause strikes later."""
    ignored, addresses = _ignored(app, site), {each.address for each in problem.items}
    known = set(ignored.get(_key(problem), ()))
    ignored[_key(problem)] = sorted(known | addresses if is_ignored else known - addresses)
    app.told(site).set(_IGNORED, ignored)


def note_problems(app: App, site: Site, problems: Sequence[Problem]) -> None:
    """Counts the problems into the status. What has mended is no longer ignored, should it come back."""
    site = app.sites.get(site.id)
    standing, ignored = with_ignored_apart(app, site, problems)
    if _ignored(app, site):
        app.told(site).set(_IGNORED, {_key(each): [item.address for item in each.items] for each in ignored})
    behind = [item.address for each in standing if each.side is Side.COPY for item in each.items]
    failing = [item.address for each in standing if _fails_offline(each) for item in each.items]
    troubled = (
        item.address
        for each in problems
        if each.side is Side.COPY or _fails_offline(each)
        for item in each.items
    )
    starred = _starred_among(app, site, set(troubled))
    is_own = Rulebook(site.scope, site.rules).is_own_host
    # Nothing that the user does mends another site, or a script that fails offline.
    is_urgent = any(not is_web(each) or is_own(each) for each in behind) or not starred.keys().isdisjoint(
        behind
    )
    update_status(
        app,
        site,
        problems=len(behind) + len(failing),
        needs_user=is_urgent,
        starred_failing=tuple(dict.fromkeys(starred.values())),
    )


def _starred_among(app: App, site: Site, addresses: set[str]) -> dict[str, str]:
    """The titles of starred files, by those of their addresses and paths that are among these."""
    found: dict[str, str] = {}
    if addresses and site.starred:
        with app.reading(site) as store:
            for record in filter(None, map(store.ledger.record, site.starred)):
                names = {record.path, record.address, *(node.key for node in store.nodes.at(record.path))}
                found |= dict.fromkeys(names & addresses, title_of(record))
    return found


def _fails_offline(problem: Problem) -> bool:
    return RESULT_BY_CAUSE.get(problem.cause) in FAILING


def _key(problem: Problem) -> str:
    return f"{problem.side}:{problem.cause}"


def _ignored(app: App, site: Site) -> dict[str, list[str]]:
    stored = app.told(site).get(_IGNORED)
    return (
        {key: each for key, each in stored.items() if isinstance(each, list)}
        if isinstance(stored, dict)
        else {}
    )
