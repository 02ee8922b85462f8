"""Quick syncs leave nothing in the content store that the copy and its history do not need."""

import secrets

import pytest

from mirror_gui.store.content import ContentStore
from tests.support.server import page


@pytest.fixture
def stored(data_home):
    return lambda: {file.name for file in data_home.glob("sites/*/content/*/*")}


@pytest.fixture
def no_sweep(monkeypatch):
    def forbid():
        monkeypatch.setattr(ContentStore, "sweep", lambda *_: pytest.fail("the whole store was gone through"))

    return forbid


@pytest.mark.parametrize("command", ["sync", "check"])
def test_pages_with_a_new_token_in_each_reply_are_stored_once(mirror, stored, no_sweep, command):
    names = ["index", "tea", "coffee"]
    mirror.use_castlist(**dict.fromkeys(names, ""))
    for name in names:
        mirror.routes[f"/{name}.html"] = lambda _, name=name: page(
            f'{name}<script nonce="{secrets.token_hex(12)}">run()</script>'
        )
    mirror.sync()
    no_sweep()
    counts = []
    for _ in range(4):
        for name in names:
            mirror.touch(name)
        mirror.cli(command, mirror.folder)
        assert mirror.downloaded
        counts.append(len(stored()))
    once = 3  # the runtime, its address book, and the snapshot of the one page that was recorded
    assert counts[-1] == counts[0] <= 3 * len(names) + once


def test_old_search_data_and_versions_beyond_the_budget_go_at_once(mirror, stored, no_sweep, monkeypatch):
    mirror.use_castlist(index="home", menu="soup")
    mirror.sync("--reader-pages", "--history-size", "1")
    no_sweep()
    for dish in ("salad", "stew", "pie"):
        mirror.put("menu", dish)
        mirror.sync()
    after_quick_syncs = stored()
    monkeypatch.undo()
    mirror.run("set", "--history-size", "2")  # it sweeps
    assert stored() == after_quick_syncs
    (mirror.folder / "menu.html").unlink()
    assert (mirror.run("verify")["put_back"], mirror.asked) == (["menu.html"], [])
