"""Gives offline/ what it needs of a job."""

from functools import partial

from mirror_gui.offline.inputs import Inputs
from mirror_gui.sync.backups import ensure_stored
from mirror_gui.sync.job import Job
from mirror_gui.sync.tasks import TaskContext, without_tokens


def inputs_of(job: Job) -> Inputs:
    context = TaskContext.of(job.site, job.store.content, job.is_signed_in)
    shareable = partial(without_tokens, context=context)
    return Inputs(
        job.site,
        job.store,
        job.monitor,
        job.clock(),
        partial(ensure_stored, job),
        shareable,
        job.has_neighbours,
    )
