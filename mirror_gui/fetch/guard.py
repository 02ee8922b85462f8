"""Keeps a public site's links and redirects away from this computer and the local network."""

import ipaddress
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from mirror_gui.fetch.errors import Trouble
from mirror_gui.model.reasons import Fault

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


def is_private_address(number: str) -> bool:
    """Whether an IP address is anything but an ordinary one on the internet."""
    address = ipaddress.ip_address(number.partition("%")[0])
    if isinstance(address, ipaddress.IPv6Address):
        if address.is_site_local:
            return True
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return not address.is_global or address.is_multicast


class Guard:
    """Judges the very IP address that is about to be dialled, so a name cannot change its mind in between."""

    def __init__(self, site_url: str, is_private: Callable[[str], bool]) -> None:
        self._site_name = urlsplit(site_url).hostname or ""
        self._is_private = is_private
        self._site_is_private: bool | None = None  # settled once, by the first connection to the site

    def check(self, name: str, number: str) -> None:
        if not self._is_private(number):
            return
        if self._site_is_private is None:
            if name == self._site_name:
                return
            if numbers := _numbers_of(self._site_name):
                self._site_is_private = all(map(self._is_private, numbers))
        if not self._site_is_private:
            raise Trouble(Fault.PRIVATE_ADDRESS, f"{name} is at {number}")

    def connected(self, name: str, number: str) -> None:
        if self._site_is_private is None and name == self._site_name:
            self._site_is_private = self._is_private(number)

    def check_behind_proxy(self, name: str) -> None:
        """The proxy does the dialling, so all that can be judged is what the name means here."""
        for number in _numbers_of(name):
            self.check(name, number)


def _numbers_of(name: str) -> list[str]:
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        return []
