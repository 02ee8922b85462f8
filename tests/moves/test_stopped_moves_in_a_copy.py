"""However a move in a copy or its undo is stopped, the next job leaves all of the folder in one place."""

import errno
import itertools
import os
from pathlib import Path

import pytest

from mirror_gui import disk
from mirror_gui.app import plans
from mirror_gui.app.app import App
from mirror_gui.errors import Cancelled
from mirror_gui.local_paths import shown
from mirror_gui.model.plan import Move
from mirror_gui.progress import Monitor
from tests.support.killing import command_is_killed
from tests.support.mirror import dead_links, links, pdf
from tests.support.server import page

NAMES = ["one.html", "rates.pdf", "two.html"]


@pytest.fixture
def shop(mirror):
    mirror.routes |= {f"/shop/{name}.html": page(f"wares {name}" + links("/")) for name in ("one", "two")}
    mirror.routes |= {"/shop/rates.pdf": pdf("wares"), "/": page(links(*(f"/shop/{each}" for each in NAMES)))}
    mirror.sync()
    return mirror


@pytest.fixture
def killed(shop):
    """Runs a command, and returns whether it was killed at that change to the copy."""
    return lambda step, command, *words: command_is_killed(
        [command, shop.folder, *words], step, os.path.join(shop.folder, "")
    )


def folder_of_wares(shop):
    wares = [path for path in shop.files() if "wares" in shop.text(path)]
    folder = wares[0].partition("/")[0]
    assert (wares, dead_links(shop.folder)) == ([f"{folder}/{name}" for name in NAMES], [])
    return folder


def versions(shop):
    return [each["cause"] for each in shop.run("history")["versions"]]


def in_effect(shop):
    return [each for each in shop.run("plans")["plans"] if not each["undone"]]


@pytest.mark.parametrize("stopped", ["move", "undo"])
def test_killed_at_any_step(shop, killed, stopped):
    before, move = shop.contents(), ("move", "shop", "store", "--apply")
    next_jobs = itertools.cycle(["sync", "verify", "check"])
    for step in itertools.count(1, 2):
        if stopped == "undo":
            shop.run(*move)
        earlier = versions(shop)
        if not killed(step, *(move if stopped == "move" else ["undo"])):
            break
        assert dead_links(shop.folder) == []
        assert shop.run(next(next_jobs))["kept_aside"] == []
        is_moved = folder_of_wares(shop) == "store"
        assert len(in_effect(shop)) == is_moved
        assert versions(shop) == earlier + ["move"] * (is_moved == (stopped == "move"))
        if is_moved:
            shop.run("undo")
        assert shop.contents() == before
    assert step > 10


def after_each_rename(monkeypatch, folder, action):
    real = os.replace

    def replace(source, target):
        real(source, target)
        if Path(shown(target)).is_relative_to(folder):
            action(Path(target).name)

    monkeypatch.setattr(os, "replace", replace)


def apply(steps, monitor):
    app = App()
    site = app.sites.all()[0]
    return plans.apply_plan(app, site, plans.make_plan(app, site, steps, Monitor()), monitor)


@pytest.mark.parametrize("name", NAMES)
def test_cancelled_while_files_land_it_is_completed(shop, monkeypatch, name):
    monitor = Monitor()
    after_each_rename(monkeypatch, shop.folder, lambda landed: landed == name and monitor.cancel())
    apply([Move("shop", "store")], monitor)
    assert (folder_of_wares(shop), versions(shop), len(in_effect(shop))) == ("store", ["sync", "move"], 1)


def test_two_pages_that_swap_names_are_swapped_after_a_stop_in_between(shop, monkeypatch):
    monitor, one, two = Monitor(), "shop/one.html", "shop/two.html"
    after_each_rename(monkeypatch, shop.folder, lambda landed: landed == "one.html" and monitor.cancel())
    apply([Move(one, "shop/spare.html"), Move(two, one), Move("shop/spare.html", two)], monitor)
    assert ("wares two" in shop.text(one), "wares one" in shop.text(two)) == (True, True)


def test_cancelled_before_any_file_lands_it_can_be_planned_again(shop):
    edits = shop.run("move", "shop", "store")["plan"]["edits"]
    monitor = Monitor(lambda progress: progress.step == "Fixing links" and monitor.cancel())
    with pytest.raises(Cancelled):
        apply([Move("shop", "store")], monitor)
    assert (folder_of_wares(shop), in_effect(shop)) == ("shop", [])
    assert shop.run("move", "shop", "store")["plan"]["edits"] == edits


def test_move_that_a_locked_file_holds_up_is_completed_by_a_later_sync(shop, monkeypatch):
    real = os.replace

    def replace(source, target):
        if Path(shown(target)) == shop.folder / "shop" / "two.html":
            raise PermissionError(errno.EACCES, "in use by another process")
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        patch.setattr(disk, "LOCKED_FILE_WAITS", ())
        shop.run("move", "shop", "store", "--apply", status=3)
        shop.sync(status=1)
    shop.sync()
    assert (folder_of_wares(shop), versions(shop), len(in_effect(shop))) == ("store", ["sync", "move"], 1)
