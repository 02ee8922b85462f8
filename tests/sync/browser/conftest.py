import pytest

from mirror_gui.links.addresses import path_of
from mirror_gui.sync.browser.process import Browser


@pytest.fixture
def visits(monkeypatch):
    """The addresses of the live pages opened in the browser, in order."""
    addresses, tab = [], Browser.tab

    def noting(browser, url, *rest):
        addresses.extend([] if url.startswith("file:") else [url])
        return tab(browser, url, *rest)

    monkeypatch.setattr(Browser, "tab", noting)
    return addresses


@pytest.fixture
def opened(visits):
    """A function that gives the paths of the live pages opened in the browser since it was last called."""

    def take():
        taken, visits[:] = visits[:], []
        return sorted(set(map(path_of, taken)))

    return take
