"""Stand-ins for the services. Dropbox's SDK is pointed at its own before anything imports it."""

import atexit
import json
import os
from contextlib import closing
from functools import cache

import pytest
from botocore.loaders import create_loader

from mirror_gui.app.app import App
from mirror_gui.app.s3 import save_keys
from mirror_gui.destinations.backends import destination_at
from mirror_gui.progress import Monitor
from tests.support import s3_store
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


@pytest.fixture(scope="session")
def _s3_server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in s3_store.environment(tmp_path_factory.mktemp("aws")).items():
            patch.setenv(name, value)
        patch.setattr("botocore.session.create_loader", cache(create_loader))  # reads S3's model only once
        with closing(s3_store.Server()) as server:
            yield server


@pytest.fixture
def store(_s3_server, monkeypatch, tmp_path_factory):
    """An empty bucket, on a computer with no AWS settings. Retries do not wait."""
    for name, value in s3_store.environment(tmp_path_factory.mktemp("aws")).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("mirror_gui.destinations.remote.FIRST_WAIT", 0)
    return _s3_server.new_store()


@pytest.fixture
def ambient_keys(store, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", s3_store.KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", s3_store.SECRET)
    monkeypatch.setenv("AWS_ENDPOINT_URL", store.endpoint)


@pytest.fixture
def given_keys(app, store):
    save_keys(app, store.bucket, s3_store.KEY_ID, s3_store.SECRET, store.endpoint, "", Monitor())
    store.take_calls()
    return store


@pytest.fixture
def to_s3(app, given_keys, tmp_path):
    """Sends to kit/ in the store's bucket."""
    return Sender(lambda: destination_at(f"s3://{given_keys.bucket}/kit", app.secrets), tmp_path / "sources")


@pytest.fixture
def client_folder(data_home, tmp_path):
    """A folder that the desktop client has recorded as its own."""
    folder = (tmp_path / "Dropbox").resolve()
    folder.mkdir()
    (data_home / ".dropbox").mkdir()
    (data_home / ".dropbox" / "info.json").write_text(json.dumps({"personal": {"path": str(folder)}}))
    return folder
