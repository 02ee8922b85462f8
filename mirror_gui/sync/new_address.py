"""Carries what is stored over to a site's new address, so that its files keep their names and history."""

from dataclasses import replace

from mirror_gui.model.files import Layout
from mirror_gui.model.site import Scope
from mirror_gui.sync.claim import Copy
from mirror_gui.sync.job import Job


def follow_new_address(job: Job) -> None:
    """Gives the shadow index the site's present address, if it has an earlier one."""
    store, scope = job.store, job.site.scope
    if not (moves := scope.moves[store.state.moves_followed :]):
        return
    pending = replace(scope, moves=moves)
    store.nodes.respell(pending.as_it_is_now)
    store.nodes.forget_scans()
    store.recordings.delete(store.recordings.by_key)
    state = store.state
    state.start_page, state.layout = pending.as_it_is_now(state.start_page), _respelled(state.layout, pending)
    state.moves_followed, state.signals, state.thorough_owed = len(scope.moves), {}, True
    state.require_crawl()


def at_the_present_address(copy: Copy, scope: Scope) -> Copy:
    """The copy as the crawl should see it. Its records follow when it is next published."""
    if not scope.moves:
        return copy
    files = {
        path: each._replace(address=scope.as_it_is_now(each.address)) for path, each in copy.published.items()
    }
    return replace(copy, published=files)


def _respelled(layout: Layout, scope: Scope) -> Layout:
    forwards = tuple((path, scope.as_it_is_now(key)) for path, key in layout.forwards)
    moving = tuple((scope.as_it_is_now(key), path) for key, path in layout.moving)
    return replace(layout, forwards=forwards, moving=moving)
