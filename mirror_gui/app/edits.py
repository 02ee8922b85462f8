"""The edits between two states of a copy, and reports of them for one site or for all."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mirror_gui.app.app import App
from mirror_gui.app.changes import Comparison, comparison_of, has_unread, recent_changes, version_before
from mirror_gui.app.status import status_of
from mirror_gui.edits.finding import find_edits
from mirror_gui.edits.report import Section, is_report_page, report_page, report_text
from mirror_gui.errors import MirrorError, Outcome, UsageError
from mirror_gui.model.edits import Edits
from mirror_gui.model.files import Version
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor


class Span(NamedTuple):
    """What changed on one site from one version to another."""

    comparison: Comparison
    section: Section


class Digest(NamedTuple):
    heading: str
    sections: Sequence[Section]


def edits_of(comparison: Comparison, monitor: Monitor, hurry: bool = False) -> Edits:
    """In a `hurry`, files that would take more than a moment to compare are left pending."""
    before, after = comparison.before, comparison.after
    if not comparison.changes:
        return Edits()
    app, site = after.app, after.app.sites.get(after.site.id)
    with app.reading(site) as store:
        return find_edits(store, comparison.changes, before.files, after.files, site.starred, monitor, hurry)


def unread_count(app: App, site: Site, monitor: Monitor) -> int:
    """The edits that wait for a sync or, if none do, those that the user has yet to look at."""
    if not has_unread(app, site):
        return 0
    return len(edits_of(recent_changes(app, site).comparison, monitor).edits)


def edits_since(app: App, site: Site, version: int | None, monitor: Monitor) -> Span:
    """The edits since a version. With none, those of the last sync."""
    if not site.is_mirrored:
        raise UsageError(f"“{site.name}” is a site folder.", "Only a mirrored site has a history of changes.")
    versions, remark = _versions(app, site), ""
    newest = versions[-1].id if versions else 0
    if version is None:
        last = next((each.id for each in reversed(versions) if each.cause == "sync"), 0)
        version, newest = version_before(versions, last), last
        if not (version and status_of(app, site).brought_changes):
            is_first = last and last == versions[0].id
            remark = (
                "This is the first copy." if is_first else f"The last changes came after version {version}."
            )
            version, remark = newest, remark if last else ""
    comparison = comparison_of(app, site, version, newest)
    return Span(
        comparison, Section(site, edits_of(comparison, monitor), f"{remark} {_standing(app, site)}".strip())
    )


def digest_since(app: App, since: float, monitor: Monitor) -> Digest:
    """What changed on every mirrored site. One whose records cannot be read says so."""
    sections = []
    for site in (each for each in app.sites.all() if each.is_mirrored):
        try:
            versions = _versions(app, site)
            earlier = [each for each in versions if each.time <= since] or versions[:1]
            section = edits_since(app, site, earlier[-1].id if earlier else 0, monitor).section
            if earlier and earlier[-1].time > since:
                begins = f"Its history begins on {_moment(earlier[-1].time)}."
                section = section._replace(remark=f"{begins} {section.remark}")
        except MirrorError as error:
            section = Section(site, Edits(), error.headline, is_known=False)
        sections.append(section)
    return Digest(f"What changed since {_moment(since)}", sections)


def digest_of(span: Span) -> Digest:
    return Digest(f"What changed on {span.section.site.public_name}", [span.section])


def save_page(app: App, digest: Digest, file: Path, monitor: Monitor, overwrite: bool = False) -> None:
    from mirror_gui.moves.exports.writer import ExportWriter

    ExportWriter(app.home, monitor, overwrite, is_report_page).write_file(file, report_page(*digest))


def save_draft(app: App, digest: Digest) -> Path:
    """Writes an e-mail with the whole page attached, for the caller to open in the user's mail program."""
    from email.message import EmailMessage
    from email.policy import SMTP

    from mirror_gui.disk import disk_error, write_atomically
    from mirror_gui.moves.notices.message import header_text, unsent_eml

    message = EmailMessage(policy=SMTP.clone(cte_type="7bit"))
    message["Subject"] = header_text(digest.heading)
    message.set_content(report_text(*digest), cte="quoted-printable")
    message.add_attachment(report_page(*digest), "text", "html", filename="What changed.html")
    file = app.home / "What changed.eml"
    try:
        write_atomically(file, unsent_eml(message))
    except OSError as error:
        raise disk_error(error, app.home) from error
    return file


def _versions(app: App, site: Site) -> list[Version]:
    with app.reading(site) as store:
        return store.history.versions()


def _standing(app: App, site: Site) -> str:
    """How far the copy can be taken for the site, so that "nothing changed" is never said of a failure."""
    status = status_of(app, site)
    if not status.synced_at:
        return "There is no copy yet."
    checked = f"Last checked on {_moment(status.synced_at)}"
    if status.outcome is Outcome.PARTIAL:
        return f"{checked}, but only in part."
    if status.waiting:
        return f"{checked}. More changes are waiting."
    return f"{checked}." if status.outcome is Outcome.DONE else f"{checked}. Later syncs did not go through."


def _moment(time: float) -> str:
    local = datetime.fromtimestamp(time)
    return f"{local.day} {local:%B %Y}, {local:%H:%M}"
