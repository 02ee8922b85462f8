"""Keeps a public site's links and redirects away from this computer and the local network."""

import ipaddress
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from mirror_gui.fetch.errors import FetchError
from mirror_gui.model.reasons import Fault

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


def is_private_address(ip: str) -> bool:
    """Whether an IP address is anything but an ordinary one on the internet."""
    address = ipaddress.ip_address(ip.partition("%")[0])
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

    def check(self, name: str, ip: str) -> None:
        if not self._is_private(ip):
            return
        if self._site_is_private is None:
            if name == self._site_name:
                return
            if ips := _addresses_of(self._site_name):
                self._site_is_private = all(map(self._is_private, ips))
        if not self._site_is_private:
            raise FetchError(Fault.PRIVATE_ADDRESS, f"{name} is at {ip}")

    def connected(self, name: str, ip: str) -> None:
        if self._site_is_private is None and name == self._site_name:
            self._site_is_private = self._is_private(ip)

    def check_behind_proxy(self, name: str) -> None:
        """The proxy does the dialling, so all that can be judged is what the name means here."""
        for ip in _addresses_of(name):
            self.check(name, ip)


def _addresses_of(name: str) -> list[str]:
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        return []
