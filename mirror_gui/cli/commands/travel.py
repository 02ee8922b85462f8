"""ready: whether a copy can be taken where there is no internet."""

from argparse import Namespace
from typing import TYPE_CHECKING

from mirror_gui.app.core import App
from mirror_gui.cli.frame import Commands, Result, iso_time, local_time
from mirror_gui.cli.printing import site_json
from mirror_gui.errors import Outcome
from mirror_gui.progress import Monitor
from mirror_gui.words import counted

if TYPE_CHECKING:
    from mirror_gui.app.travel import Readiness

MOST_LINES_OF_A_KIND = 10
_VERDICTS = {
    "ready": "ready to travel",
    "works": "works offline, but may not be up to date",
    "not-ready": "not ready to travel",
}
_HEADINGS = {
    "missing": "Missing from this computer",
    "damaged": "Damaged or edited",
    "online-only": "Online-only",
    "picture": "Missing pictures",
    "video": "Video or sound that needs the internet",
    "embedded": "Embedded pages that need the internet",
    "part": "Missing styles, scripts or fonts",
    "form": "Forms that cannot be sent",
    "link": "Links that need the internet",
}


def register(commands: Commands) -> None:
    parser = commands.add("ready", ready, "sync thoroughly, then say whether the copy will work offline")
    parser.add_argument("site", metavar="SITE")


def ready(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    from mirror_gui.app.travel import Verdict, check_readiness

    site = app.sites.find(arguments.site)
    found = check_readiness(app, site, monitor)
    data = {
        "site": site_json(site),
        "verdict": found.verdict,
        "reason": found.reason and {"headline": found.reason.headline, "advice": found.reason.advice},
        "synced_at": iso_time(found.synced_at),
        "files": found.files,
        "pages": found.pages,
        "bytes": found.size,
        "repaired": found.repaired,
        "exceptions": [each._asdict() for each in found.shortfalls],
    }
    lines = _shortfall_lines(found)
    lines += [f"Put back: {counted(found.repaired, 'file')}."] if found.repaired else []
    lines += [f"{found.reason.headline} {found.reason.advice}".strip()] if found.reason else []
    lines.append(
        f"{site.name}: {_VERDICTS[found.verdict]}. {counted(found.files, 'file')} whole on this computer; "
        f"last synced {local_time(found.synced_at)}."
    )
    if found.verdict is Verdict.WORKS:
        return Result(data, lines, Outcome.OFFLINE if found.offline else Outcome.PARTIAL, status=1)
    return Result(data, lines, Outcome.DONE if found.verdict is Verdict.READY else Outcome.FAILED)


def _shortfall_lines(found: "Readiness") -> list[str]:
    lines = []
    for kind, heading in _HEADINGS.items():
        if not (concerned := [each for each in found.shortfalls if each.kind == kind]):
            continue
        lines.append(f"{heading} ({counted(len(concerned), 'file')}):")
        for each in concerned[:MOST_LINES_OF_A_KIND]:
            more = f" and {len(each.addresses) - 1:,} more" if len(each.addresses) > 1 else ""
            lines.append(f"  {each.path}  {''.join(each.addresses[:1])}{more}".rstrip())
        if len(concerned) > MOST_LINES_OF_A_KIND:
            lines.append(f"  and {len(concerned) - MOST_LINES_OF_A_KIND:,} more (--json lists them all)")
    return lines
