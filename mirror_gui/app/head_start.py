"""The first two requests for a site that is added and synced in one go.

They are sent while the engine is still loading, and serve both the look at the address and the sync.
"""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Self

from mirror_gui.app.core import App
from mirror_gui.app.passing_client import passing_client
from mirror_gui.app.sign_in import split_sign_in
from mirror_gui.links.addresses import origin_of, typed_address
from mirror_gui.progress import Monitor
from mirror_gui.sync.fetch.early import EarlyReplies, EarlyReply
from mirror_gui.sync.fetch.messages import Downloaded, Failed, Fault, Reply, Request
from mirror_gui.sync.fetch.robots import robots_request
from mirror_gui.sync.listings.decoding import MOST_BYTES
from mirror_gui.sync.listings.model import Listing

ROBOTS_PATIENCE_SECONDS = 2  # after that the sync asks for itself


class HeadStart:
    """It asks for nothing if there is a sign-in. `with_robots` takes a second connection."""

    def __init__(self, app: App, text: str, signs_in: bool, with_robots: bool) -> None:
        self._app = app
        self._address, username, _ = split_sign_in(typed_address(text))
        self._stop = Monitor()
        self._threads = ThreadPoolExecutor(2, "head-start")
        self._replies: dict[str, Future[EarlyReply]] = {}
        self._sitemaps: dict[str, Listing] = {}  # the look fills it in for the sync
        if not (signs_in or username):
            self._ask(Request(self._address, max_bytes=MOST_BYTES))
            if with_robots:
                self._ask(robots_request(origin_of(self._address)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.cancel()
        self._threads.shutdown()

    def for_the_look(self, monitor: Monitor) -> EarlyReplies:
        """Also a failure, so that a dead site is not waited for twice."""
        monitor.report("Contacting the site")
        reply = self._replies.get(self._address)
        return EarlyReplies({self._address: monitor.wait_for(reply)} if reply else {}, self._sitemaps)

    def for_the_sync(self) -> EarlyReplies:
        """No trouble, which may have passed by now, and no redirect, which may have been good only once."""
        done = wait(self._replies.values(), ROBOTS_PATIENCE_SECONDS).done
        come = {url: each.result() for url, each in self._replies.items() if each in done}
        settled = {url: each for url, each in come.items() if _is_settled(each.reply)}
        return EarlyReplies(settled, self._sitemaps)

    def _ask(self, request: Request) -> None:
        self._replies[request.url] = self._threads.submit(self._fetch, request)

    def _fetch(self, request: Request) -> EarlyReply:
        with passing_client(self._app, self._address, self._stop) as client:
            reply = client.fetch(request)
            body = reply.file.read_bytes() if isinstance(reply, Downloaded) else b""
            return EarlyReply(reply, body, tuple(client.jar))


def _is_settled(reply: Reply) -> bool:
    return isinstance(reply, Downloaded) or (isinstance(reply, Failed) and reply.fault is Fault.NOT_FOUND)
