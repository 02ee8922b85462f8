"""The user's sign-ins for proxy servers. Each is kept under its proxy's "host:port", and goes only there."""

from pathlib import Path

from mirror_gui.app.secrets import Secrets
from mirror_gui.model.cookies import SignIn
from mirror_gui.store.jsonfile import JsonFile

_WANTED = "wanted"  # no proxy has this name, since it has no port


class ProxySignIns:
    """The keyring may wait for the user to unlock it, so the window gets and keeps passwords on a worker."""

    def __init__(self, home: Path, secrets: Secrets) -> None:
        self._file = JsonFile(home / "proxies.json")
        self._secrets = secrets

    @property
    def wanted(self) -> str:
        """The proxy that last turned a request away for want of a sign-in, or ""."""
        return str(self._file.get(_WANTED) or "")

    def note_wanted(self, proxy: str) -> None:
        if proxy != self.wanted:
            self._file.set(_WANTED, proxy)

    def usernames(self) -> dict[str, str]:
        return {proxy: str(self._file.get(proxy)) for proxy in self._file.names() if proxy != _WANTED}

    def get(self, proxy: str) -> tuple[str, str] | None:
        username = self._file.get(proxy)
        password = self._secrets.get(_secret_name(proxy)) if username else None
        return None if password is None else (str(username), password)

    def keep(self, proxy: str, sign_in: SignIn) -> bool:
        """Returns False if the password went into the private file, which the user should be told."""
        is_in_keyring = self._secrets.set(_secret_name(proxy), sign_in.password, sign_in.use_keyring)
        self._file.set(proxy, sign_in.username)
        return is_in_keyring

    def forget_all(self) -> None:
        for proxy in self.usernames():
            self._secrets.delete(_secret_name(proxy))
            self._file.set(proxy, None)


def _secret_name(proxy: str) -> str:
    return f"proxy {proxy} password"
