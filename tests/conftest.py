"""Keeps every test away from the user's data, keyring and display, and from the network."""

import errno
import ipaddress
import os
import socket
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support.server import LoopbackSite

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.pop("DISPLAY", None)  # With one, the web engine tries GLX and warns, which fails a test.
if sys.platform == "win32":  # The offscreen platform does not know where the fonts are.
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
# Inherited by the processes that tests start: to them, this computer has no keyring.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
for _name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[_name]
# Any proxy variable switches the system's own settings off. This one is for nothing that tests ask for.
os.environ["FTP_PROXY"] = "unused.invalid"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def _as_number(host):
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _loopback_look_up(real):
    def look_up(host, *arguments, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if name in (None, "", "localhost") or _as_number(name):
            return real(host, *arguments, **options)
        if name.rstrip(".").endswith((".test", ".invalid")):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        raise socket.gaierror(socket.EAI_AGAIN, f"Tests may not look up {name}")

    return look_up


def _refuse_outside(sock, address):
    if sock.family in (socket.AF_INET, socket.AF_INET6) and address[0] != "localhost":
        number = _as_number(address[0])
        if not (number and number.is_loopback):
            raise OSError(errno.ENETUNREACH, f"Tests may not reach {address[0]}")


def _loopback_call(real):
    def call(sock, *arguments):
        _refuse_outside(sock, arguments[-1])
        return real(sock, *arguments)

    return call


@pytest.fixture(autouse=True, scope="session")
def _only_loopback(tmp_path_factory):
    """For the whole session, so that it also covers wider fixtures and threads that outlive a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MIRROR_GUI_HOME", str(tmp_path_factory.mktemp("home")))
        for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex"):
            patch.setattr(socket, name, _loopback_look_up(getattr(socket, name)))
        for name in ("connect", "connect_ex", "sendto"):
            patch.setattr(socket.socket, name, _loopback_call(getattr(socket.socket, name)))
        yield


@pytest.fixture(autouse=True)
def data_home(tmp_path_factory):
    """An empty data folder. It lies outside tmp_path, which tests often list."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MIRROR_GUI_HOME", str(folder))
        yield folder


@pytest.fixture(autouse=True)
def _no_keyring_left_over():
    yield
    if keyring := sys.modules.get("keyring"):
        keyring.set_keyring(keyring.core.load_env())


@pytest.fixture
def no_network(monkeypatch):
    """Every look-up fails as it does on a train."""

    def look_up(*_arguments, **_options):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


@pytest.fixture
def site():
    with LoopbackSite() as serving:
        yield serving


@pytest.fixture
def other_site():
    try:
        second = LoopbackSite(host="127.0.0.2")
    except OSError:  # macOS has only 127.0.0.1
        second = LoopbackSite()
    with second:
        yield second
