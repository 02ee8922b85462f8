"""Outside sites: the register of who links in, the notices for them, and those that they send us."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mirror_gui.app.app import App
from mirror_gui.app.folders import refresh_index
from mirror_gui.app.plans import make_plan
from mirror_gui.app.reports import viewing
from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.index.addresses import require_address
from mirror_gui.model.exports import Export
from mirror_gui.model.notices import MAY_HAVE_GONE, MailSettings, OutsideLink, Security, State
from mirror_gui.model.plan import Plan
from mirror_gui.model.site import Site
from mirror_gui.moves.exports.writer import ExportWriter, csv_bytes
from mirror_gui.moves.notices.columns import HEADER
from mirror_gui.moves.notices.drafts import draft_change_notices
from mirror_gui.moves.notices.incoming import dead_links, steps_for
from mirror_gui.moves.notices.message import header_text, message_of, news_of, subject_of, text_of, unsent_eml
from mirror_gui.moves.notices.notice_xml import IncomingNotice, read_notice
from mirror_gui.moves.notices.outbox import News, Notice, Outbox, Wording
from mirror_gui.moves.notices.register import Register, checked_links, email_address
from mirror_gui.moves.notices.smtp import MailServer, ServerUnusable, Unconfirmed, refuse_open_sign_in
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex

if TYPE_CHECKING:  # importers brings in bs4, which the Move tab opens without
    from mirror_gui.moves.notices.importers import BadRow

LARGEST_FILE_MEGABYTES = 50


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    already_known: int
    bad_rows: tuple["BadRow", ...]  # left out; the good ones are in
    notes: tuple[str, ...]  # whole sentences on what else was not used


@dataclass(frozen=True, slots=True)
class NoticePlan:
    notice: IncomingNotice
    plan: Plan
    dead_links: tuple[tuple[str, str], ...]  # (our page, their removed address): only a person can mend these


def outside_links(app: App, site: Site) -> list[OutsideLink]:
    return Register(app.site_folder(site)).all()


def add_outside_link(
    app: App, site: Site, their_page: str, our_page: str, email: str = "", *, wants_changes: bool = False
) -> list[OutsideLink]:
    """One link for each address in `email`. Adding a known link again sets its `wants_changes`."""
    with viewing(app, site) as (public, _):
        links = checked_links(public, their_page, our_page, email, wants_changes)
    added = Register(app.site_folder(site)).add(links)
    draft_change_notices(app.site_folder(site), site)  # notes how the page reads today
    return [link for link, _ in added]


def remove_outside_links(app: App, site: Site, ids: Iterable[int]) -> list[OutsideLink]:
    return Register(app.site_folder(site)).remove(ids)


def import_outside_links(
    app: App, site: Site, source: Path, monitor: Monitor, *, our_page: str = ""
) -> Imported:
    """Imports a list, an access log, a folder of shadow records, or one whose page `our_page` may name."""
    from mirror_gui.moves.notices import importers
    from mirror_gui.moves.notices.access_log import LogReader, is_access_log

    with viewing(app, site) as (public, store), _reading(source):
        if source.is_dir():
            reading = importers.read_shadow_web(source, public, monitor)
        elif is_access_log(source):
            reading = LogReader(public, ShadowIndex(store.database)).read(source, monitor)
        elif importers.is_workbook(data := _read(source)):
            reading = importers.read_workbook(source, public, monitor)
        elif importers.is_shadow_record(data):
            reading = importers.read_shadow_record(data, source, our_page, public)
        else:
            reading = importers.read_csv(data, source.name, public, monitor)
    added = sum(is_new for _, is_new in Register(app.site_folder(site)).add(reading.links))
    draft_change_notices(app.site_folder(site), site)
    return Imported(added, len(reading.links) - added, tuple(reading.bad_rows), tuple(reading.notes))


def export_outside_links(
    app: App, site: Site, file: Path, monitor: Monitor, *, overwrite: bool = False
) -> Export:
    """Writes the register as CSV that can be imported again."""
    rows = [
        (link.their_page, link.our_path, link.email, "yes" if link.wants_changes else "no")
        for link in outside_links(app, site)
    ]
    ExportWriter(app.site_folder(site), monitor, overwrite).write_file(file, csv_bytes(HEADER, rows))
    return Export(file, 1, len(rows))


def plan_from_notice(app: App, site: Site, file: Path, monitor: Monitor) -> NoticePlan:
    """Plans the edits that another site's notice calls for. `file` is its XML, or the .eml around it."""
    notice = read_notice(_read(file), file.name)
    if site.is_mirrored:
        advice = "Pass the notice on to whoever looks after the website."
        raise UsageError(f"“{site.name}” is a copy, so its links cannot be changed here.", advice)
    refresh_index(app, site, monitor)
    with viewing(app, site) as (public, store):
        if own := next((old for old, _ in notice.moves if public.is_ours(old)), None):
            raise UsageError(
                f"The notice speaks of this site's own page {own}.", "Use it on a site that links here."
            )
        index = ShadowIndex(store.database)
        steps, dead = steps_for(notice, index), dead_links(notice, index)
    return NoticePlan(notice, make_plan(app, site, steps, monitor) if steps else Plan(site.id, ()), dead)


