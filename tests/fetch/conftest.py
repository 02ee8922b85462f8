import sys
from contextlib import ExitStack
from dataclasses import replace

import pytest
import trustme

from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Limits
from mirror_gui.progress import Monitor


@pytest.fixture
def monitor():
    return Monitor()


@pytest.fixture
def scratch(tmp_path):
    return tmp_path / "scratch"


@pytest.fixture
def make_client(scratch, monitor, site):
    """Retries do not wait. `limits` is a dict of those to change."""
    with ExitStack() as stack:

        def make(limits=None, site_url=site.url, **options):
            chosen = replace(Limits(backoff_seconds=0), **(limits or {}))
            return stack.enter_context(Client(scratch, monitor, site_url=site_url, limits=chosen, **options))

        yield make


@pytest.fixture
def client(make_client):
    return make_client()


@pytest.fixture
def authority(tmp_path, monkeypatch):
    """A company's own certificate authority."""
    made = trustme.CA()
    made.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    return made


@pytest.fixture
def domain(tmp_path, monkeypatch):
    """A Windows domain with one account, which pyspnego also takes for the one that is logged on."""
    if sys.platform == "win32":
        pytest.skip("Windows would use its real accounts")
    (tmp_path / "accounts").write_text("SALES:ann:hunter2\n")
    monkeypatch.setenv("NTLM_USER_FILE", str(tmp_path / "accounts"))
