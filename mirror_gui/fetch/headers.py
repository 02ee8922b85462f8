"""The headers that matter, as servers really write them. Values are Latin-1 text, as http.client gives."""

import re
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import quote_from_bytes, unquote_to_bytes

from mirror_gui.links.addresses import is_web, resolve
from mirror_gui.model.agent import ROBOT_NAME

Headers = dict[str, str]  # by name in lower case

_AT_ONCE = re.compile(r"""0\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)["']?""", re.I)

_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.ASCII | re.IGNORECASE)
_PARAMETER = re.compile(r'(?:^|[;,])[ \t]*([\w*-]+)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*+)"|([^;]*))')
_CODING_SUFFIX = re.compile(r'-(?:gzip|deflate)(?="?$)')
SENDABLE = re.compile(r"[\x21-\x7e\x80-\xff][\x20-\x7e\x80-\xff]*")
_TARGET = re.compile(r"[^/]*//[^/?#]*([^#]*)")
_UNSENDABLE = re.compile(r"[^\x21-\x7e]+")
_RULES_WITH_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


def target_of(url: str) -> str:
    """Path and query as written. Only what cannot stand in a request line at all is quoted."""
    found = _TARGET.match(url)
    target = found[1] if found else ""
    target = _UNSENDABLE.sub(lambda run: quote_from_bytes(run[0].encode("utf-8", "replace")), target)
    return target if target.startswith("/") else "/" + target


def content_type(value: str) -> tuple[str, str]:
    """The media type and the charset; each is empty when it is missing.

    email.message loses a charset in single quotes or after a space, and raises on some broken values.
    """
    media_type = _MEDIA_TYPE.match(value.lstrip(" \t\"'"))
    charset = _CHARSET.search(value)
    return media_type[0].lower() if media_type else "", charset[1].lower() if charset else ""


def filename(disposition: str) -> str:
    parameters: dict[str, str] = {}
    for name, quoted, bare in _PARAMETER.findall(disposition):
        parameters.setdefault(name.lower(), re.sub(r'\\(["\\])', r"\1", quoted) or bare.strip(" \t"))
    if extended := re.fullmatch(r"(utf-8|iso-8859-1)'[^']*'(.+)", parameters.get("filename*", ""), re.I):
        return _text(unquote_to_bytes(extended[2].encode("latin-1")), extended[1])
    return _text(unquote_to_bytes(parameters.get("filename", "").encode("latin-1")), "utf-8")


def location(value: str) -> str:
    """Decodes a Location header: raw UTF-8, or an older encoding whose bytes must go back unchanged."""
    data = value.encode("latin-1").strip()
    try:
        return data.decode()
    except UnicodeDecodeError:
        return quote_from_bytes(data, safe=bytes(range(0x21, 0x7F)))


def conditions(etag: str, last_modified: str) -> dict[str, str]:
    """The headers that ask for a file only if it has changed."""
    asked = {}
    if SENDABLE.fullmatch(etag):
        # Apache adds "-gzip" to the tag of a compressed reply, and then knows only the plain tag.
        plain = _CODING_SUFFIX.sub("", etag)
        asked["If-None-Match"] = etag if plain == etag else f"{etag}, {plain}"
    if SENDABLE.fullmatch(last_modified):
        asked["If-Modified-Since"] = last_modified
    return asked


def is_earlier(date: str, than: str) -> bool:
    """Compares two HTTP dates. False if either cannot be read."""
    one, other = _moment(date), _moment(than)
    return one is not None and other is not None and one < other


def retry_after(headers: Headers, now: float) -> float | None:
    """Seconds to wait. A date is read against the server's own clock, which may differ from ours."""
    value = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    if (moment := _moment(value)) is None:
        return None
    return max(0.0, moment - (_moment(headers.get("date", "")) or now))


def forbids_following(robots_tags: list[str]) -> bool:
    """Whether any X-Robots-Tag header tells us, and not just another robot, to follow no links."""
    for tag in robots_tags:
        meant = True
        for rule in tag.lower().split(","):
            name, colon, rest = (part.strip() for part in rule.partition(":"))
            if colon and name not in _RULES_WITH_VALUE and " " not in name:
                meant, name = name in ("*", ROBOT_NAME.lower()), rest
            if meant and name in ("nofollow", "none"):
                return True
    return False


def _moment(value: str) -> float | None:
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _text(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("latin-1")


def refresh_target(url: str, headers: Headers) -> str:
    """The other address that a Refresh header leads to at once, if it does."""
    found = _AT_ONCE.fullmatch(headers.get("refresh", ""))
    target = resolve(url, location(found[1])) if found else None
    return target if target and is_web(target) and target != url else ""
