import pytest
from PySide6.QtCore import QTimer

from tests.support.programs import program


def test_the_tab_blocks_and_records_what_a_page_lacks(offline_tab, tmp_path):
    file = tmp_path / "page.html"
    file.write_text('<h1>Here</h1><img src="http://127.0.0.1/a.png"><img src="b.png"><script>oops()</script>')
    assert offline_tab.open(file).inner_text("h1") == "Here"
    assert offline_tab.blocked == ["http://127.0.0.1/a.png"]
    assert offline_tab.missing == [(tmp_path / "b.png").resolve().as_uri()]
    assert offline_tab.errors == ["oops is not defined"]


def test_the_browser_and_qt_share_a_process(offline_tab, qtbot):
    answers = []
    QTimer.singleShot(0, lambda: answers.append("qt"))
    answers.append(offline_tab.page.evaluate("6 * 7"))
    qtbot.waitUntil(lambda: answers == [42, "qt"])


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_a_missing_program_skips_except_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="no-such-program") as raised:
        program("no-such-program")
    assert raised.type is outcome.Exception
