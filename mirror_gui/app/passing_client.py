"""A client for an address that is not a site yet, and so has no store to download into."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http.cookiejar import Cookie
from pathlib import Path
from tempfile import TemporaryDirectory

from mirror_gui.app.core import App
from mirror_gui.progress import Monitor
from mirror_gui.sync.fetch.client import Client, Credentials


@contextmanager
def passing_client(
    app: App,
    address: str,
    monitor: Monitor,
    credentials: Credentials | None = None,
    cookies: Iterable[Cookie] = (),
) -> Iterator[Client]:
    with (
        TemporaryDirectory(dir=app.home, ignore_cleanup_errors=True) as scratch,
        Client(
            Path(scratch),
            monitor,
            site_url=address,
            credentials=credentials,
            cookies=cookies,
            limits=app.limits,
        ) as client,
    ):
        yield client
