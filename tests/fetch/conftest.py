from contextlib import ExitStack
from dataclasses import replace

import pytest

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
