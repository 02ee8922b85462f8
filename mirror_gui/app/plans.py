"""Plans: making, saving, applying and undoing them, for site folders and mirrored sites alike."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mirror_gui.app.app import App
from mirror_gui.app.folders import open_session, refresh_with_address
from mirror_gui.app.status import status_of, update_status
from mirror_gui.disk import disk_error, write_atomically
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.model.applied import Applied, PastPlan, Stage, Undone
from mirror_gui.model.plan import Plan, Relink, Repair, Step
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.moves import plan_file
from mirror_gui.moves.history import PlanHistory, has_unfinished_plan
from mirror_gui.moves.plan.rearrangement import Rearrangement, as_usage_error, site_path
from mirror_gui.moves.plan.repointing import Repointing
from mirror_gui.moves.plan.review_page import is_review_page, review_page
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex

if TYPE_CHECKING:  # the engine is imported where it is used, so that the Move tab opens without it
    from mirror_gui.moves.apply.session import MoveSession


def make_plan(
    app: App, site: Site, steps: Sequence[Step], monitor: Monitor, override_locks: bool = False
) -> Plan:
    """Works out what the steps would do. What stands in the way is in `Plan.refusals`, not raised."""
    if not steps:
        raise UsageError("The plan has no steps.", "Add a move to it first.")
    with open_session(app, site, monitor) as (session, _):
        if site.is_mirrored:
            return session.plan(steps, override_locks)
        session, contents, _refreshed = refresh_with_address(app, session)
        return session.plan(steps, override_locks, contents)


def apply_plan(app: App, site: Site, plan: Plan, monitor: Monitor) -> Applied:
    """Carries a plan out. If that fails or is cancelled, it is rolled back or, in a copy, completed."""
    from mirror_gui.moves.apply import apply

    if plan.site_id != site.id:
        raise UsageError(f"This plan was not made for “{site.name}”.", "Make the plan again.")
    with open_session(app, site, monitor, to_write=True) as (session, _):
        return replace(apply.apply(session, plan), remarks=_note_kept_aside(app, session))


def undo_plan(app: App, site: Site, monitor: Monitor) -> Undone:
    """Takes back the last applied plan, or else says what is in the way and offers the move back."""
    from mirror_gui.moves.apply import undo

    with open_session(app, site, monitor, to_write=True) as (session, _):
        return replace(undo.undo(session), remarks=_note_kept_aside(app, session))


def _note_kept_aside(app: App, session: "MoveSession") -> tuple[str, ...]:
    from mirror_gui.sync.backups import untold_notices

    if remarks := tuple(untold_notices(session.store)):
        update_status(app, session.site, notices=(*status_of(app, session.site).notices, *remarks))
    return remarks


def past_plans(app: App, site: Site) -> list[PastPlan]:
    """The applied plans, newest first. Undo takes back the first that is not undone."""
    if site.is_mirrored and has_unfinished_plan(app.site_folder(site)):
        # A sync may have completed it. If the site is busy or out of reach, the list says what is known.
        with suppress(MirrorError), open_session(app, site, Monitor()):
            pass
    with PlanHistory(app.site_folder(site)) as history:
        return history.plans(Stage.APPLIED, Stage.UNDONE)[::-1]


def recover(app: App, monitor: Monitor) -> list[str]:
    """For the app's start: finishes or rolls back the interrupted plans of all sites, and says so."""
    told = []
    for site in app.sites.all():
        try:
            if has_unfinished_plan(app.site_folder(site)):
                with open_session(app, site, monitor) as (_, recovered):
                    told += [f"{site.name}: {line}" for line in recovered]
        except MirrorError as error:
            told.append(f"{site.name}: {error}")
    return told


def noticed_moves(app: App, site: Site) -> list[Repair]:
    with PlanHistory(app.site_folder(site)) as history:
        return history.noticed()


def dismiss_noticed(app: App, site: Site) -> None:
    with PlanHistory(app.site_folder(site)) as history:
        history.set_noticed([])


def site_tree(app: App, site: Site) -> Tree:
    """The files and folders as the index has them. It does not wait behind a job."""
    with app.reading(site) as store:
        return Tree((file.path for file in ShadowIndex(store.database).files()), store.state.empty_folders)


def check_relink(app: App, site: Site, step: Relink) -> None:
    """Raises UsageError if the new target is not there, or is no address."""
    tree = site_tree(app, site)
    with as_usage_error():
        Repointing([step], UrlMapper.of(site), Rearrangement(tree, tree, {}), Path(site.folder))


def permanent_addresses(app: App, site: Site) -> list[str]:
    with PlanHistory(app.site_folder(site)) as history:
        return history.permanent()


def lock_address(app: App, site: Site, path: str) -> str:
    """A folder's lock covers all that is in it. Returns the path as the site spells it."""
    with as_usage_error():
        found = site_tree(app, site).spelling(site_path(path, Path(site.folder)))
    if found is None:
        advice = "Check the spelling. If it is new, refresh the site's index first."
        raise UsageError(f"“{site.name}” has no file or folder named {path}.", advice)
    with PlanHistory(app.site_folder(site)) as history:
        history.lock(found)
    return found


def unlock_address(app: App, site: Site, path: str) -> str:
    with as_usage_error(), PlanHistory(app.site_folder(site)) as history:
        found = site_path(path, Path(site.folder))
        if found not in history.permanent():
            raise UsageError(f"{found} is not locked.", "Check the spelling against the list of locks.")
        history.unlock(found)
    return found


def save_plan(site: Site, plan: Plan, file: Path) -> None:
    plan_file.write_plan(file, plan, site.folder)


def extend_plan(
    app: App, site: Site, file: Path, steps: Sequence[Step], monitor: Monitor, override_locks: bool = False
) -> Plan:
    """The plan in `file`, if there is one, with further steps. The file itself is not changed."""
    if not file.exists():
        return make_plan(app, site, steps, monitor, override_locks)
    saved = plan_file.read_plan(file)
    if saved.folder != site.folder:
        raise UsageError(f"{file} holds a plan for {saved.folder}.", "Choose another file for this site.")
    return make_plan(app, site, [*saved.steps, *steps], monitor, override_locks or saved.override_locks)


def open_plan(app: App, file: Path, monitor: Monitor) -> tuple[Site, Plan]:
    """Refuses a plan whose files have changed since it was saved."""
    from mirror_gui.moves.apply import apply

    saved = plan_file.read_plan(file)
    site = app.sites.at_folder(Path(saved.folder))
    if site is None:
        advice = "Add that folder as a site, or make the plan again on this computer."
        raise UsageError(f"The plan is for {saved.folder}, which is not one of your sites.", advice)
    with open_session(app, site, monitor) as (session, _):
        return site, apply.confirmed(session, saved.steps, saved.override_locks, saved.basis)


def save_review_page(site: Site, plan: Plan, file: Path) -> None:
    """Saves the plan as one HTML page. Only an earlier review page is replaced."""
    try:
        if file.exists() and not is_review_page(file):
            raise UsageError(f"{file} already exists, and is not a review page.", "Choose another name.")
        write_atomically(file, review_page(site, plan))
    except OSError as error:
        raise disk_error(error, file.parent) from error
