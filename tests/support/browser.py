"""A real browser with no network. pyproject.toml loads this as a plugin, so any test can ask for a tab."""

import re
from pathlib import Path

import pytest

from tests.support.programs import program

NO_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
    # Routes do not see preconnects, sockets or the browser's own look-ups.
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class OfflineTab:
    """A Playwright `page`, with what went wrong since the last `open`.

    `blocked` holds the http(s) addresses asked for, `missing` the local files that did not load,
    and `errors` uncaught script errors.
    """

    def __init__(self, context):
        self.blocked, self.missing, self.errors = [], [], []
        context.route(re.compile(r"^https?:"), self._block)
        self.page = context.new_page()
        self.page.on("requestfailed", self._note_failure)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def open(self, file: Path):
        """Load a file as a double click would, and return the page."""
        for record in (self.blocked, self.missing, self.errors):
            record.clear()
        self.page.goto(file.resolve().as_uri())
        return self.page

    def _block(self, route):
        self.blocked.append(route.request.url)
        route.abort("internetdisconnected")

    def _note_failure(self, request):
        if request.url.startswith("file:") and request.failure != "net::ERR_ABORTED":
            self.missing.append(request.url)


@pytest.fixture(scope="session")
def chromium():
    """One browser for each test process. Playwright runs its own loop only while it is being called."""
    executable = program("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=NO_NETWORK)
        yield browser
        browser.close()


@pytest.fixture
def offline_tab(chromium):
    context = chromium.new_context(service_workers="block")
    yield OfflineTab(context)
    context.close()
