"""The guards of tests/conftest.py, tried without anything that could reach a network if they failed."""

import errno
import socket

import pytest


def test_an_outside_name_is_not_looked_up():
    with pytest.raises(socket.gaierror, match="Tests may not"):
        socket.getaddrinfo("site.example", 80, flags=socket.AI_NUMERICHOST)


def test_an_outside_address_is_not_dialled():
    closed = socket.socket()
    closed.close()
    with pytest.raises(OSError, match="Tests may not") as caught:
        closed.connect(("192.0.2.1", 80))
    assert caught.value.errno == errno.ENETUNREACH
