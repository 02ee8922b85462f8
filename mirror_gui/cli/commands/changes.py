"""changes."""

from argparse import Namespace
from typing import Any

from mirror_gui.app.app import App
from mirror_gui.app.edits import digest_of, edits_since, save_page
from mirror_gui.cli.command import Commands, Result, add_overwrite_option, add_site_argument, number
from mirror_gui.cli.printing import changes_json, site_json
from mirror_gui.local_paths import typed_path
from mirror_gui.model.edits import Edit
from mirror_gui.progress import Monitor


def register(commands: Commands) -> None:
    parser = commands.add("changes", changes, "list the edits that readers see, each once")
    add_site_argument(parser)
    parser.add_argument("--since", type=number(int, 0), metavar="VERSION", help="by default, the last sync")
    parser.add_argument("--report", type=typed_path, metavar="FILE", help="also save them as a web page")
    add_overwrite_option(parser)


def changes(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    comparison, section = span = edits_since(app, site, arguments.since, monitor)
    edits = section.edits.edits
    lines = [
        f"{'*' if each.is_starred else ' '} {each.headline}{each.note and '. '}{each.note}" for each in edits
    ]
    lines.append(f"{site.name}: {section.summary}")
    if arguments.report:
        save_page(app, digest_of(span), arguments.report, monitor, arguments.overwrite)
        lines.append(f"Wrote {arguments.report}")
    data = {
        "site": site_json(site),
        "since": comparison.before.version,
        "version": comparison.after.version,
        "edits": [_edit_json(each) for each in edits],
        "other_files": section.edits.others,
        **changes_json(comparison.changes, comparison.templates),
        "report": arguments.report and str(arguments.report),
    }
    return Result(data, lines)


def _edit_json(edit: Edit) -> dict[str, Any]:
    before, after = edit.surroundings
    return {
        "kind": edit.kind,
        "removed": edit.removed,
        "added": edit.added,
        "pages": [spot.path for spot in edit.spots],
        "place": edit.spots[0].place or None,
        "before": before,
        "after": after,
        "starred": edit.is_starred,
        "note": edit.note or None,
        "headline": edit.headline,
    }
