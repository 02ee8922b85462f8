"""Chooses the proxy for an address as a browser does: by the PAC file, or else by the fixed settings."""

import ipaddress
import logging
import re
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.proxy_settings import PLAIN_NAMES, ProxySettings, read_settings
from mirror_gui.model.reasons import Fault

if TYPE_CHECKING:
    from mirror_gui.fetch.pac import ProxyScript

log = logging.getLogger(__name__)

USUAL_PORTS = {"http": 80, "https": 443, "socks4": 1080, "socks5": 1080}
_SPELLINGS = {"socks": "socks5", "socks5h": "socks5", "socks4a": "socks4"}
_IN_SCRIPTS = {"proxy": "http", "socks": "socks4"}


@dataclass(frozen=True, slots=True)
class Proxy:
    scheme: str  # a key of USUAL_PORTS
    host: str
    port: int
    username: str = ""
    password: str = field(default="", repr=False)

    @property
    def name(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class ProxyChooser:
    """The choices of one run. Any thread may ask."""

    def __init__(self, settings: ProxySettings | None = None) -> None:
        self.settings = settings or read_settings()
        self.trouble = ""  # why the PAC file that the settings name was passed over
        self._lock = threading.Lock()
        self._script: ProxyScript | None = None
        self._wants_script = bool(self.settings.script or self.settings.detects)
        self._is_closed = False
        self._chosen: dict[tuple[str, str], list[Proxy | None]] = {}

    def choices(self, url: str) -> list[Proxy | None]:
        """The ways to try, in order. None is a direct connection. Raises FetchError for an invalid proxy."""
        parts = urlsplit(url)
        scheme, host, authority = parts.scheme, parts.hostname or "", parts.netloc.rpartition("@")[2]
        if _is_this_computer(host):
            return [None]
        with self._lock:
            if (scheme, authority) not in self._chosen:
                scripted = self._by_script(f"{scheme}://{authority}/", host)
                port = parts.port or USUAL_PORTS.get(scheme, 0)
                self._chosen[scheme, authority] = scripted or [self._fixed(scheme, host, port)]
            return self._chosen[scheme, authority]

    def close(self) -> None:
        self._is_closed = True
        if self._script:
            self._script.close()

    def _by_script(self, url: str, host: str) -> list[Proxy | None]:
        if not (self._wants_script or self._script):
            return []
        from mirror_gui.fetch.pac import ProxyScript, ScriptFailed

        if self._wants_script:
            self._wants_script = False
            if (address := self.settings.script or _detected_script()) and not self._is_closed:
                self._script = ProxyScript(address)
        try:
            return _parse_answer(self._script.answer(url, host)) if self._script else []
        except ScriptFailed as failure:  # as on a laptop that is away from the office
            if self.settings.script and not self.trouble:
                self.trouble = f"This computer’s proxy script {failure}"
                log.warning("%s, and is passed over", self.trouble)
            return []

    def _fixed(self, scheme: str, host: str, port: int) -> Proxy | None:
        address = self.settings.fixed.get(scheme) or self.settings.fixed.get("all")
        if not address or any(_excepts(rule, scheme, host, port) for rule in self.settings.exceptions):
            return None
        if proxy := parse_proxy(address):
            return proxy
        raise FetchError(Fault.PROXY, "The proxy’s address is not valid", host_down=True)


def parse_proxy(address: str) -> Proxy | None:
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        scheme = _SPELLINGS.get(parts.scheme, parts.scheme)
        sign_in = unquote(parts.username or ""), unquote(parts.password or "")
        port = parts.port or USUAL_PORTS[scheme]
    except (ValueError, KeyError):
        return None
    return Proxy(scheme, parts.hostname, port, *sign_in) if parts.hostname and scheme in USUAL_PORTS else None


def _parse_answer(answer: str) -> list[Proxy | None]:
    choices: list[Proxy | None] = []
    for item in answer.lower().split(";"):
        match item.split():
            case ["direct"]:
                choices.append(None)
            case [kind, address] if proxy := parse_proxy(f"{_IN_SCRIPTS.get(kind, kind)}://{address}"):
                choices.append(proxy)
    return choices or [None]


def _detected_script() -> str:
    if sys.platform == "win32":
        from mirror_gui.fetch.windows import detected_script

        return detected_script()
    return "http://wpad/wpad.dat"


def _excepts(rule: str, scheme: str, host: str, port: int) -> bool:
    """Whether an exception covers an origin. It is a pattern, a ".domain" or a range of IP addresses."""
    only_scheme, _, rule = rule.lower().rpartition("://")
    if only_scheme not in ("", scheme):
        return False
    if rule == PLAIN_NAMES:
        return "." not in host and ":" not in host
    if short := re.fullmatch(r"(\d+(?:\.\d+){0,2})(/\d+)", rule):  # macOS writes 169.254/16
        rule = short[1] + ".0" * (3 - short[1].count(".")) + short[2]
    with suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(rule.strip("[]"), strict=False)
    pattern = rule.rstrip("/").removesuffix(f":{port}").strip("[]")
    return f".{host}".endswith(pattern) if pattern.startswith(".") else fnmatchcase(host, pattern)


def _is_this_computer(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
