"""Kills a real process at each step of an apply and an undo, and at random moments.

Run as a program, so that it can fork without the test run's threads. Prints what each recovery left.
"""

import json
import os
import random
import shutil
import signal
import sys
import threading
import time
from itertools import count
from pathlib import Path
from unittest.mock import patch

from mirror_gui.app import plans
from mirror_gui.model.plan import Delete, Move
from mirror_gui.moves.apply import writing
from mirror_gui.moves.history import PlanHistory
from mirror_gui.progress import Monitor
from tests.support.site_folder import SiteFolder, links

FILES = {
    "i.html": links("a/p.html", "B/q.html"),
    "a/p.html": links("../i.html"),
    "B/q.html": "q",
    "old/x": "x",
}
STEPS = (Delete("old"), Move("a", "x/a"), Move("B", "b"), Move("b", "a"))


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_at_step(number):
    steps = count()

    def fatal(real):
        def call(*arguments, **options):
            result = real(*arguments, **options)
            if next(steps) == number:
                die()
            return result

        return call

    def write_in_halves(file, content):
        data = content.read_bytes()
        with file.open("r+b", buffering=0) as stream:
            fatal(stream.write)(data[: len(data) // 2])
            stream.write(data[len(data) // 2 :])
            stream.truncate()

    for name in ("rename", "replace", "unlink", "mkdir", "rmdir"):
        setattr(os, name, fatal(getattr(os, name)))
    for name in ("begin", "set_stage", "set_reached"):
        setattr(PlanHistory, name, fatal(getattr(PlanHistory, name)))
    writing.copy_durably = fatal(writing.copy_durably)
    patch.object(writing, "_write_in_place", write_in_halves).start()  # fails if the name is gone


def is_killed(arm, work):
    if not (child := os.fork()):
        arm()
        work()
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    assert status in (0, signal.SIGKILL)
    return status != 0


def trial(folder, is_undo, arm, chance):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    web = SiteFolder(folder / "web", FILES, home=folder / "home")
    os.link(web.root / "i.html", folder / "twin")  # so that this one is written in place, as on Windows
    before, plan = web.picture(), web.plan(*STEPS)
    if is_undo:
        web.apply(plan)
    killed = is_killed(arm, web.undo if is_undo else lambda: web.apply(plan))
    step = chance.randrange(8)
    is_killed(lambda: die_at_step(step), lambda: plans.recover(web.app, Monitor()))
    plans.recover(web.app, Monitor())
    is_applied = any(not past.is_undone for past in plans.past_plans(web.app, web.site))
    report = web.refresh()
    assert (report.broken_links, report.noticed, report.recovered) == (0, (), ())
    if is_applied:
        assert sorted(web.picture()) == ["a", "a/q.html", "i.html", "x", "x/a", "x/a/p.html"]
        assert web.undo().is_done
    assert web.picture() == before
    return killed, is_applied


def main(folder, is_undo):
    os.fsync = lambda _: None  # only a power cut would tell, and it takes most of the time
    chance, outcomes = random.Random(4), []
    for step in count():
        killed, is_applied = trial(folder, is_undo, lambda step=step: die_at_step(step), chance)
        if not killed:
            break
        outcomes.append(is_applied)
    for delay in [chance.uniform(0, 0.04) for _ in range(8)]:
        killer = threading.Thread(target=lambda delay=delay: (time.sleep(delay), die()), daemon=True)
        trial(folder, is_undo, killer.start, chance)
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] == "undo")
