"""Plans: making, saving, applying and undoing them, for site folders and mirrored sites alike."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.app.folders import workbench
from mirror_gui.app.status import status_of, update_status
from mirror_gui.disk import disk_error, write_atomically
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.model.applied import Applied, PastPlan, Stage, Undone
from mirror_gui.model.plan import Plan, Repair, Step
from mirror_gui.model.site import Site
from mirror_gui.model.tree import Tree
from mirror_gui.moves import plan_file
from mirror_gui.moves.apply import apply, undo
from mirror_gui.moves.apply.session import Workbench
from mirror_gui.moves.history import Memory, has_unfinished_plan
from mirror_gui.moves.plan.rearrangement import as_usage_error, site_path
from mirror_gui.moves.plan.review_page import is_review_page, review_page
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.sync.backups import untold_notices


def make_plan(
    app: App, site: Site, steps: Sequence[Step], monitor: Monitor, override_locks: bool = False
) -> Plan:
    """Changes nothing. What stands in the way is in `Plan.refusals`, not raised."""
    if not steps:
        raise UsageError("The plan has no steps.", "Add a move to it first.")
    with workbench(app, site, monitor) as (bench, _):
        return bench.plan(steps, override_locks)


def apply_plan(app: App, site: Site, plan: Plan, monitor: Monitor) -> Applied:
    """If it fails or is cancelled, the site is as it was, or a copy's move is completed."""
    if plan.site_id != site.id:
        raise UsageError(f"This plan was not made for “{site.name}”.", "Make the plan again.")
    with workbench(app, site, monitor, to_write=True) as (bench, _):
        return replace(apply.apply(bench, plan), remarks=_note_kept_aside(app, bench))


def undo_plan(app: App, site: Site, monitor: Monitor) -> Undone:
    """Takes back the last applied plan, or else says what is in the way and offers the move back."""
    with workbench(app, site, monitor, to_write=True) as (bench, _):
        return replace(undo.undo(bench), remarks=_note_kept_aside(app, bench))


def _note_kept_aside(app: App, bench: Workbench) -> tuple[str, ...]:
    if remarks := tuple(untold_notices(bench.store)):
        update_status(app, bench.site, notices=(*status_of(app, bench.site).notices, *remarks))
    return remarks


def past_plans(app: App, site: Site) -> list[PastPlan]:
    """Newest first. The first one that is not undone is the one that Undo takes back."""
    if site.is_mirrored and has_unfinished_plan(app.site_folder(site)):
        # A sync may have completed it. If the site is busy or out of reach, the list says what is known.
        with suppress(MirrorError), workbench(app, site, Monitor()):
            pass
    with Memory(app.site_folder(site)) as memory:
        return memory.plans(Stage.APPLIED, Stage.UNDONE)[::-1]


def recover(app: App, monitor: Monitor) -> list[str]:
    """For the app's start: finishes or rolls back the interrupted plans of all sites, and says so."""
    told = []
    for site in app.sites.all():
        try:
            if has_unfinished_plan(app.site_folder(site)):
                with workbench(app, site, monitor) as (_, recovered):
                    told += [f"{site.name}: {line}" for line in recovered]
        except MirrorError as error:
            told.append(f"{site.name}: {error}")
    return told


def noticed_moves(app: App, site: Site) -> list[Repair]:
    with Memory(app.site_folder(site)) as memory:
        return memory.noticed()


def dismiss_noticed(app: App, site: Site) -> None:
    with Memory(app.site_folder(site)) as memory:
        memory.set_noticed([])


def site_tree(app: App, site: Site) -> Tree:
    """The files and folders as the index has them. It does not wait behind a job."""
    with app.reading(site) as store:
        return Tree((file.path for file in ShadowIndex(store.database).files()), store.state.empty_folders)


def permanent_addresses(app: App, site: Site) -> list[str]:
    with Memory(app.site_folder(site)) as memory:
        return memory.permanent()


def lock_address(app: App, site: Site, path: str) -> str:
    """A folder's lock covers all that is in it. Returns the path as the site spells it."""
    with as_usage_error():
        found = site_tree(app, site).spelling(site_path(path, Path(site.folder)))
    if found is None:
        advice = "Check the spelling. If it is new, refresh the site's index first."
        raise UsageError(f"“{site.name}” has no file or folder named {path}.", advice)
    with Memory(app.site_folder(site)) as memory:
        memory.lock(found)
    return found


def unlock_address(app: App, site: Site, path: str) -> str:
    with as_usage_error(), Memory(app.site_folder(site)) as memory:
        found = site_path(path, Path(site.folder))
        if found not in memory.permanent():
            raise UsageError(f"{found} is not locked.", "Check the spelling against the list of locks.")
        memory.unlock(found)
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
    saved = plan_file.read_plan(file)
    site = app.sites.at_folder(Path(saved.folder))
    if site is None:
        advice = "Add that folder as a site, or make the plan again on this computer."
        raise UsageError(f"The plan is for {saved.folder}, which is not one of your sites.", advice)
    with workbench(app, site, monitor) as (bench, _):
        return site, apply.confirmed(bench, saved.steps, saved.override_locks, saved.basis)


def save_review_page(site: Site, plan: Plan, file: Path) -> None:
    """Only an earlier review page is replaced."""
    try:
        if file.exists() and not is_review_page(file):
            raise UsageError(f"{file} already exists, and is not a review page.", "Choose another name.")
        write_atomically(file, review_page(site, plan))
    except OSError as error:
        raise disk_error(error, file.parent) from error
