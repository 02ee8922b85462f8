"""The user's sign-ins for proxy servers. Each is kept under its proxy's "host:port", and goes only there."""

from collections.abc import Callable
from pathlib import Path

from mirror_gui.app.secrets import Secrets
from mirror_gui.model.cookies import SignIn
from mirror_gui.store.jsonfile import JsonFile

_REST_SECONDS = 23 * 3600  # of a rejected password: it is ready for the schedule's daily try


class ProxySignIns:
    """The keyring may wait for the user to unlock it, so the window gets and keeps passwords on a worker."""

    def __init__(self, home: Path, secrets: Secrets, clock: Callable[[], float]) -> None:
        self._file = JsonFile(home / "proxies.json")
        self._secrets, self._clock = secrets, clock

    @property
    def wanted(self) -> str:
        """The proxy that last turned a request away for want of a sign-in, or ""."""
        return str(self._file.get("wanted") or "")

    def note_wanted(self, proxy: str) -> None:
        if proxy != self.wanted:
            self._file.set("wanted", proxy)

    def note_rejected(self, proxy: str) -> None:
        if not self._is_resting(proxy):
            self._file.set(f"rejected {proxy}", self._clock())

    def usernames(self) -> dict[str, str]:
        names = (name for name in self._file.names() if name.startswith("user "))
        return {name.removeprefix("user "): str(self._file.get(name)) for name in names}

    def get(self, proxy: str) -> tuple[str, str] | None:
        username = self._file.get(f"user {proxy}")
        is_usable = username and not self._is_resting(proxy)
        password = self._secrets.get(_secret_name(proxy)) if is_usable else None
        return None if password is None else (str(username), password)

    def keep(self, proxy: str, sign_in: SignIn) -> bool:
        """Returns False if the password went into the private file, which the user should be told."""
        is_in_keyring = self._secrets.set(_secret_name(proxy), sign_in.password, sign_in.use_keyring)
        self._file.set(f"user {proxy}", sign_in.username)
        self._file.set(f"rejected {proxy}", None)
        return is_in_keyring

    def forget_all(self) -> None:
        for proxy in self.usernames():
            self._secrets.delete(_secret_name(proxy))
            self._file.set(f"user {proxy}", None)

    def _is_resting(self, proxy: str) -> bool:
        rejected_at = self._file.get(f"rejected {proxy}")
        return isinstance(rejected_at, int | float) and 0 <= self._clock() - rejected_at < _REST_SECONDS


def _secret_name(proxy: str) -> str:
    return f"proxy {proxy} password"
