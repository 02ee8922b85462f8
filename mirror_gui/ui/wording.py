"""Times, sizes and counts as people say them. Moments are seconds since the epoch, shown in local time."""

from datetime import datetime

from PySide6.QtCore import QCoreApplication, QLocale

from mirror_gui.errors import Remedy
from mirror_gui.model.site import Site
from mirror_gui.progress import Progress

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def tr(text: str) -> str:
    """Translate outside a QObject."""
    return QCoreApplication.translate("", text)


def joined(*sentences: str) -> str:
    """One text of those that are not empty. The translators' tool would not see a `tr` inside an f-string."""
    return " ".join(filter(None, sentences))


def count(number: int, one: str, many: str) -> str:
    """A number with its noun, such as "1,204 pages". Qt's own plurals need a translation file."""
    return f"{number:,} {one if number == 1 else many}"


def pages(number: int) -> str:
    return count(number, tr("page"), tr("pages"))


def files(number: int) -> str:
    return count(number, tr("file"), tr("files"))


def links(number: int) -> str:
    return count(number, tr("link"), tr("links"))


def changes(number: int) -> str:
    return count(number, tr("change"), tr("changes"))


def edits(number: int) -> str:
    return count(number, tr("edit"), tr("edits"))


def address_of(site: Site) -> str:
    """Where a site is, as people say it, such as "acme.example/handbook"."""
    address = site.scope.origin + site.scope.section if site.is_mirrored else site.address
    return address.partition("://")[2].removeprefix("www.").rstrip("/")


def size(byte_count: int) -> str:
    """A size, such as "512 bytes", "1.5 MB" or "269 MB"."""
    if byte_count < 1000:
        return count(byte_count, tr("byte"), tr("bytes"))
    amount = byte_count / 1000
    units = [tr("KB"), tr("MB"), tr("GB"), tr("TB")]
    while amount >= 999.5 and len(units) > 1:
        amount /= 1000
        del units[0]
    return f"{amount:,.{1 if amount < 10 else 0}f}".removesuffix(".0") + f" {units[0]}"


def duration(seconds: float) -> str:
    """A length of time in the largest whole unit, such as "45 seconds" or "3 hours"."""
    if seconds < MINUTE:
        return count(max(0, int(seconds)), tr("second"), tr("seconds"))
    if seconds < HOUR:
        return count(int(seconds // MINUTE), tr("minute"), tr("minutes"))
    if seconds < DAY:
        return count(int(seconds // HOUR), tr("hour"), tr("hours"))
    return count(int(seconds // DAY), tr("day"), tr("days"))


def ago(then: float, now: float) -> str:
    """An age, such as "12 minutes ago". Under a minute, or with a clock that was set back, "just now"."""
    return tr("just now") if now - then < MINUTE else tr("{time} ago").format(time=duration(now - then))


def time_left(seconds: float) -> str:
    """An estimate, such as "about 3 minutes left", rounded so that it does not flicker."""
    if seconds < 10:
        return tr("a few seconds left")
    unit = 10 if seconds < MINUTE else MINUTE if seconds < HOUR else HOUR
    return tr("about {time} left").format(time=duration(round(seconds / unit) * unit))


def clock(when: float) -> str:
    """A time of day, such as "9:00" or "15:30"."""
    local = datetime.fromtimestamp(when)
    return f"{local.hour}:{local.minute:02}"


def day(when: float, now: float) -> str:
    """A day, such as "today", "yesterday", "tomorrow" or "3 March", with the year if it is another."""
    date, today = datetime.fromtimestamp(when).date(), datetime.fromtimestamp(now).date()
    near = {-1: tr("yesterday"), 0: tr("today"), 1: tr("tomorrow")}
    written = f"{date.day} {tr(QLocale.c().monthName(date.month))}"
    return near.get((date - today).days, written if date.year == today.year else f"{written} {date.year}")


def moment(when: float, now: float) -> str:
    """A time and day, such as "9:00 today" or "16:05 on 3 March". It reads well after "from" and "at"."""
    days_apart = (datetime.fromtimestamp(when).date() - datetime.fromtimestamp(now).date()).days
    pattern = tr("{clock} {day}") if abs(days_apart) <= 1 else tr("{clock} on {day}")
    return pattern.format(clock=clock(when), day=day(when, now))


def step(progress: Progress) -> str:
    """Progress in words, such as "Reading links: 40 of 1,204", or "Reading links…" with no total."""
    pattern = tr("{step}: {done:,} of {total:,}") if progress.total else "{step}…"
    return pattern.format(step=tr(progress.step), done=progress.done, total=progress.total)


def remedy_words(remedy: Remedy) -> str:
    return {
        Remedy.BROWSER: tr("Open every page in the browser"),
        Remedy.ADOPT: tr("Use this existing copy"),
        Remedy.TAKE_OVER: tr("Take over"),
        Remedy.REBUILD: tr("Make the copy again"),
        Remedy.SIGN_IN: tr("Sign in…"),
        Remedy.PROXY_SIGN_IN: tr("Sign in to the proxy…"),
        Remedy.IGNORE_ROBOTS: tr("It is my site…"),
        Remedy.ACCEPT_REPLIES: tr("The site really changed…"),
        Remedy.FOLLOW_COPY: tr("Keep it there"),
        Remedy.CLEAN_UP: tr("Clean up…"),
        Remedy.DROPBOX_SIGN_IN: tr("Sign in to Dropbox…"),
        Remedy.S3_KEYS: tr("Enter keys…"),
    }.get(remedy, "")
