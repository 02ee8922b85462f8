"""Watches pages whatever the signals say: the start page for a new template, and the starred ones."""

from collections.abc import Container
from enum import Enum, auto
from functools import partial

from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Crashed, Downloaded, Request
from mirror_gui.links.addresses import split_route
from mirror_gui.links.media import is_page
from mirror_gui.store.nodes import Node
from mirror_gui.sync.job import Job
from mirror_gui.sync.privacy import PrivacyFilter
from mirror_gui.sync.second_look import SecondLook

WITNESSES = 3


class Sighting(Enum):
    NOTHING = auto()
    START_PAGE = auto()  # it alone has changed
    TEMPLATE = auto()
    UNCLEAR = auto()  # it failed, or leads elsewhere now


def watch(job: Job, client: Client, start: Node, stale: Container[str]) -> Sighting:
    """Asks for the start page. If that has changed, a few pages that should not have show whether all did."""
    has_changed = partial(_has_changed, job, client)
    if (changed := has_changed(start)) is None:
        return Sighting.UNCLEAR
    if not changed:
        return Sighting.NOTHING
    linked = (each for each in job.store.nodes.targets_of(start) if each.key != start.key)
    pages = [each for each in linked if each.original and is_page(each.media_type) and each.key not in stale]
    answers = [has_changed(each) for each in pages[:: len(pages) // WITNESSES or 1][:WITNESSES]]
    if None in answers or not answers:
        return Sighting.UNCLEAR
    return Sighting.TEMPLATE if any(answers) else Sighting.START_PAGE


def check_starred_pages(job: Job, client: Client) -> bool:
    """Marks as stale those that have changed or fail, and returns whether any does."""
    nodes = (node for path in job.site.starred for node in job.store.nodes.saved_at(path)[:1])
    pages = (node for node in nodes if node.original and is_page(node.media_type))
    stale = [page.key for page in pages if page.recheck or _has_changed(job, client, page) is not False]
    job.store.nodes.mark_stale(stale)
    return bool(stale)


def _has_changed(job: Job, client: Client, page: Node) -> bool | None:
    """Never asks conditionally: a page's date often stays when its template changes."""
    clean = partial(PrivacyFilter(job, client.jar).apply, is_wanted=True)
    request = Request(split_route(page.address)[0], obey_robots=job.site.rules.obey_robots)
    reply = client.fetch(request)
    if isinstance(reply, Crashed):
        raise reply.error
    if not (isinstance(reply, Downloaded) and isinstance(reply := clean(reply), Downloaded)):
        return None
    reply, made_up = SecondLook(job, client, clean, is_file=lambda _: False).settle(page, reply)
    reply.discard()
    if reply.digest == page.original:
        job.store.nodes.note_made_up(page, made_up)
    return reply.digest != page.original
