import pytest

from mirror_gui.links.addresses import path_of
from mirror_gui.sync.browser.process import Browser


@pytest.fixture
def opened(monkeypatch):
    """A function that gives the paths of the live pages opened in the browser since it was last called."""
    addresses, tab = [], Browser.tab

    def noting(browser, url, *rest):
        addresses.append(url)
        return tab(browser, url, *rest)

    def take():
        taken, addresses[:] = addresses[:], []
        return sorted({path_of(url) for url in taken if not url.startswith("file:")})

    monkeypatch.setattr(Browser, "tab", noting)
    return take
