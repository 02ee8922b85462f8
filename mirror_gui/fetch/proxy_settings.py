"""Reads this computer's proxy settings: the environment's, or else those of Windows, macOS, GNOME or KDE."""

import configparser
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.request import getproxies_environment

_SCHEMES = ("http", "https", "ftp", "all")  # a variable for any of them overrules the system
PLAIN_NAMES = "<local>"  # among the exceptions: every name without a dot


@dataclass(frozen=True, slots=True)
class ProxySettings:
    # Addresses by "http", "https" or "all". They may hold a password.
    fixed: Mapping[str, str] = field(default_factory=dict, repr=False)
    exceptions: tuple[str, ...] = ()  # hosts that the fixed proxies are not for
    script: str = ""  # the address or path of a PAC file
    detects: bool = False  # the network may name a PAC file (WPAD)


def read_settings() -> ProxySettings:
    variables = getproxies_environment()
    exceptions = tuple(map(_with_subdomains, _items(variables.get("no", ""))))
    fixed = {scheme: address for scheme, address in variables.items() if scheme in _SCHEMES}
    if "*" in exceptions:
        return ProxySettings()
    if fixed or "auto" in variables:
        return ProxySettings(fixed, exceptions, variables.get("auto", ""))
    system = _system_settings()
    return replace(system, exceptions=system.exceptions + exceptions)


def from_windows(detects: bool, script: str, proxies: str, exceptions: str) -> ProxySettings:
    """`proxies` is "host:port", or a list such as "http=host:port;socks=host:port"."""
    fixed = {}
    for item in _items(proxies):
        scheme, _, address = item.rpartition("=")
        if scheme.lower() == "socks":
            fixed["all"] = address if "://" in address else f"socks4://{address}"
        else:
            fixed.setdefault(scheme.lower() or "all", address)
    return ProxySettings(fixed, _items(exceptions), script, detects)


def from_macos(values: Mapping[str, Any]) -> ProxySettings:
    """`values` are those of SCDynamicStoreCopyProxies."""
    kinds = {"http": ("HTTP", "http"), "https": ("HTTPS", "http"), "all": ("SOCKS", "socks5")}
    fixed = {
        scheme: _address(protocol, values[f"{key}Proxy"], values.get(f"{key}Port"))
        for scheme, (key, protocol) in kinds.items()
        if values.get(f"{key}Enable") and values.get(f"{key}Proxy")
    }
    exceptions = [*map(str, values.get("ExceptionsList", ()))]
    exceptions += [PLAIN_NAMES] if values.get("ExcludeSimpleHostnames") else []
    script = values.get("ProxyAutoConfigURLString", "") if values.get("ProxyAutoConfigEnable") else ""
    return ProxySettings(fixed, tuple(exceptions), str(script), bool(values.get("ProxyAutoDiscoveryEnable")))


def from_gnome(listing: str) -> ProxySettings:
    """`listing` is what `gsettings list-recursively org.gnome.system.proxy` prints."""
    lines = re.findall(r"^org\.gnome\.system\.proxy\.?(\w*) (\S+) (.*)$", listing, re.MULTILINE)
    values = {f"{group} {key}".strip(): value.strip("'") for group, key, value in lines}
    if values.get("mode") == "auto":
        script = values.get("autoconfig-url", "")
        return ProxySettings(script=script, detects=not script)
    if values.get("mode") != "manual":
        return ProxySettings()
    kinds = {"http": ("http", "http"), "https": ("https", "http"), "all": ("socks", "socks5")}
    fixed = {
        scheme: _address(protocol, host, values.get(f"{group} port"))
        for scheme, (group, protocol) in kinds.items()
        if (host := values.get(f"{group} host"))
    }
    ignored = re.findall(r"'([^']+)'", values.get("ignore-hosts", ""))
    return ProxySettings(fixed, tuple(map(_with_subdomains, ignored)))


def from_kde(text: str) -> ProxySettings:
    """`text` is that of the file kioslaverc."""
    file = configparser.ConfigParser(strict=False, interpolation=None, allow_no_value=True)
    try:
        file.read_string(f"[top]\n{text}")
        values = {name: value or "" for name, value in file["Proxy Settings"].items()}
    except (configparser.Error, KeyError):
        return ProxySettings()
    kind = values.get("proxytype")
    if kind != "1":
        script = values.get("proxy config script", "") if kind == "2" else ""
        return ProxySettings(script=script, detects=kind == "3")
    kinds = {"http": ("httpproxy", "http"), "https": ("httpsproxy", "http"), "all": ("socksproxy", "socks5")}
    fixed = {
        scheme: f"{protocol}://{address.rpartition('://')[2].replace(' ', ':')}"
        for scheme, (key, protocol) in kinds.items()
        if (address := values.get(key))
    }
    return ProxySettings(fixed, tuple(map(_with_subdomains, _items(values.get("noproxyfor", "")))))


def _system_settings() -> ProxySettings:
    if sys.platform == "win32":
        from mirror_gui.fetch.windows import internet_options

        return from_windows(*internet_options())
    if sys.platform == "darwin":
        from SystemConfiguration import SCDynamicStoreCopyProxies

        return from_macos(SCDynamicStoreCopyProxies(None) or {})
    return _desktop_settings(os.environ.get("XDG_CURRENT_DESKTOP", ""))


def _desktop_settings(desktop: str) -> ProxySettings:
    try:
        if "KDE" in desktop:
            folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
            return from_kde((folder / "kioslaverc").read_text("utf-8", "replace"))
        if desktop:
            command = ["gsettings", "list-recursively", "org.gnome.system.proxy"]
            return from_gnome(subprocess.run(command, capture_output=True, timeout=5).stdout.decode())
    except (OSError, ValueError, subprocess.SubprocessError):
        pass
    return ProxySettings()


def _address(protocol: str, host: str, port: object) -> str:
    host = host.rpartition("://")[2].strip("/")
    return f"{protocol}://{host}" if port in (None, 0, "0") else f"{protocol}://{host}:{port}"


def _items(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,;]+", text))


def _with_subdomains(name: str) -> str:
    return f".{name}" if re.fullmatch(r"\w[\w.-]*[a-zA-Z][\w.-]*(:\d+)?", name) else name
