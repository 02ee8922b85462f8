"""Opens a TCP connection to whichever of a host's addresses answers first (RFC 8305)."""

import errno
import os
import selectors
import socket
import time
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from mirror_gui.fetch.deadline import STEP_SECONDS
from mirror_gui.fetch.errors import FetchError, from_exception
from mirror_gui.model.reasons import Fault

HEAD_START_SECONDS = 0.25  # of each address over the next
_MOST_ADDRESSES = 4
_UNDER_WAY = {0, errno.EINPROGRESS, errno.EWOULDBLOCK, getattr(errno, "WSAEWOULDBLOCK", 0)}

Address = tuple[int, Any]  # the family, and what connect() takes


def look_up(name: str, port: int, first_family: int | None = None) -> list[Address]:
    """A host's addresses. IPv6 and IPv4 take turns, so a network that lacks one costs a single wait."""
    try:
        found = socket.getaddrinfo(name, port, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise FetchError(Fault.UNKNOWN_HOST, "Not a possible host name", host_down=True) from None
    preferred = [entry for entry in found if entry[0] == (first_family or found[0][0])]
    others = [entry for entry in found if entry not in preferred]
    mixed = [(entry[0], entry[4]) for pair in zip_longest(preferred, others) for entry in pair if entry]
    return list(mixed[:_MOST_ADDRESSES])


def dial(
    addresses: list[Address], seconds: float, vet: Callable[[str], None], check: Callable[[], None]
) -> tuple[socket.socket, str]:
    """Returns the socket and its IP address.

    `vet` may refuse an address before it is dialled, by raising FetchError. `check` raises to end the wait.
    """
    waiting, failures = list(addresses), []
    next_at = give_up_at = 0.0
    with selectors.DefaultSelector() as dialled:
        try:
            while waiting or dialled.get_map():
                check()
                now = time.monotonic()
                if waiting and (now >= next_at or not dialled.get_map()):
                    family, address = waiting.pop(0)
                    try:
                        vet(address[0])
                        dialled.register(_begin(family, address), selectors.EVENT_WRITE, address[0])
                        next_at, give_up_at = now + HEAD_START_SECONDS, now + seconds
                    except (OSError, FetchError) as error:
                        failures.append(from_exception(error, connecting=True))
                    continue
                if now >= give_up_at and not waiting:
                    failures.append(FetchError(Fault.TIMEOUT, f"No answer in {seconds:g} s", host_down=True))
                    break
                for key, _ in dialled.select(min(STEP_SECONDS, next_at - now) if waiting else STEP_SECONDS):
                    sock: Any = dialled.unregister(key.fileobj).fileobj
                    if not (code := sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)):
                        sock.settimeout(seconds)
                        return sock, key.data
                    sock.close()
                    failures.append(from_exception(_error(code), connecting=True))
                    next_at = now
        finally:
            for key in list(dialled.get_map().values()):
                loser: Any = dialled.unregister(key.fileobj).fileobj
                loser.close()
    # Having no IPv6 is not being offline: what another address answered says more.
    raise min(failures, key=lambda failure: failure.fault is Fault.NO_NETWORK)


def _begin(family: int, address: Any) -> socket.socket:
    sock = socket.socket(family, socket.SOCK_STREAM)
    try:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setblocking(False)
        if (code := sock.connect_ex(address)) not in _UNDER_WAY:
            raise _error(code)
    except BaseException:
        sock.close()
        raise
    return sock


def _error(code: int) -> OSError:
    """os.strerror does not know the codes of Windows' sockets."""
    return OSError(code, getattr(socket, "errorTab", {}).get(code) or os.strerror(code))
