"""Pages that are checked while a first copy is still downloading."""

import threading

import pytest

from mirror_gui.sync.crawl import head_start, recorder
from mirror_gui.sync.fix.check import Checker
from mirror_gui.sync.fix.early_check import EarlyCheck
from tests.support.mirror import links, problems
from tests.support.scripted import ON_A_DISK, data
from tests.support.server import Reply, page, script

PLAIN = [f"/plain{number}" for number in range(200)]
SHOWS_DATA = "fetch('/da' + 'ta.json').then((got) => got.json()).then((text) => document.body.append(text))"


@pytest.fixture(autouse=True)
def checks(site, monkeypatch):
    """The checks that pages get, in order. The plain pages come slowly until the early ones are over."""
    made, is_over = [], threading.Event()

    def start(self, *given, start=EarlyCheck.start):
        start(self, *given)
        steps = [step for recording in self._recordings.by_key.values() for step in recording.steps]
        if any(step.seen.led_to for step in steps) or any(it.loaded.done() for it in self._trials.values()):
            is_over.set()

    def passes(*given, passes=Checker.passes):
        made.append("early pass" if (has_passed := passes(*given)) else "early fault")
        return has_passed

    monkeypatch.setattr(head_start, "FEWEST_TO_COME", 5)
    monkeypatch.setattr(recorder, "LONGEST_EARLY_WAIT_SECONDS", 600)
    monkeypatch.setattr(EarlyCheck, "start", start)
    monkeypatch.setattr(Checker, "passes", passes)
    monkeypatch.setattr(Checker, "judge", lambda *it, judge=Checker.judge: made.append("final") or judge(*it))
    site.routes |= dict.fromkeys(PLAIN, lambda seen: (is_over.wait(1), page(f"All about {seen.path}"))[1])
    site.routes |= {"/app.js": script(SHOWS_DATA), "/data.json": data("Words from the data")}
    return made


def home(more=""):
    return page(f'<h1>Welcome</h1>{links(*PLAIN)}{more}<script src="/app.js"></script>')


def test_a_page_that_passed_with_its_final_files_is_not_checked_again(site, mirror, checks):
    site.routes["/"] = home()
    assert (problems(mirror.sync()), checks) == ({}, ["early pass"])
    ready = mirror.run("ready")
    assert (ready["verdict"], ready["pages_tried"]) == ("ready", 1)
    assert (mirror.sync()["changes"], checks) == ([], ["early pass"])


def test_a_page_with_a_snapshot_is_checked_early_too(site, mirror, checks):
    wordless = "".join(f'<a href="{path}"></a>' for path in PLAIN)
    site.routes["/"] = page(f'{wordless}<script src="/app.js"></script>')
    assert (problems(mirror.sync()), checks) == ({}, ["early pass"])
    assert "Words from the data" in mirror.text("index.html")


def test_a_fault_is_left_to_the_final_check(site, mirror, checks):
    site.routes["/"] = home(f"""<button onclick="{ON_A_DISK} || this.after('High water')">Table</button>""")
    assert problems(mirror.sync()) == {("left-out", "scripts-control-fails"): ["/"]}
    assert checks == ["early fault", "final"]


def test_a_pass_does_not_count_if_the_page_is_fixed_again(site, mirror, checks):
    site.routes["/"] = home()
    site.routes[PLAIN[-1]] = Reply(status=404)
    assert problems(mirror.sync()) == {("site", "not-found"): [PLAIN[-1]]}
    assert checks == ["early pass", "final"]


def test_a_control_that_leads_to_another_page_waits_for_the_finished_copy(site, mirror, checks):
    site.routes["/"] = home("""<button onclick="location = '/' + 'tides'">Tides</button>""")
    site.routes["/tides"] = page("<p>High water at noon</p>")
    assert (problems(mirror.sync()), checks) == ({}, ["final"])
