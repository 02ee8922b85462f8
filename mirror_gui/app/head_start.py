"""The first two requests for a site that is added and synced in one go.

They are sent while the engine is still loading, and serve both the look at the address and the sync.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mirror_gui.app.core import App
from mirror_gui.app.sign_in import split_sign_in
from mirror_gui.links.addresses import origin_of, typed_address
from mirror_gui.progress import Monitor
from mirror_gui.sync.fetch.client import Client
from mirror_gui.sync.fetch.head_start import EarlyReply, HeadStart
from mirror_gui.sync.fetch.identity import Identity
from mirror_gui.sync.fetch.messages import Request
from mirror_gui.sync.fetch.robots import robots_request
from mirror_gui.sync.listings.decoding import MOST_BYTES


@contextmanager
def head_start_on(app: App, text: str, with_robots: bool) -> Iterator[HeadStart | None]:
    """None for an address that holds a sign-in. `with_robots` takes a second connection."""
    address, username, _ = split_sign_in(typed_address(text))
    if username:
        yield None
        return
    identity, until_left = Identity(None, ()), Monitor()

    def fetch(request: Request, head_start: HeadStart | None) -> EarlyReply:
        with (
            TemporaryDirectory(dir=app.home, ignore_cleanup_errors=True) as scratch,
            Client(
                Path(scratch), until_left, site_url=address, limits=app.limits, head_start=head_start
            ) as client,
        ):
            return EarlyReply.of(client.fetch(request))

    with ThreadPoolExecutor(2, "head-start") as threads:
        try:
            page = Request(address, max_bytes=MOST_BYTES)
            replies = {address: threads.submit(fetch, page, HeadStart(identity, {}))}
            if with_robots:  # as a stranger, or its session cookie could replace the page's
                robots = robots_request(origin_of(address))
                replies[robots.url] = threads.submit(fetch, robots, None)
            yield HeadStart(identity, replies)
        finally:
            until_left.cancel()
