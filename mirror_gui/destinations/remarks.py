"""What a syncing service has done to a copy that its user should hear about."""

import re
from collections.abc import Container, Mapping

from mirror_gui.destinations.protocol import Found

# Dropbox translates "Ann's conflicted copy 2026-01-31", so the date is what marks it.
_CONFLICT = re.compile(r" \([^/]*?(?:\d{4}-\d\d-\d\d|[Cc]onflict)[^/]*\)(?=(?:\.[^./ ]+)*$)")
_APPS_OWN = ".site-mirror"


def remarks(found: Mapping[str, Found], published: Container[str]) -> list[str]:
    online_only = [path for path, each in found.items() if each.online_only and path in published]
    foreign = (path for path in found if path not in published)
    twins = {path: _CONFLICT.sub("", path) for path in foreign if _CONFLICT.search(path)}
    of_files = [path for path, twin in twins.items() if twin in published]
    said = []
    if of_files:
        said.append(
            f"Dropbox has made {_with_example(of_files, 'conflicted copy', 'conflicted copies')}. "
            "That happens when two people change a file at once. The site’s own version is in use and "
            "these are left alone: take what you need from them, then delete them."
        )
    if of_manifest := [path for path, twin in twins.items() if twin.startswith(_APPS_OWN)]:
        said.append(
            "Two computers have written to this copy at once. Keep the site in Site Mirror on one of them "
            f"only, then delete {_with_example(of_manifest, 'leftover file', 'leftover files')}."
        )
    if online_only:
        said.append(
            f"The copy has {_with_example(online_only, 'online-only file', 'online-only files')}. "
            "Such files do not open without the internet. Right-click the copy’s folder and choose "
            "“Make available offline” (in OneDrive, “Always keep on this device”)."
        )
    return said


def _with_example(paths: list[str], one: str, many: str) -> str:
    first = min(paths)
    return f"1 {one}, “{first}”" if len(paths) == 1 else f"{len(paths):,} {many}, such as “{first}”"
