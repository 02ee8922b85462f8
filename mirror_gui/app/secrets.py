"""Passwords and tokens: in the system's keyring, or else in a file that only this user can read."""

import sys
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

from mirror_gui.errors import MirrorError
from mirror_gui.store.jsonfile import JsonFile

if TYPE_CHECKING:
    from mirror_gui.fetch.auth import ProxyPasswords

SERVICE = "Site Mirror"
# Windows takes 2,560 bytes of UTF-16. Elsewhere a secret stays whole: macOS asks the user about each item.
_LONGEST_IN_KEYRING = 1200 if sys.platform == "win32" else sys.maxsize


class Secrets:
    """The keyring may wait for the user to unlock it, so the window calls these on a worker."""

    def __init__(self, home: Path, allows_ambient_credentials: bool = False) -> None:
        self.home = home
        self.allows_ambient_credentials = allows_ambient_credentials
        self.proxy_passwords: ProxyPasswords | None = None  # for the backends, which are given only this
        self._file = JsonFile(home / "secrets.json", mode=0o600)
        self._in_keyring = JsonFile(home / "secrets-in-keyring.json")
        self._to_delete = JsonFile(home / "secrets-to-delete.json")  # the keyring was locked at the time

    @property
    def private_file(self) -> Path:
        return self._file.file

    def set(self, name: str, secret: str, use_keyring: bool = True) -> bool:
        """Returns False if it went into the private file, which the user should be told."""
        self.delete(name)
        entry = f"{name} {token_hex(4)}"  # several data folders may share one keyring
        if use_keyring and _put_in_keyring(entry, secret):
            self._in_keyring.set(name, entry)
            return True
        self._file.set(name, secret)
        return False

    def has(self, name: str) -> bool:
        return bool(self._in_keyring.get(name)) or self.is_in_file(name)

    def is_in_file(self, name: str) -> bool:
        return self._file.get(name) is not None

    def get(self, name: str) -> str | None:
        self._finish_deleting()
        if not (entry := self._in_keyring.get(name)):
            secret: str | None = self._file.get(name)
            return secret
        import keyring

        try:
            return "".join(keyring.get_password(SERVICE, part) or "" for part in _parts(entry)) or None
        except Exception as error:  # back ends raise their platform's own errors
            raise MirrorError(
                "The keyring that holds your sign-in is locked, or cannot be reached.",
                "Unlock it and try again. For a scheduled command, sign in once more with --no-keyring.",
                type(error).__name__,
            ) from None

    def delete(self, name: str) -> None:
        """Forgets a secret.

        If the keyring is locked, the secret goes when one is next asked for, as every sync does.
        """
        self._file.set(name, None)
        if entry := self._in_keyring.get(name):
            self._to_delete.set(entry, True)
            self._in_keyring.set(name, None)
        self._finish_deleting()

    def _finish_deleting(self) -> None:
        for entry in self._to_delete.names():
            if not _delete_from_keyring(entry):
                break
            self._to_delete.set(entry, None)


def _parts(name: str) -> list[str]:
    """A long secret may be kept in pieces."""
    import keyring

    parts = [name]
    while keyring.get_password(SERVICE, following := f"{name}#{len(parts)}") is not None:
        parts.append(following)
    return parts


def _put_in_keyring(name: str, secret: str) -> bool:
    import keyring

    try:
        for number, start in enumerate(range(0, max(1, len(secret)), _LONGEST_IN_KEYRING)):
            part = f"{name}#{number}" if number else name
            keyring.set_password(SERVICE, part, secret[start : start + _LONGEST_IN_KEYRING])
        # A disabled keyring accepts anything and keeps nothing.
        return "".join(keyring.get_password(SERVICE, part) or "" for part in _parts(name)) == secret
    except Exception:
        return False


def _delete_from_keyring(name: str) -> bool:
    import keyring

    try:
        for part in reversed(_parts(name)):  # so that the rest is found again after a failure
            if keyring.get_password(SERVICE, part) is not None:
                keyring.delete_password(SERVICE, part)
    except Exception:
        return False
    return True
