"""Asks about a few documents at each quick check, since one that is replaced in place moves no date."""

import queue

from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Crashed, Downloaded, Failed, NotModified, Redirected, Reply, Request
from mirror_gui.fetch.pool import FetchPool
from mirror_gui.links.addresses import family_of, split_fragment
from mirror_gui.links.media import is_document, is_page
from mirror_gui.model.reasons import Fault
from mirror_gui.model.site import CopyRules
from mirror_gui.store.nodes import Node, Status
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.download_log import DownloadLog
from mirror_gui.sync.job import Job
from mirror_gui.sync.privacy import PrivacyFilter
from mirror_gui.sync.rules import Rulebook

DOCUMENTS_IN_TURN = 20
MOST_BYTES = 50 * 1024 * 1024  # of documents that can be checked only by downloading them


def check_documents(job: Job, client: Client, comparison: Comparison) -> bool:
    """Asks about the starred documents and the next few. Returns whether any has changed or failed.

    The crawl then finds it in the download log, or marked as stale.
    """
    starred = (node for path in job.site.starred for node in job.store.nodes.at(path) if _is_asked_for(node))
    due = {
        node.id: node
        for node in (*starred, *_next_in_turn(job))
        if not (node.recheck or comparison.is_stale(node))
    }
    if not due:
        return False
    replies: queue.SimpleQueue[Reply] = queue.SimpleQueue()
    privacy, found = PrivacyFilter(job), False
    with (
        FetchPool(client, job.monitor, job.site.connections, replies.put) as pool,
        DownloadLog(job.store) as log,
    ):
        for node in due.values():
            pool.submit(_request_for(node, job.site.rules))
        for done in range(len(due)):
            job.monitor.report("Checking documents", done, len(due))
            reply = job.monitor.next_from(replies)
            node = due[reply.request.ticket]
            reply = privacy.apply(reply, is_wanted=True) if isinstance(reply, Downloaded) else reply
            if isinstance(reply, Crashed):
                raise reply.error
            if isinstance(reply, Downloaded):
                if reply.digest == node.original:
                    reply.discard()
                    continue
                log.add(node.key, comparison.stamp(node.key, reply.media_type), reply)
            elif _is_as_before(job, comparison.rulebook, node, reply):
                continue
            else:
                job.store.nodes.mark_stale([node.key])
            found = True
    return found


def _is_asked_for(node: Node) -> bool:
    return node.status is Status.REDIRECT or (node.status is Status.SAVED and not is_page(node.media_type))


def _next_in_turn(job: Job) -> list[Node]:
    """Documents, and the addresses that redirect to them, from where the last check left off."""
    last, chosen, budget = job.store.state.last_document_checked, list[Node](), MOST_BYTES
    for node in job.store.nodes.leading_to(is_document, last, DOCUMENTS_IN_TURN):
        budget -= 0 if node.etag or node.last_modified else node.size
        if chosen and budget < 0:
            break
        chosen.append(node)
    if chosen and chosen[-1].key != last:
        job.store.state.last_document_checked = chosen[-1].key
    return chosen


def _request_for(node: Node, rules: CopyRules) -> Request:
    is_saved = node.status is Status.SAVED
    return Request(
        node.address,
        node.id,
        etag=node.etag if is_saved else "",
        last_modified=node.last_modified if is_saved else "",
        max_bytes=rules.max_file_bytes,
        accept_page=False,
        obey_robots=rules.obey_robots,
        saved_digest=node.original,
    )


def _is_as_before(job: Job, rulebook: Rulebook, node: Node, reply: NotModified | Redirected | Failed) -> bool:
    if isinstance(reply, Redirected):
        key = rulebook.key_of(split_fragment(reply.location)[0])
        target = job.store.nodes.by_id(node.redirect_to)
        return target is not None and target.key == key
    # A signed address expires, and only its page can give a new one.
    has_expired = isinstance(reply, Failed) and reply.fault is Fault.FORBIDDEN
    return isinstance(reply, NotModified) or (has_expired and family_of(node.key, False) != node.key)
