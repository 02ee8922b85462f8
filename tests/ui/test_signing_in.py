"""The sign-in window's address field and HTTP sign-in, and signing in to a proxy from the window."""

import pytest
from PySide6.QtCore import Qt

from mirror_gui.model.agent import USER_AGENT
from mirror_gui.ui.adding import WebsiteForm
from mirror_gui.ui.browser.sign_in import open_sign_in
from mirror_gui.ui.proxy_dialog import ProxySignInDialog
from tests.support.proxies import HttpProxy, basic
from tests.support.server import Reply, page
from tests.support.window import PATIENCE_MS, settle

EMPTY = "Basic Og=="
pytestmark = pytest.mark.qt_log_ignore(".*")  # Chromium reports on the graphics card that it does not find


def shows(qtbot, window, title):
    qtbot.waitUntil(lambda: window.view.title() == title, timeout=PATIENCE_MS)


def test_a_page_that_nothing_links_to_can_be_typed(site, workspace, qtbot):
    site.routes["/"] = page("", title="Home")
    site.routes["/wp-login.php"] = page("", title="Door", headers={"Set-Cookie": "pass=1"})
    done = []
    window = open_sign_in(workspace, site.url, None, None, done.append)
    shows(qtbot, window, "Home")
    assert window.place.text() == site.url
    for typed, title in (("wp-login.php", "Door"), (site.host, "Home"), ("file:///nothing", "Home")):
        window.place.setText(typed)
        qtbot.keyClick(window.place, Qt.Key.Key_Return)
        shows(qtbot, window, title)
    assert "place on a disk" in window.banner.label.text()
    assert {seen.headers["User-Agent"] for seen in site.requests} == {USER_AGENT}
    window.done_button.click()
    assert [cookie.name for cookie in done[0].cookies] == ["pass"]


def test_http_sign_in_is_asked_for_and_passed_on_to_the_sync(site, workspace, qtbot):
    guard, done = basic("ann", "right"), []

    def route(seen):
        offer = guard(seen.headers["Authorization"])
        return Reply(status=401, headers={"WWW-Authenticate": offer}) if offer else page("", title="Inside")

    site.routes["/"] = route
    window = open_sign_in(workspace, site.url, None, None, done.append)
    for words, password in (("asks for", "wrong"), ("did not accept", "right")):
        qtbot.waitUntil(window.prompt.isVisible, timeout=PATIENCE_MS)
        assert f"{site.origin} {words}" in window.prompt.question.text()
        window.prompt.form.username.setText("ann")
        window.prompt.form.password.setText(password)
        window.prompt.send_button.click()
    shows(qtbot, window, "Inside")
    assert not window.banner.isVisible()
    sent = [seen.headers["Authorization"] for seen in site.requests if seen.path == "/"]
    assert [each for each in sent if each not in (None, EMPTY)] == [
        "Basic YW5uOndyb25n",
        "Basic YW5uOnJpZ2h0",
    ]
    assert sent.count(EMPTY) <= 4  # a stopped load may send it, and the next repeat it
    window.done_button.click()
    assert (done[0].username, done[0].password) == ("ann", "right")


def test_adding_a_site_behind_a_proxy_that_wants_a_password(site, workspace, qtbot, monkeypatch):
    site.routes["/"] = page("Far", title="Far away")
    with HttpProxy(site, basic("ann", "right")) as proxy:
        monkeypatch.setenv("http_proxy", proxy.host)
        qtbot.addWidget(form := WebsiteForm(workspace))
        form.show()
        form.address.setText("http://site.test/")
        form.address.editingFinished.emit()
        settle(qtbot, workspace)
        form.trouble.buttons[0].click()
        dialog = form.findChild(ProxySignInDialog)
        assert proxy.host in dialog.headline.text()
        dialog.form.username.setText("ann")
        dialog.form.password.setText("right")
        dialog.save_button.click()
        settle(qtbot, workspace)
    assert form.choices.chosen().name == "Far away"
