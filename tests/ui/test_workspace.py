import threading
import weakref
from types import SimpleNamespace

from PySide6.QtCore import QObject
from shiboken6 import delete

from mirror_gui.progress import Progress
from mirror_gui.ui.frame.header import Pace
from mirror_gui.ui.launch import ExceptionHook
from tests.support.window import dialogs, settle

SITE = SimpleNamespace(id="one")


def test_only_the_newest_query_of_a_living_owner_is_answered(qtbot, workspace):
    owner, gone, answers = QObject(), QObject(), []
    workspace.query(owner, lambda _: "old", answers.append)
    workspace.query(owner, lambda _: "new", answers.append)
    workspace.query(owner, lambda _: "other key", answers.append, key="other")
    workspace.query(gone, lambda _: "orphan", answers.append)
    delete(gone)
    settle(qtbot, workspace)
    assert sorted(answers) == ["new", "other key"]


def test_jobs_of_a_site_take_turns_and_queries_do_not_wait(qtbot, workspace):
    release, answers = threading.Event(), []
    workspace.start(SITE, "First", lambda _: release.wait() and "first", answers.append)
    workspace.start(SITE, "Skipped", lambda _: "skipped", answers.append).cancel()
    workspace.start(SITE, "Last", lambda _: threading.current_thread().name, answers.append)
    workspace.query(workspace, lambda _: "query", answers.append)
    qtbot.waitUntil(lambda: answers == ["query"])
    assert workspace.running(SITE).label == "First"
    release.set()
    settle(qtbot, workspace)
    assert answers == ["query", "first", "job"]
    assert not workspace.is_busy(SITE)


def test_a_task_that_has_ended_is_let_go(qtbot, workspace):
    job = weakref.ref(workspace.start(SITE, "Hourly", lambda monitor: monitor.report("Step")))
    qtbot.waitUntil(lambda: job() is None)


def test_a_bug_in_a_job_is_logged_and_shown(qtbot, workspace, caplog):
    workspace.start(SITE, "Dividing", lambda _: 1 / 0)
    settle(qtbot, workspace)
    (dialog,) = dialogs()
    assert "Copy details" in dialog.buttons
    assert "ZeroDivisionError" in caplog.text


def test_an_uncaught_error_is_shown_once_and_copied_without_secrets(qtbot, qapp, workspace):
    error = ValueError("http://ann:hunter2@kit.test/?token=hunter2")
    last_resort = ExceptionHook(workspace)
    for _ in range(3):
        last_resort.catch(ValueError, error, None)
    settle(qtbot, workspace)
    (dialog,) = dialogs()
    dialog.buttons["Copy details"].click()
    assert "kit.test" in qapp.clipboard().text()
    assert "hunter2" not in qapp.clipboard().text()


def test_time_left_follows_the_pace_of_the_current_step():
    pace = Pace()
    assert pace.seconds_left(Progress("Downloading", 0, 100), 0) is None
    assert pace.seconds_left(Progress("Downloading", 20, 100), 10) == 40
    assert pace.seconds_left(Progress("Saving", 50, 100), 11) is None
