"""The report on a site's links as groups."""

from enum import Enum, auto
from typing import NamedTuple

from mirror_gui.app.app import App
from mirror_gui.app.reports import site_report
from mirror_gui.model.findings import BrokenTarget, Finding, Problem, Report, by_target
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.problems.groups import Group, Item, Section, Step
from mirror_gui.ui.widgets.table import two_lines
from mirror_gui.ui.wording import tr

REPORT_KEY = "report"
OUTSIDE_KEY = f"{REPORT_KEY}:{Problem.DEAD_OUTSIDE}"


class Outside(Enum):
    """How a report covers links to other sites."""

    NO = auto()
    KNOWN = auto()  # by earlier answers, since a report that nobody asked for must not use the network
    ASK = auto()


class LinkReport(NamedTuple):
    report: Report
    groups: list[Group]


def link_report(app: App, site: Site, monitor: Monitor, outside: Outside = Outside.NO) -> LinkReport:
    report = site_report(app, site, monitor)
    if outside is not Outside.NO:
        from mirror_gui.app.outside_check import with_outside_links  # the tab opens without the engine

        report = with_outside_links(app, site, report, monitor, may_ask=outside is Outside.ASK)
    checked = tr("Checked {links} in {files} at {time}.").format(
        links=wording.links(report.links),
        files=wording.files(report.files),
        time=wording.moment(app.clock(), app.clock()),
    )
    steps = (Step.EXPORT, Step.CHECK_LINKS)
    titles = {Problem.ORPHAN: tr("Files"), Problem.BROKEN: tr("Most linked first")}
    groups = []
    for problem, (icon, headline, advice) in _words().items():
        if items := _items(report, problem):
            summary = _summary(report, problem)
            title = titles.get(problem, tr("Link, and where it stands"))
            key = f"{REPORT_KEY}:{problem}"
            groups.append(
                Group(
                    key,
                    Section.REPORT,
                    icon,
                    headline,
                    f"{advice} {checked}",
                    summary,
                    items,
                    title,
                    steps=steps,
                )
            )
    if not groups:
        summary = wording.links(report.links)
        groups.append(
            Group(REPORT_KEY, Section.REPORT, "good", tr("No link is broken"), checked, summary, steps=steps)
        )
    if not report.of(Problem.DEAD_OUTSIDE):
        groups.append(_other_sites(report))
    return LinkReport(report, groups)


def _other_sites(report: Report) -> Group:
    """Offers to check the links to other sites, or says that none was found dead."""
    if report.outside is None:
        icon, summary = "globe", tr("Not checked")
        advice = tr(
            "Asks each site whether the pages that you link to are still there. It needs the internet."
        )
    else:
        icon, summary = "good", tr("None found dead")
        addresses = wording.count(report.outside, tr("address"), tr("addresses"))
        advice = tr("Of {addresses}, none was found dead.").format(addresses=addresses)
        if report.of(Problem.NOT_CHECKED):
            icon, advice = "globe", advice + " " + tr("Any that gave no answer are under “Not checked”.")
    headline, steps = tr("Links to other sites"), (Step.CHECK_OUTSIDE,)
    return Group(OUTSIDE_KEY, Section.REPORT, icon, headline, advice, summary, steps=steps)


def invitation(is_running: bool) -> Group:
    """Stands in for the report until there is one."""
    advice = tr(
        "Finds broken links with their page and line, links to a part of a page that is not there, wrong "
        "letter case, files that nothing links to, and redirects. It needs no internet."
    )
    summary = tr("Checking…") if is_running else tr("Not checked yet")
    steps = () if is_running else (Step.CHECK_LINKS,)
    return Group(REPORT_KEY, Section.REPORT, "search", tr("Check every link"), advice, summary, steps=steps)


def file_name(site: Site) -> str:
    name = "".join(each if each.isalnum() or each in " -_" else " " for each in site.name)[:60].strip()
    return tr("{site} link report.csv").format(site=name)


def _summary(report: Report, problem: Problem) -> str:
    findings = report.broken if problem is Problem.BROKEN else report.of(problem)
    if problem is Problem.ORPHAN:
        return wording.files(len(findings))
    if problem is Problem.BROKEN and report.broken_links != len(findings):
        places = wording.count(len(findings), tr("place"), tr("places"))
        return tr("{links} in {places}").format(links=wording.links(report.broken_links), places=places)
    links, files = wording.links(len(findings)), len({each.path for each in findings})
    if files < len(findings):
        return tr("{links} in {files}").format(links=links, files=wording.files(files))
    return links


def _items(report: Report, problem: Problem) -> list[Item]:
    if problem is Problem.BROKEN:
        return [*map(_target_item, report.broken_targets)]
    if problem is Problem.DEAD_OUTSIDE:
        return [*map(_target_item, by_target(report.of(problem)))]
    is_among_broken = problem is Problem.LETTER_CASE and report.minds_case
    return [] if is_among_broken else [*map(_item, report.of(problem))]


def _target_item(broken: BrokenTarget) -> Item:
    first = broken.findings[0]
    name = first.link if broken.suggestion == broken.target else broken.target
    amount = tr("{links} in {files}").format(
        links=wording.links(len(broken.findings)), files=wording.files(broken.pages)
    )
    words = f"{name} → {broken.suggestion}" if broken.suggestion else name
    return Item(
        two_lines(words, f"{amount}  ·  {first.detail}", *{each.path for each in broken.findings[:50]}),
        broken=broken,
    )


def _item(finding: Finding) -> Item:
    if finding.problem is Problem.ORPHAN or not (finding.link or finding.chain):
        return Item(two_lines(finding.path, finding.detail), path=finding.path)
    place = (
        tr("{path}, line {line}").format(path=finding.path, line=finding.line)
        if finding.line
        else finding.path
    )
    where = "  ·  ".join(each for each in (place, finding.detail) if each)
    return Item(two_lines(" → ".join(finding.chain) or finding.link, where), path=finding.path, is_link=True)


def _words() -> dict[Problem, tuple[str, str, str]]:
    return {
        Problem.BROKEN: (
            "broken-link",
            tr("Broken links"),
            tr("These lead to nothing."),
        ),
        Problem.DEAD_OUTSIDE: (
            "broken-link",
            tr("Dead links to other sites"),
            tr("These pages are gone. Point each link elsewhere, or take it out."),
        ),
        Problem.UNPARSABLE: (
            "broken-link",
            tr("Links that are no address"),
            tr("No browser can follow these. Look for a typing mistake."),
        ),
        Problem.MISSING_ANCHOR: (
            "warning",
            tr("Links to a missing part of a page"),
            tr("The page opens, but at its top: nothing in it has the name after the #."),
        ),
        Problem.LETTER_CASE: (
            "warning",
            tr("Links in the wrong letter case"),
            tr("These work on Windows and macOS, but not on most web servers. Match the file’s name."),
        ),
        Problem.ORPHAN: (
            "file",
            tr("Files that no link leads to"),
            tr("Visitors cannot reach these orphans. Link to them, or remove those that are not needed."),
        ),
        Problem.REDIRECT: (
            "moved",
            tr("Redirects"),
            tr("These arrive by a detour. Link straight to the last address."),
        ),
        Problem.NOT_CHECKED: (
            "info",
            tr("Not checked"),
            tr("These could not be read, or gave no answer, so they may be right or wrong."),
        ),
    }