def _read(file: Path) -> bytes:
    with _reading(file):
        if file.stat().st_size > LARGEST_FILE_MEGABYTES * MEGABYTE:
            raise UsageError(f"{file} is larger than {LARGEST_FILE_MEGABYTES} MB.", "Is it the right file?")
        return file.read_bytes()


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Check its name, and close it in any other program."
        raise UsageError(f"{file} could not be read: {error.strerror}.", advice, str(error)) from error


_PREFERENCE = "mail"
_INTERRUPTED = "Sending was cut short, so it may or may not have arrived."
_SAVED = "It was saved for your mail program. If you have sent it from there, mark it as sent."
LONGEST_NOTICE = 1_000_000  # characters
_COPY_ONLY = "The move was made in your copy. Send this only once it is made on the website too."


@dataclass(frozen=True, slots=True)
class Letter:
    """A notice, ready to show."""

    id: int
    email: str
    state: State
    is_waiting: bool
    time: float
    subject: str
    text: str
    cause: str  # why it could not be sent
    caution: str  # to show before it is sent
    is_edited: bool
    file: Path | None = None  # the .eml, from `save_notices`


def outbox(app: App, site: Site, *, with_gone: bool = False) -> list[Letter]:
    """The notices that wait. `with_gone` adds those that were sent or discarded."""
    box = Outbox(app.site_folder(site))
    return _letters(app, site, box.all() if with_gone else box.waiting())


def chosen_notices(app: App, site: Site, ids: Iterable[int] | None) -> list[Letter]:
    """The notices with these numbers. Here and below, None chooses all that wait."""
    return _letters(app, site, Outbox(app.site_folder(site)).chosen(ids))


def save_notices(
    app: App, site: Site, ids: Iterable[int] | None, monitor: Monitor, *, folder: Path | None = None
) -> list[Letter]:
    """Writes an .eml for each, for the caller to open in the user's mail program. They go on waiting."""
    box, settings = Outbox(app.site_folder(site)), mail_settings(app)
    folder = folder or app.site_folder(site) / "notices"
    writer = ExportWriter(app.site_folder(site), monitor)
    saved = []
    for notice in box.chosen(ids):
        message = message_of(notice, site, settings.sender, settings.sender_name)
        file = folder / f"notice-{notice.id}-{re.sub(r'[^A-Za-z0-9.@-]', '_', notice.email)[:60]}.eml"
        writer.write_file(file, unsent_eml(message))
        marked = notice if notice.state is State.SENT else box.mark(notice, State.HANDED_OVER)
        saved += [replace(letter, file=file) for letter in _letters(app, site, [marked] if marked else [])]
    return saved


def send_notices(app: App, site: Site, ids: Iterable[int] | None, monitor: Monitor) -> list[Letter]:
    """Sends notices by SMTP. One that fails stays in the outbox with its cause; the rest are still tried.

    One that may have arrived already is sent again only by its number.
    """
    box, settings = Outbox(app.site_folder(site)), mail_settings(app)
    notices = box.chosen(ids)
    if not (settings.host and settings.sender):
        advice = "Give a mail server and your own address in the mail settings, or use your mail program."
        raise UsageError("No mail server is set up.", advice)
    if sent := next((notice for notice in notices if notice.state is State.SENT), None):
        raise UsageError(f"Notice {sent.id} has already been sent to {sent.email}.", "Nothing was sent.")
    require_address(site)
    password = (app.secrets.get(_secret_name(settings)) if settings.username else "") or ""
    results: list[Notice] = []
    unusable = ""
    with MailServer(settings, password) as server:
        for done, notice in enumerate(notices):
            monitor.report("Sending notices", done, len(notices))
            if ids is None and notice.state in MAY_HAVE_GONE:
                results.append(notice)
                continue
            message = message_of(notice, site, settings.sender, settings.sender_name)
            if not (claimed := box.mark(notice, State.SENDING, _INTERRUPTED)):
                continue
            cause = unusable  # a wrong password, tried for each notice, could lock the account
            failed = State.FAILED
            try:
                if not cause:
                    server.send(message, notice.email, monitor)
            except MirrorError as error:
                cause, failed = str(error), State.SENDING if isinstance(error, Unconfirmed) else failed
                unusable = cause if isinstance(error, ServerUnusable) else ""
            results.append(box.mark(claimed, failed if cause else State.SENT, cause) or claimed)
    return _letters(app, site, results)


