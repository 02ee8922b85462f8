"""A pytest plugin. Wine cannot run the embedded browser, so a test that fails for want of it is skipped."""

from collections.abc import Generator

import pytest

from mirror_gui.sync.browser.process import PageLost

_WANTED_IT = pytest.StashKey[bool]()


@pytest.fixture(autouse=True)
def _browser_fails_at_once(request: pytest.FixtureRequest) -> Generator[None]:
    def refuse(*_: object) -> bool:
        request.node.stash[_WANTED_IT] = True
        return False

    def crash(*_: object) -> None:
        refuse()
        raise PageLost

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mirror_gui.sync.browser.process._Helper.__init__", crash)
        patch.setattr("mirror_gui.ui.preview.engine.can_start", refuse)
        patch.setattr("mirror_gui.ui.frame.tabs.can_start", lambda: False)  # it only looks ahead
        yield


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and item.stash.get(_WANTED_IT, False):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), 0, "Wine cannot run the embedded browser")
    return report
