"""Everything that one piece of work on a mirrored site needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from mirror_gui.destinations.protocol import Destination
from mirror_gui.errors import Remedy
from mirror_gui.fetch.auth import Credentials, ProxyPasswords
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Limits
from mirror_gui.model.cookies import SignedIn
from mirror_gui.model.site import SettingsLearned, Site
from mirror_gui.progress import Monitor
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.session import signed_in_run


@dataclass(frozen=True, slots=True)
class Job:
    site: Site
    store: SiteStore
    destination: Destination
    monitor: Monitor
    writer: str  # names this computer in the manifest
    clock: Callable[[], float]
    allowed: frozenset[Remedy] = frozenset()  # what the user has agreed to, for this run
    credentials: Credentials | None = None
    signed_in: SignedIn | None = None
    limits: Limits = field(default_factory=Limits)
    has_neighbours: bool = False  # other copies with a reader page stand in the same folder
    proxy_passwords: ProxyPasswords | None = None
    # Is told, after the requests, for how many seconds the site has asked to be left alone.
    note_wait: Callable[[float], None] = lambda _: None

    @property
    def is_signed_in(self) -> bool:
        return bool(self.credentials or self.signed_in)

    @property
    def may_click(self) -> bool:
        """Whether the recorder may use a page's controls."""
        return self.site.click_signed_in or not self.is_signed_in

    @contextmanager
    def client(self) -> Iterator[Client]:
        scratch = self.store.folder / "downloads"
        scratch.mkdir(exist_ok=True)
        client = Client(
            scratch,
            self.monitor,
            site_url=self.site.address,
            credentials=self.credentials,
            cookies=self.signed_in.cookies if self.signed_in else (),
            limits=self.limits,
            proxy_passwords=self.proxy_passwords,
            before_own_account=_start_again_signed_in,
        )
        try:
            with client, signed_in_run(self.site, self.signed_in, client):
                yield client
        finally:
            if (wait := client.wait_asked) is not None:
                self.note_wait(wait)


def _start_again_signed_in(account: str) -> None:
    """What a site shows the user's own account needs the same care as any signed-in page."""
    notice = f"The site uses Windows sign-in, so it is copied as {account} sees it."
    raise SettingsLearned(lambda _: {"username": account}, notice)
