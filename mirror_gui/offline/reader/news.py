"""What is new in a copy, by title."""

from collections.abc import Iterator
from typing import TypedDict

from mirror_gui.links.tokens import hide, is_named_after_token
from mirror_gui.model.files import Change, ChangeKind, Snapshot, changes_between
from mirror_gui.offline.inputs import Inputs
from mirror_gui.offline.reader.search.index import is_for_readers, title_of

MOST_UPDATES = 10
MOST_VERSIONS = 20  # looked at, since many change only a style sheet or a picture
MOST_TITLES = 100  # for one update


class Item(TypedDict):
    kind: str
    title: str
    path: str  # empty if the copy no longer has it


class Update(TypedDict):
    time: int
    cause: str
    items: list[Item]
    more: int


class News(TypedDict):
    changed: int  # when any file of the site last did
    cause: str
    updates: list[Update]  # newest first


def news_of(inputs: Inputs, files: Snapshot, cause: str) -> News:
    """Lists the latest changes. `files` are about to be published, so history lacks them yet."""
    paths = {record.address: path for path, record in files.items()}
    erased = set(inputs.site.rules.removed_for_good)
    tokens = inputs.site.address_tokens  # an earlier release left them in names and titles
    news = News(changed=0, cause=cause, updates=[])
    for time, why, changes in _versions(inputs, files, cause):
        if not news["changed"]:
            news["changed"], news["cause"] = int(time), why
        items = [
            _item(change, paths, tokens)
            for change in changes
            if change.kind is not ChangeKind.RELINKED
            and is_for_readers(change.record)
            and change.record.address not in erased
            and not is_named_after_token(change.record.path, change.record.address, tokens)
        ]
        if items:
            more = max(0, len(items) - MOST_TITLES)
            news["updates"].append(Update(time=int(time), cause=why, items=items[:MOST_TITLES], more=more))
        if len(news["updates"]) == MOST_UPDATES:
            break
    return news


def _versions(inputs: Inputs, files: Snapshot, cause: str) -> Iterator[tuple[float, str, list[Change]]]:
    """Yields each version's changes, newest first. The first copy has none: nothing in it is news."""
    history = inputs.store.history
    time, newer = inputs.now, files
    for version in reversed(history.versions()[-MOST_VERSIONS:]):
        inputs.monitor.check()
        older = history.snapshot(version.id)
        if changes := [change for change in changes_between(older, newer) if change.differs]:
            yield time, cause, changes
        time, cause, newer = version.time, version.cause, older
    yield time, cause, []


def _item(change: Change, paths: dict[str, str], tokens: tuple[str, ...]) -> Item:
    path = "" if change.kind is ChangeKind.REMOVED else paths.get(change.record.address, "")
    return Item(kind=change.kind.value, title=hide(title_of(change.record), tokens), path=path)
