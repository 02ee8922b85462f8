"""The two folders as a publish sees them: a symbolic link is compared by its text, and not followed."""

import os
import sys
from collections.abc import Collection, Iterator, Mapping, Set
from dataclasses import dataclass

from mirror_gui.disk import digest_of
from mirror_gui.index.folder.walk import Contents
from mirror_gui.model.conflicts import Cause, Conflict
from mirror_gui.moves.plan.publish import shortcuts
from mirror_gui.moves.plan.publish.shortcuts import is_at_or_below


@dataclass(frozen=True)
class Side:
    walked: Contents  # with all that its shortcuts lead to
    texts: Mapping[str, str]  # of the shortcuts that count as files
    contents: Contents

    @classmethod
    def of(cls, walked: Contents, texts: Mapping[str, str], left_out: Set[str]) -> "Side":
        return cls(walked, texts, shortcuts.without(shortcuts.as_files(walked, texts.keys()), left_out))

    def digest(self, path: str) -> str:
        return (
            shortcuts.as_digest(self.texts[path])
            if path in self.texts
            else digest_of(self.walked.root / path)
        )

    def leads_out(self, path: str) -> bool:
        return path in self.texts and not shortcuts.portable_text(self.walked, path)

    def reached_through(self, tops: Set[str], files: Set[str]) -> set[str]:
        """The names that these shortcuts give to `files`, and to files outside the site."""
        behind = (path for path in self.walked.stamps if is_at_or_below(path, tops))
        return {path for path in behind if (real := self.walked.real_path(path)) == path or real in files}


@dataclass(frozen=True)
class Sides:
    test: Side
    live: Side
    left_out: Set[str]  # test's shortcuts that lead out of it; production keeps what it has there

    @classmethod
    def of(cls, test: Contents, live: Contents, published: Mapping[str, str]) -> "Sides":
        """Where production can hold no symbolic link, one within the site stands for what it leads to."""
        texts = {path: shortcuts.portable_text(test, path) for path in shortcuts.outermost(test)}
        inner = {path: text for path, text in texts.items() if text}
        left_out = texts.keys() - inner.keys()
        live_links = shortcuts.outermost(live)
        same = {
            path: inner[path]
            for path in live_links & inner.keys()
            if shortcuts.portable_text(live, path) == inner[path]
        }
        if same != inner and not shortcuts.can_be_made_in(live.root):
            inner = same
            left_out |= test.shortcuts - test.real_places.keys() - same.keys()
        in_live = {
            path: same.get(path) or os.readlink(live.root / path)
            for path in live_links - left_out
            if path in inner or (sys.platform != "win32" and shortcuts.text_in(published.get(path, "")))
        }
        return cls(Side.of(test, inner, left_out), Side.of(live, in_live, left_out), left_out)

    def conflicts(self) -> Iterator[Conflict]:
        for path in sorted(self.left_out):
            has_own = os.path.lexists(self.live.walked.root / path)
            yield Conflict(path, Cause.OWN_PLACE if has_own else Cause.LEADS_OUTSIDE)

    def second_names(self, files: Set[str], arriving: Collection[str]) -> tuple[set[str], set[str]]:
        """What shortcuts lead to once production has `files`, and which of that is new or changed."""
        test, live = self.test, self.live
        new = test.texts.keys() & arriving
        staying = (live.texts.keys() & files).difference(arriving)
        shared = {path for path in staying if live.texts[path] == test.texts.get(path)}
        through_shared = test.reached_through(shared, files)
        changed = test.reached_through(new, files) | {
            path for path in through_shared if test.walked.real_path(path) in arriving
        }
        return changed | live.reached_through(staying, files), changed
