"""Takes the place of the fetch pool for a site that builds its pages with JavaScript."""

import queue
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import Self

from mirror_gui.errors import Cancelled
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Crashed, Downloaded, Failed, Reply, Request
from mirror_gui.fetch.pool import FetchPool
from mirror_gui.links.media import HTML, media_type_for
from mirror_gui.links.page_outline import has_scripts
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.model.reasons import Fault
from mirror_gui.store.nodes import NodeTable
from mirror_gui.sync.crawl.browser.renderer import Renderer, split_route
from mirror_gui.sync.job import Job


class RenderingPool:
    """Fetches everything as usual, then puts the pages that have scripts through the browser in turn."""

    def __init__(self, job: Job, client: Client, nodes: NodeTable, deliver: Callable[[Reply], None]) -> None:
        self._job, self._client, self._nodes, self._deliver = job, client, nodes, deliver
        self._pool = FetchPool(client, job.monitor, job.site.connections, self._sort)
        self._asked: dict[int, tuple[Request, str]] = {}  # by ticket, with the digest of the saved original
        self._waiting: queue.SimpleQueue[Downloaded | Failed | None] = queue.SimpleQueue()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._work, name="render", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._waiting.put(None)
        self._pool.__exit__()
        self._thread.join()
        while not self._waiting.empty():
            if isinstance(reply := self._waiting.get(), Downloaded):
                reply.file.unlink(missing_ok=True)

    def submit(self, request: Request) -> None:
        self._asked[request.ticket] = request, self._nodes.by_id[request.ticket].original
        self._pool.submit(replace(request, url=split_route(request.url)[0]))

    def _sort(self, reply: Reply) -> None:
        reply = replace(reply, request=self._asked[reply.request.ticket][0])
        if isinstance(reply, Downloaded | Failed) and _needs_the_browser(reply):
            self._waiting.put(reply)
        else:
            self._deliver(reply)

    def _work(self) -> None:
        renderer = None
        with suppress(Cancelled), ExitStack() as stack:
            while reply := self._waiting.get():
                try:
                    renderer = renderer or stack.enter_context(
                        closing(Renderer(self._job, self._client, self._check))
                    )
                    earlier = self._asked[reply.request.ticket][1]
                    if isinstance(reply, Downloaded):
                        self._deliver(renderer.page(reply, earlier))
                    else:
                        self._deliver(renderer.route(reply, earlier))
                except Cancelled:
                    raise
                except Exception as error:  # the coordinator raises it
                    self._deliver(Crashed(reply.request, error))
                    return

    def _check(self) -> None:
        self._job.monitor.check()
        if self._closed.is_set():
            raise Cancelled


def _needs_the_browser(reply: Downloaded | Failed) -> bool:
    if isinstance(reply, Failed):  # it may be a route that only a page's router knows
        may_be_route = reply.request.accept_page and not media_type_for(reply.request.url)
        return reply.fault is Fault.NOT_FOUND and may_be_route
    is_readable = reply.media_type == HTML and reply.size <= LARGEST_SCANNED_BYTES
    return is_readable and has_scripts(reply.file.read_bytes())
