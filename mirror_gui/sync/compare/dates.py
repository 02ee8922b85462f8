"""One spelling for one moment. Dates are only compared, so whatever is in doubt is kept as text."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_USUAL = re.compile(r"[1-9]\d\d\d-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.0+)?(?:Z|\+00:00)?", re.ASCII)
_NO_DATE = re.compile(r"null|none|nil|n/a|[-0 :.TZ/]*", re.IGNORECASE)
_UNIX_TIME = re.compile(r"[0-9]{9,10}(\.[0-9]+)?|[0-9]{12,13}")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
_YEAR = re.compile(r"(?<![\d:+])(?:19|2\d)\d\d(?!\d)")
_LONGEST = 80
# Only the names that mean one thing the world over, which CST, IST and BST do not.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}


def normal_date(written: str) -> str:
    """Spells a date as "2026-04-27 16:05:03", in UTC if a zone was given. Empty when there is none."""
    if _USUAL.fullmatch(written):
        return written[:19].replace("T", " ")
    return _unusual_date(" ".join(written.split()))


@lru_cache(maxsize=1024)
def _unusual_date(text: str) -> str:
    if _NO_DATE.fullmatch(text):
        return ""
    try:
        moment = _moment(text)
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, ArithmeticError):
        return text
    spelled = moment.isoformat(" ")
    return spelled.rstrip("0") if moment.microsecond else spelled


def _moment(text: str) -> datetime:
    if compact := _COMPACT.fullmatch(text):
        return datetime.fromisoformat(f"{compact[1]}T{compact[2]}")
    if _UNIX_TIME.fullmatch(text):
        since = timedelta(milliseconds=int(text)) if text.isdigit() and len(text) > 10 else None
        return datetime(1970, 1, 1) + (since or timedelta(seconds=float(text)))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _spelled_out(text)


def _spelled_out(text: str) -> datetime:
    from dateutil.parser import parse

    year = _YEAR.search(text)
    if not year or len(text) > _LONGEST:
        raise ValueError(text)
    # dateutil reads GMT+2 the POSIX way round, as two hours behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \([A-Za-z ]+\)$", "", text)
    # Two readings that differ in every guess agree only if nothing had to be guessed.
    one = parse(text, default=datetime(2000, 1, 1), tzinfos=_zone)
    other = parse(text, default=datetime(2004, 3, 3), tzinfos=_zone, dayfirst=year.start() > 0)
    if one != other:
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> int:
    if offset is not None or not name:
        return offset or 0
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600
