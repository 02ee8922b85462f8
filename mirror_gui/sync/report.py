"""Finishes a run's report with its counts, problems and notices."""

from mirror_gui.destinations.remarks import remarks
from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.model.files import site_files
from mirror_gui.model.report import Report
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.sync.backups import untold_notices
from mirror_gui.sync.claim import Copy
from mirror_gui.sync.job import Job
from mirror_gui.sync.problems import problems_in, refusal_problem, script_problems, surplus_problems

NOT_CHECKED = "menus, search and whatever else needs scripts"


def finish_report(job: Job, copy: Copy, report: Report, of_site: bool = True) -> Report:
    """Adds counts, problems and notices. `of_site`: whether the live site's problems belong in it."""
    files = site_files(copy.published).values()
    report.files, report.pages = len(files), sum(record.is_page for record in files)
    if of_site:
        report.problems = problems_in(ShadowIndex(job.store.database)) + script_problems(job.store.recordings)
        report.problems += surplus_problems(job.store.state)
        if fault := job.store.state.browser_fault:
            report.notices.append(
                f"{fault} What scripts load may be missing, and {NOT_CHECKED} were not checked."
            )
    if report.published.refused:
        report.problems.insert(0, refusal_problem(report.published.refused))
    if copy.taken_over:
        report.notices.append(f"The copy that was already in {job.destination.label} was taken over.")
    report.notices += remarks(copy.found, copy.published)
    report.notices += untold_notices(job.store, but=report.published.kept_in)
    return report


def nothing_saved(job: Job) -> MirrorError:
    """The error for a run that found no page, with its likeliest cause."""
    problems = problems_in(ShadowIndex(job.store.database))
    if not problems:
        advice = "If the site has moved, add its new address as a new site."
        return MirrorError(f"No page was found at {job.site.scope.origin}.", advice)
    worst = next((each for each in problems if each.remedy is Remedy.IGNORE_ROBOTS), problems[0])
    headline = f"Nothing could be copied. {worst.headline.rstrip('.')}."
    return MirrorError(headline, worst.advice, " ".join(worst.items[0]).strip(), worst.remedy)
