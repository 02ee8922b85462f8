import os

import pytest

from mirror_gui.app import plans
from mirror_gui.model.plan import Delete, Move
from mirror_gui.moves.apply import recovery
from mirror_gui.moves.apply.journal import Journal
from mirror_gui.progress import Monitor
from tests.support.crashing_plan import outcomes_of_kills
from tests.support.site_folder import SiteFolder, links, unmounted


@pytest.mark.parametrize("work", ["apply", "undo"])
def test_killed_at_any_step_it_finishes_or_rolls_back(tmp_path, work, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # it would take most of the time
    is_applied = outcomes_of_kills(tmp_path / "trial", is_undo=work == "undo")
    assert len(is_applied) > 20
    assert set(is_applied) == {False, True}
    assert is_applied == sorted(is_applied, reverse=work == "undo")  # there is one point of no return


def crash(session, past, operations, step):
    Journal(session.root, recovery.undo_store_of(session, past), session.history, past.id).run(
        operations, Monitor(), step
    )
    raise SystemExit


def test_recovery_leaves_an_edit_made_after_the_crash(tmp_path, monkeypatch):
    web = SiteFolder(tmp_path, {"i.html": links("a/p.html"), "j.html": links("a/p.html"), "a/p.html": ""})

    monkeypatch.setattr(recovery, "run_or_roll_back", crash)
    with pytest.raises(SystemExit):
        web.do(Move("a", "b"))
    web.write({"i.html": "my new words"})
    told = plans.recover(web.app, Monitor())
    assert "rolled back" in told[0] and "left as it is: i.html" in told[1]
    assert (web.text("i.html"), web.text("j.html"), web.text("a/p.html")) == (
        "my new words",
        links("a/p.html"),
        "",
    )


def test_recovery_waits_while_the_share_is_not_mounted(tmp_path, monkeypatch):
    web = SiteFolder(tmp_path / "web", {"i.html": "", "old.txt": "the only copy"})
    before = web.picture()
    monkeypatch.setattr(recovery, "run_or_roll_back", crash)
    with pytest.raises(SystemExit):
        web.do(Delete("old.txt"))
    with unmounted(web.root):
        assert "is empty" in plans.recover(web.app, Monitor())[0]
        assert web.picture() == {}
    assert "rolled back" in plans.recover(web.app, Monitor())[0]
    assert web.picture() == before


def test_a_plan_that_itself_emptied_the_folder_is_rolled_back(tmp_path, monkeypatch):
    web = SiteFolder(tmp_path / "web", {"old.txt": "the only copy"})
    monkeypatch.setattr(recovery, "run_or_roll_back", crash)
    with pytest.raises(SystemExit):
        web.do(Delete("old.txt"))
    assert "rolled back" in plans.recover(web.app, Monitor())[0]
    assert web.text("old.txt") == "the only copy"
