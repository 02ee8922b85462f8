"""Kills a real process at each step of an apply and an undo, and at random moments."""

import os
import random
import shutil
import threading
from functools import partial
from itertools import count
from unittest.mock import patch

from mirror_gui.app import plans
from mirror_gui.app.app import App
from mirror_gui.model.plan import Delete, Move
from mirror_gui.moves.apply import writing
from mirror_gui.moves.history import PlanHistory
from mirror_gui.progress import Monitor
from tests.support.killing import die, is_killed
from tests.support.site_folder import SiteFolder, links

FILES = {
    "i.html": links("a/p.html", "B/q.html"),
    "a/p.html": links("../i.html"),
    "B/q.html": "q",
    "old/x": "x",
}
STEPS = (Delete("old"), Move("a", "x/a"), Move("B", "b"), Move("b", "a"))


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


def die_after(seconds):
    threading.Timer(seconds, die).start()


def _work(arm, action, home, *arguments):
    os.fsync = lambda _: None  # only a power cut would tell, and it takes most of the time
    set_metadata = writing.set_metadata
    # So that the page at the top is written in place, as is a file of another owner.
    writing.set_metadata = lambda path, wanted: set_metadata(path, wanted) and path.parent.name != "web"
    app = App(home)
    arm()
    action(app, *arguments, Monitor())


def trial(folder, is_undo, arm, chance):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    web = SiteFolder(folder / "web", FILES, home=(home := folder / "home"))
    os.link(web.root / "a/p.html", folder / "twin")
    before, plan = web.picture(), web.plan(*STEPS)
    if is_undo:
        web.apply(plan)
        killed = is_killed(_work, arm, plans.undo_plan, home, web.site)
    else:
        killed = is_killed(_work, arm, plans.apply_plan, home, web.site, plan)
    is_killed(_work, partial(die_at_step, chance.randrange(8)), plans.recover, home)
    plans.recover(web.app, Monitor())
    is_applied = any(not past.is_undone for past in plans.past_plans(web.app, web.site))
    report = web.refresh()
    assert (report.broken_links, report.noticed, report.recovered) == (0, (), ())
    if is_applied:
        assert sorted(web.picture()) == ["a", "a/q.html", "i.html", "x", "x/a", "x/a/p.html"]
        assert web.undo().is_done
    assert web.picture() == before
    return killed, is_applied


def outcomes_of_kills(folder, is_undo):
    """Whether the plan was in effect after recovery, for a kill at each step."""
    chance, outcomes = random.Random(4), []
    for step in count():
        killed, is_applied = trial(folder, is_undo, partial(die_at_step, step), chance)
        if not killed:
            break
        outcomes.append(is_applied)
    for _ in range(8):
        trial(folder, is_undo, partial(die_after, chance.uniform(0, 0.04)), chance)
    return outcomes
