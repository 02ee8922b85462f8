"""Everything about a site that may need its user, without asking the site again."""

from dataclasses import dataclass, replace
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.app.attention import note_problems, set_ignored, with_ignored_apart
from mirror_gui.app.changes import waiting_changes
from mirror_gui.app.gaps import known_gap
from mirror_gui.app.status import SiteStatus, status_of
from mirror_gui.errors import MirrorError
from mirror_gui.local_paths import shown, without_length_limit
from mirror_gui.model.files import Change
from mirror_gui.model.gap import Gap
from mirror_gui.model.graph import IndexedFile
from mirror_gui.model.report import Problem
from mirror_gui.model.site import Pause, Site
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import KEPT_ASIDE
from mirror_gui.sync.problems import problems_in, refusal_problem, script_problems, surplus_problems


@dataclass(frozen=True, slots=True)
class SiteProblems:
    status: SiteStatus
    files: int = 0  # in the shadow index
    problems: tuple[Problem, ...] = ()
    ignored: tuple[Problem, ...] = ()
    starred: frozenset[str] = frozenset()  # addresses
    held_changes: tuple[Change, ...] = ()  # what the held run would do
    kept_aside: tuple[Path, ...] = ()  # newest first, each under a folder named after its time
    kept_in: Path | None = None
    unreadable: MirrorError | None = None  # the site's records could not be read
    gap: Gap | None = None
    browser_fault: str = ""


def site_problems(app: App, site: Site) -> SiteProblems:
    """Gathers what syncs left to be seen to. What is wrong with a site folder's links is in its report."""
    status = status_of(app, site)
    problems = [refusal_problem(dict(status.locked_files))] if status.locked_files else []
    files, held, gap, unreadable = 0, None, None, None
    browser_fault, starred = "", frozenset[str]()
    try:
        with app.reading(site) as store:
            index = ShadowIndex(store.database)
            files = index.count_files()
            starred = frozenset(node.key for path in site.starred for node in store.nodes.at(path))
            problems += problems_in(index) if site.is_mirrored else []
            if site.is_mirrored and site.paused_by is not Pause.RESTORE:
                problems += script_problems(store.recordings) + surplus_problems(store.state)
                browser_fault = store.state.browser_fault
        held = waiting_changes(app, site) if status.held else None
        gap = known_gap(app, site)
    except MirrorError as error:
        unreadable = error
    kept_in = app.site_folder(site) / KEPT_ASIDE
    below = without_length_limit(kept_in).glob("*/**/*")
    kept = sorted((Path(shown(each)) for each in below if not each.is_dir()), reverse=True)
    standing, ignored = with_ignored_apart(app, site, problems)
    return SiteProblems(
        status,
        files,
        tuple(standing),
        tuple(ignored),
        starred,
        held.changes if held else (),
        tuple(kept),
        kept_in,
        unreadable,
        gap,
        browser_fault,
    )


def ignore_problem(app: App, site: Site, problem: Problem, is_ignored: bool) -> None:
    set_ignored(app, site, problem, is_ignored)
    found = site_problems(app, site)
    merged: dict[tuple[str, str], Problem] = {}
    for each in (*found.problems, *found.ignored):
        other = merged.get((each.side, each.cause))
        merged[each.side, each.cause] = replace(each, items=each.items + other.items) if other else each
    note_problems(app, site, list(merged.values()))


def pages_concerned(app: App, site: Site, address: str) -> list[IndexedFile]:
    """The files that link to an address, directly or through a redirect."""
    with app.reading(site) as store:
        return ShadowIndex(store.database).links_to_address(address)
