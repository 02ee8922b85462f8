"""Reports and changes, as JSON and as lines."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any

from mirror_gui.cli.command import Result
from mirror_gui.errors import Outcome, Remedy
from mirror_gui.model.files import Change, ChangeKind
from mirror_gui.model.gap import Gap
from mirror_gui.model.offline_check import FAILING, RESULT_BY_CAUSE
from mirror_gui.model.reasons import SURPLUS, VIEWS
from mirror_gui.model.report import Problem, Report
from mirror_gui.model.site import Site
from mirror_gui.redaction import redacted
from mirror_gui.words import counted

MOST_CHANGE_LINES = 20
MOST_PROBLEM_LINES = 5
_REMEDY_OPTIONS = (Remedy.PROXY_SIGN_IN, Remedy.IGNORE_ROBOTS, Remedy.ACCEPT_REPLIES, Remedy.CLEAN_UP)
_SIDES = {"copy": "Not up to date", "site": "Broken on the live site", "left-out": "Left out"}


def command_for(name: str, site: Site) -> str:
    """A command to show. A name comes from a page's title, so one that a shell might act on is not used."""
    plain = re.fullmatch(r"\w[\w .,:-]*", site.name)
    return f'mirror-cli {name} "{site.name}"' if plain else f"mirror-cli {name} {shlex.quote(site.folder)}"


def site_json(site: Site) -> dict[str, Any]:
    return {
        "name": site.name,
        "source": site.source,
        "address": redacted(site.address),
        "folder": site.folder,
    }


def changes_json(changes: Sequence[Change], templates: Sequence[str]) -> dict[str, Any]:
    kinds = Counter(change.kind for change in changes)
    return {
        "counts": {kind.value: kinds[kind] for kind in ChangeKind},
        "templates_changed": list(templates),
        "changes": [
            {
                "kind": change.kind,
                "path": change.record.path,
                "address": change.record.address,
                "title": change.record.title,
                "is_page": change.record.is_page,
                "differs": change.differs,
                "date": change.record.listed_date or None,
                "old_path": change.old and change.old.path,
                "old_date": (change.old and change.old.listed_date) or None,
            }
            for change in changes
        ],
    }


def change_lines(changes: Sequence[Change], templates: Sequence[str], most: int | None = None) -> list[str]:
    lines = [f"Template changed: {name}" for name in templates]
    for change in changes[:most]:
        origin = f"{change.old.path} → " if change.kind is ChangeKind.MOVED and change.old else ""
        remark = "" if change.differs else "  (new date, same content)"
        word = "changed" if change.kind is ChangeKind.STALE else change.kind
        lines.append(f"  {word:<9} {origin}{change.record.path}{remark}")
    if most is not None and len(changes) > most:
        lines.append(f"  and {len(changes) - most:,} more")
    return lines


def report_result(site: Site, report: Report, summary: str, most: int | None = MOST_CHANGE_LINES) -> Result:
    published = report.published
    data = {
        "site": site_json(site),
        "thorough": report.thorough,
        "held": report.held or None,
        "moved_to": redacted(report.moved_to) or None,
        "files": report.files,
        "pages": report.pages,
        "downloaded": report.downloaded,
        "written": published.written,
        "removed": published.removed,
        "put_back": published.put_back,
        "kept_aside": published.kept_aside,
        "kept_in": published.kept_in and str(published.kept_in),
        **changes_json(report.changes, report.templates),
        "problems": [_problem_json(problem) for problem in report.problems],
        "notices": report.notices,
    }
    lines = change_lines(report.changes, report.templates, most)
    for problem in report.problems:
        lines += _problem_lines(problem)
    lines += report.notices
    if report.moved_to:
        lines = report.notices
        summary = (
            f"held, and the copy is as it was. {report.held}\n"
            f"  To follow it there, with the same files and history: {command_for('accept', site)}"
        )
    elif report.outcome is Outcome.HELD:
        lines.insert(0, "This run would have made these changes:")
        summary = (
            f"held, and the copy is as it was. {report.held}\n"
            "  Sync again later, and the hold ends by itself if the site is back to normal.\n"
            f"  To publish it all the same: {command_for('accept', site)}\n"
            f"  To forget it: {command_for('dismiss', site)}"
        )
    return Result(data, [*lines, f"{site.name}: {summary}"], report.outcome)


def sync_summary(site: Site, report: Report, gap: Gap | None) -> str:
    if report.outcome is not Outcome.DONE:
        state = "not all up to date"
    elif gap:
        state = "synced, but the copy does not show the site"
    else:
        state = "up to date" if report.thorough else "up to date as listed"
    if failing := sum(
        len(each.items) for each in report.problems if RESULT_BY_CAUSE.get(each.cause) in FAILING
    ):
        state += f", with {counted(failing, 'page')} failing offline"
    published = report.published
    return (
        f"{state}. {report.downloaded:,} downloaded, {published.written:,} written, "
        f"{published.removed:,} removed; {counted(report.pages, 'page')} in {site.folder}"
    )


def _problem_json(problem: Problem) -> dict[str, Any]:
    words = {
        "side": problem.side,
        "cause": problem.cause,
        "headline": problem.headline,
        "advice": problem.advice,
    }
    return words | {"remedy": problem.remedy, "items": [item._asdict() for item in problem.items]}


def _problem_lines(problem: Problem) -> list[str]:
    option = f" (Option: --{problem.remedy})" if problem.remedy in _REMEDY_OPTIONS else ""
    if problem.cause in VIEWS:
        option = f" (Option: --views {problem.cause})"
    words = f"{problem.headline.rstrip('.')}. {problem.advice}".strip()
    label = "Not needed" if problem.cause == SURPLUS else _SIDES[problem.side]
    if result := RESULT_BY_CAUSE.get(problem.cause):
        label = "Fails offline" if result in FAILING else "Not checked"
    lines = [f"{label} ({len(problem.items):,}): {words}{option}"]
    lines += [f"  {item.address}  {item.detail}".rstrip() for item in problem.items[:MOST_PROBLEM_LINES]]
    if len(problem.items) > MOST_PROBLEM_LINES:
        lines.append(f"  and {len(problem.items) - MOST_PROBLEM_LINES:,} more")
    return lines
