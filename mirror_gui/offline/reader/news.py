"""What is new in a copy: the edits of its latest updates."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from mirror_gui.edits.finding import find_edits
from mirror_gui.links.tokens import hide, is_named_after_token
from mirror_gui.model.edits import LONGEST_GIST, Edit, EditKind, Spot
from mirror_gui.model.files import Change, Snapshot, changes_between
from mirror_gui.offline.inputs import Inputs
from mirror_gui.words import shortened

MOST_UPDATES = 10
MOST_VERSIONS = 20  # looked at, since many change only a style sheet
MOST_ITEMS = 100  # for one update
MOST_WORDS = 3  # edits that are spelt out for one page
_FIGURE = re.compile(r"[^\w@]{0,2}[\d.,]{1,12}[^\w@]{0,2}")


class Item(TypedDict):
    kind: str
    title: str
    path: str  # empty if the copy no longer has it
    words: list[str]


class Update(TypedDict):
    time: int
    cause: str
    items: list[Item]
    more: int


class News(TypedDict):
    changed: int  # when any file of the site last did
    cause: str
    updates: list[Update]  # newest first


class _Step(NamedTuple):
    time: float
    cause: str
    changes: list[Change]
    before: Snapshot
    after: Snapshot


def news_of(inputs: Inputs, files: Snapshot, cause: str) -> News:
    """Lists the latest edits. `files` are about to be published, so history lacks them yet."""
    news = News(changed=0, cause=cause, updates=[])
    now = {record.address: path for path, record in files.items()}
    for step in _steps(inputs, files, cause):
        if not news["changed"]:
            news["changed"], news["cause"] = int(step.time), step.cause
        changes = [each for each in step.changes if _may_be_named(inputs, each)]
        found = find_edits(
            inputs.store, changes, step.before, step.after, inputs.site.starred, inputs.monitor
        )
        items: dict[tuple[str, ...], Item] = {}
        for edit in found.edits:
            spot = edit.spots[0]
            path = "" if edit.kind is EditKind.REMOVED else now.get(step.after[spot.path].address, "")
            title = spot.title if len(edit.spots) == 1 else edit.subject
            item = Item(
                kind=_kind_of(edit), title=hide(title, inputs.site.address_tokens), path=path, words=[]
            )
            item = items.setdefault((item["kind"], *(each.path for each in edit.spots)), item)
            is_current = path in files and files[path].original == step.after[spot.path].original
            if is_current and len(item["words"]) < MOST_WORDS and (words := _words_of(edit, spot)):
                item["words"].append(hide(words, inputs.site.address_tokens))
        if items:
            shown, more = list(items.values())[:MOST_ITEMS], max(0, len(items) - MOST_ITEMS)
            news["updates"].append(Update(time=int(step.time), cause=step.cause, items=shown, more=more))
        if len(news["updates"]) == MOST_UPDATES:
            break
    return news


def _steps(inputs: Inputs, files: Snapshot, cause: str) -> Iterator[_Step]:
    """Yields each version's changes, newest first. The first copy has none: nothing in it is news."""
    history = inputs.store.history
    time, newer = inputs.now, files
    for version in reversed(history.versions()[-MOST_VERSIONS:]):
        inputs.monitor.check()
        older = history.snapshot(version.id)
        if changes := [change for change in changes_between(older, newer) if change.differs]:
            yield _Step(time, cause, changes, older, newer)
        time, cause, newer = version.time, version.cause, older
    yield _Step(time, cause, [], {}, {})


def _may_be_named(inputs: Inputs, change: Change) -> bool:
    record, site = change.record, inputs.site  # an earlier release left tokens in names
    is_erased = record.address in site.rules.removed_for_good
    return not (is_erased or is_named_after_token(record.path, record.address, site.address_tokens))


def _kind_of(edit: Edit) -> str:
    return edit.kind if edit.kind in (EditKind.NEW, EditKind.REMOVED, EditKind.RENAMED) else "changed"


def _words_of(edit: Edit, spot: Spot) -> str:
    """What it says now. Of words that the site has taken back, the copy repeats no more than a figure."""
    if edit.kind is not EditKind.WORDING or not edit.added:
        return ""
    words = edit.gist if _FIGURE.fullmatch(edit.removed) else f"“{shortened(edit.added, LONGEST_GIST)}”"
    return f"{spot.place}: {words}" if spot.place and len(edit.spots) == 1 else words
