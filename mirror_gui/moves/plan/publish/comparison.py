"""Decides for each file whether it is published, or stays as it is in production."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from mirror_gui.disk import digest_of
from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.links.paths import ancestors_of, name_of
from mirror_gui.model.conflicts import Cause, Conflict
from mirror_gui.moves.plan.publish.baseline import Baseline
from mirror_gui.moves.plan.publish.moved import moved_files
from mirror_gui.moves.plan.publish.sides import Sides
from mirror_gui.moves.redirects.pages import is_forwarding_page
from mirror_gui.progress import Monitor

# These differ between a test server and the real one on purpose.
_SERVER_SETTINGS = re.compile(
    r"\.ht\w+|\.env(\..+)?|\.user\.ini|php\.ini|web\.config|robots\.txt|_redirects|_headers"
    r"|(wp-|local)?(config|configuration|settings)(\.\w+)?\.php",
    re.IGNORECASE,
)
_CLOCKS_DIFFER_SECONDS = 60  # between a share and this computer, or while a folder is being copied
_UNREAD = "unread"  # in place of the digest of a file that only production has


@dataclass
class Differences:
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # by their paths in the test folder
    renames: dict[str, str | None] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    basis: dict[str, str] = field(default_factory=dict)
    forwarding_pages: set[str] = field(default_factory=set)  # that only production has, and that stay


class Comparison:
    """Reads both folders. `overwrite` names files and folders in which the test folder wins a conflict."""

    def __init__(
        self, sides: Sides, baseline: Baseline, overwrite: Collection[str], monitor: Monitor
    ) -> None:
        self._sides, test, live = sides, sides.test.contents, sides.live.contents
        self._test, self._live, self._baseline, self._overwrite = test, live, baseline, set(overwrite)
        self._in_test: dict[str, str] = {}
        self._in_live = dict.fromkeys(live.stamps, _UNREAD)
        paths = sorted(test.stamps.keys() | live.stamps.keys())
        for done, path in enumerate(paths, 1):
            monitor.report("Comparing the two folders", done, len(paths))
            if path in test.stamps:
                self._in_test[path] = sides.test.digest(path)
            if path in live.stamps and (path in test.stamps or baseline.digests.get(path)):
                self._in_live[path] = sides.live.digest(path)
        self._monitor = monitor

    def differences(self, known_moves: Iterable[tuple[str, str]]) -> Differences:
        """Sorts the files, and brings the baseline up to date with what they have in common."""
        gone = self._in_live.keys() - self._in_test.keys()
        # A forwarding page stays for as long as the test folder has nothing for its address.
        forwarding = set(filter(self._is_forwarding_page, gone))
        base, gone = self._baseline.digests | dict.fromkeys(forwarding, ""), gone - forwarding
        arrived = {path for path in self._in_test.keys() - self._in_live.keys() if not base.get(path)}
        # A symbolic link is never moved: it goes from one place and is made in another.
        gone, arrived = gone - self._sides.live.texts.keys(), arrived - self._sides.test.texts.keys()
        moves = moved_files(self._live, self._test, gone, arrived, base, known_moves, self._monitor)
        self._in_live |= {old: digest_of(self._live.root / old) for old in moves}
        found, common = Differences(), {}
        paths = (self._in_live.keys() | self._in_test.keys() | base.keys()) - set(moves.values())
        for path in sorted(paths):
            source = moves.get(path, path)
            live, test = self._in_live.get(path, ""), self._in_test.get(source, "")
            if live == test or (test and path in self._baseline.vacated and self._is_forwarding_page(path)):
                common[path] = live
            else:
                common[path] = base[path] if path in base else self._presumed(path, source)
            if live == test and path == source:
                continue
            if live != common[path] and not self._may_overwrite(path, source):
                cause = _cause(common[path], live, test) if path == source else Cause.MOVED_IN_TEST
                found.conflicts.append(Conflict(path, cause))
            elif not test:
                found.renames[path], found.basis[path] = None, self._live.stamps[path]
            else:
                found.basis[path] = f"{live}>{test}"
                if path != source:
                    found.renames[path] = source
                if live != test:
                    (found.replaced if live else found.added).append(source)
        # That only the test folder has a file is no news: production may yet be given one by hand.
        self._baseline.note(
            {path: each for path, each in common.items() if path in base or path in self._in_live}
        )
        found.conflicts += self._sides.conflicts()
        order = list(Cause)
        found.conflicts.sort(key=lambda conflict: order.index(conflict.cause))
        found.forwarding_pages = forwarding - found.renames.keys()
        return found

    def _is_forwarding_page(self, path: str) -> bool:
        if path in self._sides.live.texts:
            return False
        return is_page(media_type_for(path)) and is_forwarding_page(self._live.root / path)

    def _presumed(self, path: str, source: str) -> str:
        """The baseline of a file with no record: production's digest, unless that looks like its own work."""
        if path not in self._in_live or source not in self._in_test or self._sides.live.leads_out(path):
            return ""
        live = (self._live.root / path).lstat()
        if self._baseline.published_at is not None:
            is_own = max(live.st_mtime, live.st_ctime) > self._baseline.published_at
        else:
            # An edit since the test folder was made may not be in it, although test's file is newer still.
            known_until = min((self._test.root / source).lstat().st_mtime, self._test_made_at)
            is_newer = live.st_mtime > known_until + _CLOCKS_DIFFER_SECONDS
            is_own = is_newer or bool(_SERVER_SETTINGS.fullmatch(name_of(path)))
        return "" if is_own else self._in_live[path]

    @cached_property
    def _test_made_at(self) -> float:
        """A copy may keep a file's date, but not the time of its last change of status or its creation."""
        return min((self._test.root / path).lstat().st_ctime for path in self._test.stamps)

    def _may_overwrite(self, *paths: str) -> bool:
        return any(each in self._overwrite for path in paths for each in ("", path, *ancestors_of(path)))


def _cause(base: str, live: str, test: str) -> Cause:
    if not base:
        return Cause.OWN_VERSION if test else Cause.ONLY_IN_PRODUCTION
    if test == base:
        return Cause.CHANGED_IN_PRODUCTION if live else Cause.REMOVED_IN_PRODUCTION
    return Cause.CHANGED_IN_BOTH if test else Cause.REMOVED_IN_TEST