def mark_sent(app: App, site: Site, ids: Iterable[int] | None) -> list[Letter]:
    """Takes the user's word that notices have gone. None chooses those that were saved for a mail program."""
    box = Outbox(app.site_folder(site))
    chosen = (each for each in box.chosen(ids) if ids is not None or each.state is State.HANDED_OVER)
    marked = (box.mark(notice, State.SENT) for notice in chosen)
    return _letters(app, site, [notice for notice in marked if notice])


def reword_notice(app: App, site: Site, number: int, subject: str | None, text: str | None) -> Letter:
    """Gives a notice the user's own words. None leaves that part as it is, and "" brings back the usual."""
    box = Outbox(app.site_folder(site))
    (notice,) = box.chosen([number])
    if notice.state is State.SENT:
        raise UsageError(f"Notice {number} has already been sent to {notice.email}.", "It was not changed.")
    if len(subject or "") > 200 or len(text or "") > LONGEST_NOTICE:
        raise UsageError(f"A notice takes 200 characters in its subject and {LONGEST_NOTICE:,} in its text.")
    (usual,), own = _letters(app, site, [replace(notice, wording=Wording())]), notice.wording
    if subject is not None:
        own = own._replace(subject="" if subject == usual.subject else header_text(subject))
    if text is not None:
        text = "\n".join(text.splitlines()).strip()
        is_usual = text in ("", usual.text.strip())
        own = own._replace(
            text="" if is_usual else f"{text}\n", news="" if is_usual else news_of(notice, site)
        )
    box.reword(notice, own)
    return chosen_notices(app, site, [number])[0]


def text_in(file: Path) -> str:
    from bs4 import UnicodeDammit

    return UnicodeDammit(_read(file), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def discard_notices(app: App, site: Site, ids: Iterable[int] | None) -> list[Letter]:
    """Takes notices out of the outbox. They stay on record, and can still be saved or sent by number."""
    box = Outbox(app.site_folder(site))
    marked = (box.mark(notice, State.DISCARDED) for notice in box.chosen(ids) if notice.is_waiting)
    return _letters(app, site, [notice for notice in marked if notice])


def mail_settings(app: App) -> MailSettings:
    stored = app.preferences.get(_PREFERENCE) or {}
    values = {each.name: stored[each.name] for each in fields(MailSettings) if each.name in stored}
    return MailSettings(**{**values, "security": Security(values.get("security", Security.STARTTLS))})


def set_mail_settings(app: App, settings: MailSettings, password: str | None = None) -> MailSettings:
    """Saves the mail settings. None keeps the password, unless the server or the user name is another."""
    sender = email_address(settings.sender) if settings.sender.strip() else ""
    settings = replace(
        settings, sender=sender, sender_name=header_text(settings.sender_name), host=settings.host.strip()
    )
    if not re.fullmatch(r"[\w.-]*|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*", settings.host):
        advice = "Write it like smtp.example.org, and give the port by itself."
        raise UsageError(f"“{settings.host}” is not the name of a mail server.", advice)
    if not 0 <= settings.port <= 65535:
        raise UsageError(f"{settings.port} is not a port.", "Mail servers mostly use 587 or 465.")
    if password and not settings.username:
        raise UsageError("A password needs a user name to go with it.")
    refuse_open_sign_in(settings)
    earlier = mail_settings(app)
    if earlier.username and (_secret_name(earlier) != _secret_name(settings) or password == ""):
        app.secrets.delete(_secret_name(earlier))
    if password:
        app.secrets.set(_secret_name(settings), password)
    app.preferences.set(_PREFERENCE, asdict(settings))
    return settings


def _secret_name(settings: MailSettings) -> str:
    """Names the server, so that a password never goes to one that it was not entered for."""
    return f"smtp:{settings.username}@{settings.host.lower()}"


def _letters(app: App, site: Site, notices: Iterable[Notice]) -> list[Letter]:
    sender_name = mail_settings(app).sender_name
    return [
        Letter(
            *(notice.id, notice.email, notice.state, notice.is_waiting, notice.time),
            subject=subject_of(notice, site),
            text=text_of(notice, site, sender_name),
            cause=notice.cause,
            caution=" ".join(_cautions(notice, site)),
            is_edited=notice.wording != Wording(),
        )
        for notice in notices
    ]


def _cautions(notice: Notice, site: Site) -> Iterator[str]:
    if notice.state is State.HANDED_OVER:
        yield _SAVED
    if site.is_mirrored and {item.news for item in notice.items} != {News.CHANGED}:
        yield _COPY_ONLY
