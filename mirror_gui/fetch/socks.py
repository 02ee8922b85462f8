"""Asks a SOCKS proxy for a connection: version 5 (RFC 1928 and 1929), or 4 and 4a."""

import ipaddress
import math
import socket
from contextlib import suppress

from mirror_gui.fetch.challenges import Challenger, Reason, Unanswered
from mirror_gui.fetch.errors import FetchError
from mirror_gui.model.reasons import Fault

_OPEN, _BY_PASSWORD = b"\0", b"\2"
_REFUSALS = {
    2: "its rules forbid the site",
    3: "it cannot reach the site’s network",
    4: "it cannot find or reach the site",
    5: "the site refused the connection",
    6: "the site did not answer",
}


def connect_by_socks5(sock: socket.socket, host: str, port: int, challenger: Challenger) -> None:
    """The proxy looks the name up. Raises Unanswered if it wants another password."""
    sock.sendall(b"\5\2" + _OPEN + _BY_PASSWORD)
    greeting = _read(sock, 2)
    if greeting == b"\5" + _BY_PASSWORD:
        _sign_in(sock, challenger)
    elif greeting != b"\5" + _OPEN:
        raise Unanswered(Reason.UNSUPPORTED) if greeting[0] == 5 else _failure("it does not speak SOCKS 5")
    try:
        number = ipaddress.ip_address(host)
        place = (b"\1" if number.version == 4 else b"\4") + number.packed
    except ValueError:
        place = b"\3" + _counted(host)
    sock.sendall(b"\5\1\0" + place + port.to_bytes(2))
    _, status, _, kind = _read(sock, 4)
    if status:
        raise _failure(_REFUSALS.get(status, f"error {status}"))
    _read(sock, ({1: 4, 4: 16}.get(kind) or _read(sock, 1)[0]) + 2)


def connect_by_socks4(sock: socket.socket, host: str, port: int, username: str) -> None:
    """Version 4 takes only IPv4 addresses. A name that is unknown here is sent in the way of 4a."""
    number, name = b"\0\0\0\1", host.encode() + b"\0"
    with suppress(OSError, UnicodeError):
        number, name = socket.inet_aton(socket.gethostbyname(host)), b""
    sock.sendall(b"\4\1" + port.to_bytes(2) + number + username.encode() + b"\0" + name)
    if _read(sock, 8)[:2] != b"\0\x5a":
        raise _failure("it refused, or cannot reach the site")


def _sign_in(sock: socket.socket, challenger: Challenger) -> None:
    if challenger.rejections_left <= 0:
        raise Unanswered(Reason.REJECTED)
    if not (who := challenger.credentials()):
        raise Unanswered(Reason.NO_PASSWORD)
    sock.sendall(b"\1" + _counted(who.username) + _counted(who.password))
    if _read(sock, 2)[1]:
        challenger.rejections_left -= 1
        raise Unanswered(Reason.REJECTED)
    challenger.rejections_left = math.inf


def _counted(text: str) -> bytes:
    if len(data := text.encode()) > 255:
        raise _failure("a name or password is too long for it")
    return bytes([len(data)]) + data


def _read(sock: socket.socket, count: int) -> bytes:
    data = b""
    while len(data) < count:
        if not (piece := sock.recv(count - len(data))):
            raise _failure("it hung up")
        data += piece
    return data


def _failure(why: str) -> FetchError:
    return FetchError(Fault.PROXY, f"The SOCKS proxy made no connection: {why}", host_down=True)
