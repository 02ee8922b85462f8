"""Moves files within a copy. A move is a run with a new layout and no request."""

from collections.abc import Mapping
from dataclasses import replace

from mirror_gui.errors import MirrorError
from mirror_gui.model.files import Layout
from mirror_gui.sync.claim import Copy, claim_copy, refuse_if_changes_wait
from mirror_gui.sync.job import Job
from mirror_gui.sync.pipeline import Run, run_offline
from mirror_gui.sync.problems import refusal_problem


def rearrange(job: Job, renames: Mapping[str, str], layout: Layout) -> None:
    """Carries out a move. Once its first file may have landed, it only goes forward."""
    copy = claim_copy(job)
    published = copy.published
    refuse_if_changes_wait(job)
    if unfetched := [path for path in renames if not published[path].original]:
        headline = f"{unfetched[0]} has not been fetched on this computer yet."
        raise MirrorError(headline, "Sync the site first. Then try again.")
    job.store.state.move_follows = max((each.id for each in job.store.history.versions()), default=0)
    moving = tuple((published[old].address, new) for old, new in renames.items())
    _move(job, copy, replace(layout, moving=moving))


def finish_move(job: Job) -> None:
    """Completes a move that was interrupted, or raises."""
    if (layout := job.store.state.layout).moving:
        refuse_if_changes_wait(job)
        _move(job, claim_copy(job), layout)


def _move(job: Job, copy: Copy, layout: Layout) -> None:
    _, report = run_offline(job, Run("move", may_hold=False, layout=layout), copy)
    if refused := report.published.refused:
        problem = refusal_problem(refused)
        raise MirrorError(problem.headline, problem.advice, ", ".join(refused))
