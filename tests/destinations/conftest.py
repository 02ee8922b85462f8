"""Points Dropbox's SDK at the stand-in before anything imports it, here and in the processes of tests."""

import atexit
import json
import os

import pytest

from mirror_gui.app.app import App
from mirror_gui.destinations.backends import destination_at
from tests.support.deliveries import Sender
from tests.support.dropbox_stand_in.server import Server, StandIn
from tests.support.dropbox_stand_in.signing_in import sign_in

if os.environ.get("MIRROR_GUI_TEST_DROPBOX_TOKEN"):
    _server = None

    @pytest.fixture(autouse=True, scope="session")
    def _only_loopback():
        """The run against a real account is the one that may use the network."""

else:
    _server = Server()
    atexit.register(_server.server_close)
    os.environ.update(_server.environment)


@pytest.fixture(scope="session")
def _authority_file(tmp_path_factory):
    if _server is None:
        pytest.skip("the SDK is pointed at a real account")
    file = tmp_path_factory.mktemp("stand-in") / "authority.pem"
    _server.start(file)
    yield file
    _server.shutdown()


@pytest.fixture
def stand_in(_authority_file, monkeypatch):
    """An empty Dropbox. Retries do not wait."""
    monkeypatch.setenv("SSL_CERT_FILE", str(_authority_file))
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "MIRROR_GUI_DROPBOX_APP_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("mirror_gui.destinations.remote.FIRST_WAIT", 0)
    _server.stand_in = StandIn()
    return _server.stand_in


@pytest.fixture
def app(data_home):
    return App(data_home)


@pytest.fixture
def signed_in(app, stand_in):
    sign_in(app, stand_in)
    stand_in.take_calls()
    return stand_in


@pytest.fixture
def to_dropbox(app, signed_in, tmp_path):
    """Sends to /Kit in the stand-in."""
    return Sender(lambda: destination_at("dropbox:/Kit", app.secrets), tmp_path / "sources")


@pytest.fixture
def client_folder(data_home, tmp_path):
    """A folder that the desktop client has recorded as its own."""
    folder = (tmp_path / "Dropbox").resolve()
    folder.mkdir()
    (data_home / ".dropbox").mkdir()
    (data_home / ".dropbox" / "info.json").write_text(json.dumps({"personal": {"path": str(folder)}}))
    return folder
