"""zip and ready: taking a copy where there is no internet."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from mirror_gui.app.app import App
from mirror_gui.app.archive import save_zip
from mirror_gui.app.travel import Readiness, Shortfall, Verdict, check_readiness
from mirror_gui.cli.command import Commands, Result, iso_time, local_time
from mirror_gui.cli.printing import command_for, site_json
from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import Outcome, Remedy
from mirror_gui.local_paths import typed_path
from mirror_gui.model.offline_check import PageFault
from mirror_gui.progress import Monitor
from mirror_gui.words import counted

MOST_LINES_OF_A_KIND = 10
_VERDICTS = {
    "ready": "ready to travel",
    "works": "works offline, but may not be up to date",
    "not-ready": "not ready to travel",
}
_SIGNING_IN = "Use “Sign in…” in the window. For a site with HTTP sign-in, sync with --user NAME."
_HEADINGS = {
    "missing": "Missing from this computer",
    "damaged": "Damaged or edited",
    "online-only": "Online-only",
    "picture": "Missing pictures",
    "video": "Video or sound that needs the internet",
    "embedded": "Embedded pages that need the internet",
    "part": "Missing styles, scripts or fonts",
    "request": "Parts of pages that need the internet",
    "form": "Forms that cannot be sent",
    "link": "Links that need the internet",
}


def register(commands: Commands) -> None:
    parser = commands.add("zip", save, "save a copy as one ZIP file, for a USB stick or an e-mail")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("file", type=typed_path, metavar="FILE")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")

    parser = commands.add("ready", ready, "sync thoroughly, then say whether the copy will work offline")
    parser.add_argument("site", metavar="SITE")


def save(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    saved = save_zip(app, site, arguments.file, monitor, arguments.overwrite)
    data = {"file": str(saved.file), "top_folder": saved.folder, "files": saved.files, "bytes": saved.size}
    lines = [
        f"Saved {counted(saved.files, 'file')} as {saved.file} ({saved.size / MEGABYTE:,.1f} MB).",
        f"To read it, unpack it and open “{saved.file_to_open}” in “{saved.folder}”.",
    ]
    return Result({"site": site_json(site), **data}, lines)


def ready(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    found = check_readiness(app, site, monitor)
    reason, check = found.reason, found.check
    data = {
        "site": site_json(site),
        "verdict": found.verdict,
        "reason": reason and {"headline": reason.headline, "advice": reason.advice, "remedy": reason.remedy},
        "gap": found.gap and {"kind": found.gap.kind, "addresses": found.gap.addresses},
        "not_checked": found.not_checked,
        "synced_at": iso_time(found.synced_at),
        "files": found.files,
        "pages": found.pages,
        "bytes": found.size,
        "repaired": found.repaired,
        "exceptions": [each._asdict() for each in found.shortfalls],
        "up_to_date": found.is_up_to_date,
        "pages_tried": check.tried,
        "failing_pages": [*map(_page_json, check.failing)],
        "untried_pages": [*map(_page_json, check.untried)],
    }
    lines = _shortfall_lines(found)
    for heading, pages in (("Pages that fail offline", check.failing), ("Pages not tried", check.untried)):
        if pages:
            lines += _listed(f"{heading} ({len(pages):,}):", [f"{each.path}  {each.fault}" for each in pages])
    lines += [f"Tried in a browser with no internet: {counted(check.tried, 'page')}."] if check.tried else []
    lines += [f"Put back: {counted(found.repaired, 'file')}."] if found.repaired else []
    lines += [f"Not checked: {'; '.join(found.not_checked)}."] if found.not_checked else []
    lines += [f"{reason.headline} {reason.advice}".strip()] if reason else []
    if remedy := found.gap and found.gap.remedy:
        command = f"Run this, then check again: {command_for('set', site)} --{remedy}"
        if remedy is Remedy.ACCEPT_REPLIES:
            command = f"If that notice really is the site: {command_for('sync', site)} --{remedy}"
        lines.append(_SIGNING_IN if remedy is Remedy.SIGN_IN else command)
    lines.append(
        f"{site.name}: {_verdict_words(found)}. {counted(found.files, 'file')} whole on this computer; "
        f"last synced {local_time(found.synced_at)}."
    )
    if found.verdict is Verdict.WORKS:
        return Result(data, lines, Outcome.OFFLINE if found.offline else Outcome.PARTIAL, status=1)
    return Result(data, lines, Outcome.DONE if found.verdict is Verdict.READY else Outcome.FAILED)


def _verdict_words(found: Readiness) -> str:
    if found.verdict is Verdict.WORKS and found.check.obstacle:
        return "not fully checked" if found.is_up_to_date else "not fully checked, and may not be up to date"
    return _VERDICTS[found.verdict]


def _page_json(page: PageFault) -> dict[str, Any]:
    return {name: str(each) if isinstance(each, Path) else each for name, each in page._asdict().items()}


def _shortfall_lines(found: Readiness) -> list[str]:
    lines = []
    for kind, heading in _HEADINGS.items():
        if concerned := [each for each in found.shortfalls if each.kind == kind and not each.on_site_too]:
            files = counted(len(concerned), "file")
            things = len({address for each in concerned for address in each.addresses})
            count = files if things in (0, len(concerned)) else f"{things:,}, in {files}"
            lines += _listed(f"{heading} ({count}):", [*map(_file_line, concerned)])
    if gone := [address for each in found.shortfalls if each.on_site_too for address in each.addresses]:
        lines += _listed(f"Missing on the live site too ({len(gone):,}):", gone)
    return lines


def _file_line(shortfall: Shortfall) -> str:
    more = f" and {len(shortfall.addresses) - 1:,} more" if len(shortfall.addresses) > 1 else ""
    return f"{shortfall.path}  {''.join(shortfall.addresses[:1])}{more}".rstrip()


def _listed(heading: str, items: list[str]) -> list[str]:
    rest = len(items) - MOST_LINES_OF_A_KIND
    more = [f"and {rest:,} more (--json lists them all)"] if rest > 0 else []
    return [heading, *(f"  {each}" for each in items[:MOST_LINES_OF_A_KIND] + more)]
