"""What Windows knows about the network: Internet Options, the network's PAC file, and security zones."""

import ctypes
import sys
from ctypes import POINTER, byref, c_void_p, c_wchar_p
from ctypes.wintypes import BOOL, DWORD

assert sys.platform == "win32"

_BY_DHCP_AND_DNS = 3
_RELEASE, _MAP_URL_TO_ZONE, _PROCESS_URL_ACTION = 2, 5, 7  # places in IInternetSecurityManager
_CREDENTIALS_USE, _NO_UI = 0x1A00, 1
_SILENT_LOGON, _MUST_PROMPT, _SILENT_IN_INTRANET = 0, 0x10000, 0x20000
_INTRANET, _INTERNET = 1, 3


class _ProxyConfig(ctypes.Structure):
    _fields_ = (("detects", BOOL), ("script", c_void_p), ("proxies", c_void_p), ("exceptions", c_void_p))


def internet_options() -> tuple[bool, str, str, str]:
    """Whether to detect settings, the PAC file, the proxies and their exceptions, group policy included."""
    config = _ProxyConfig()
    if not ctypes.windll.winhttp.WinHttpGetIEProxyConfigForCurrentUser(byref(config)):
        return False, "", "", ""
    return bool(config.detects), _take(config.script), _take(config.proxies), _take(config.exceptions)


def detected_script() -> str:
    """The address of the PAC file that the network names, if it names one. It may take seconds."""
    address = c_void_p()
    found = ctypes.windll.winhttp.WinHttpDetectAutoProxyConfigUrl(_BY_DHCP_AND_DNS, byref(address))
    return _take(address.value) if found else ""


def zone_allows_silent_logon(url: str) -> bool:
    """Whether the address's security zone lets a browser sign in as the user without asking."""
    manager, zone, policy = c_void_p(), DWORD(_INTERNET), DWORD(_MUST_PROMPT)
    has_com = ctypes.windll.ole32.CoInitialize(None) >= 0
    try:
        if ctypes.windll.urlmon.CoInternetCreateSecurityManager(None, byref(manager), 0) != 0:
            return False
        address, size = c_wchar_p(url), DWORD(ctypes.sizeof(policy))
        action = DWORD(_CREDENTIALS_USE), ctypes.pointer(policy), size, c_void_p(), DWORD(0)
        results = (
            _call(manager, _MAP_URL_TO_ZONE, address, ctypes.pointer(zone), DWORD(0)),
            _call(manager, _PROCESS_URL_ACTION, address, *action, DWORD(_NO_UI), DWORD(0)),
        )
        _call(manager, _RELEASE)
    finally:
        if has_com:
            ctypes.windll.ole32.CoUninitialize()
    is_allowed = policy.value == _SILENT_IN_INTRANET and zone.value <= _INTRANET
    return min(results) >= 0 and (is_allowed or policy.value == _SILENT_LOGON)


def policy(key: str, name: str) -> str:
    """A text that group policy sets for this computer or this user, or ""."""
    import winreg

    for hive in (winreg.HKEY_LOCAL_MACHINE, winreg.HKEY_CURRENT_USER):
        try:
            with winreg.OpenKey(hive, rf"Software\Policies\{key}") as opened:
                return str(winreg.QueryValueEx(opened, name)[0])
        except OSError:
            continue
    return ""


def _call(instance: c_void_p, place: int, *arguments: object) -> int:
    """Calls a method of a COM object."""
    methods = ctypes.cast(instance, POINTER(POINTER(c_void_p)))[0]
    prototype = ctypes.WINFUNCTYPE(ctypes.c_long, c_void_p, *map(type, arguments))
    return int(prototype(methods[place])(instance, *arguments))


def _take(pointer: int | None) -> str:
    """Reads a string that Windows has allocated for the caller, and frees it."""
    if not pointer:
        return ""
    text = ctypes.wstring_at(pointer)
    ctypes.windll.kernel32.GlobalFree(c_void_p(pointer))
    return text
