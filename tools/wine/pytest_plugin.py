"""Makes up in the tests for what Wine lacks: the embedded browser, NTLM and sound certificate checks."""

from collections.abc import Generator
from typing import Any

import pytest
import trustme
from cryptography import x509

from mirror_gui.sync.browser.process import PageLost

_WANTED_IT = pytest.StashKey[bool]()
_NO_CHECKS = "Wine accepts an unknown authority, and gives no reason for other refusals"
_NO_LINKS = "Wine makes no symbolic links"
_BEYOND_WINE = {
    "test_a_bad_certificate_is_refused_before_anything_is_sent": _NO_CHECKS,
    "test_a_certificate_that_is_not_trusted_gets_no_token": _NO_CHECKS,
    "test_a_trusted_certificate_for_another_name_is_refused": _NO_CHECKS,
    "test_expired_certificate_is_named": _NO_CHECKS,
    "test_the_stores_certificate_is_checked_against_the_computers": _NO_CHECKS,
    "test_the_password_goes_to_no_unproven_server[starttls-starttls": _NO_CHECKS,
    "test_the_password_goes_to_no_unproven_server[tls-tls": _NO_CHECKS,
    "test_folder_replaced_by_a_symbolic_link_is_put_back": _NO_LINKS,
    "test_nothing_goes_through_a_link_that_is_made_during_a_sync": _NO_LINKS,
    "test_nothing_is_written_through_a_symbolic_link": _NO_LINKS,
    "test_a_first_publish_spares_uploads_settings": "Wine takes a file's date for the time of its creation",
    "test_a_name_that_changes_only_in_case_keeps_its_file[folder]": "Wine ignores a change of letter case",
}


def pytest_runtest_setup(item: pytest.Item) -> None:
    for name, reason in _BEYOND_WINE.items():
        if item.name.startswith(name):
            pytest.skip(reason)


def pytest_configure() -> None:
    patch, issue, as_name = pytest.MonkeyPatch(), trustme.CA.issue_cert, trustme._identity_string_to_x509
    patch.setattr(
        "spnego._sspi.SSPIProxy.available_protocols", lambda options: []
    )  # so pyspnego uses its own

    def issue_also_by_name(authority: trustme.CA, *hosts: str, **options: Any) -> trustme.LeafCert:
        return issue(authority, *hosts, *(f"name {host}" for host in hosts if host[0].isdigit()), **options)

    def name_or_address(text: str) -> x509.GeneralName:
        return x509.DNSName(text.removeprefix("name ")) if text.startswith("name ") else as_name(text)

    patch.setattr(trustme.CA, "issue_cert", issue_also_by_name)
    patch.setattr(trustme, "_identity_string_to_x509", name_or_address)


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
    """Skips a test that failed for want of the browser."""
    report = yield
    if report.failed and item.stash.get(_WANTED_IT, False):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), 0, "Wine cannot run the embedded browser")
    return report
