"""Web addresses: resolved as a browser does, and reduced to keys for comparing."""

import ipaddress
import re
from fnmatch import translate
from functools import lru_cache
from urllib.parse import quote, quote_from_bytes, unquote

from ada_url import join_url, normalize_url

from mirror_gui.errors import UsageError
from mirror_gui.links.charsets import UTF8, encode, is_wide
from mirror_gui.links.media import is_document, media_type_for
from mirror_gui.redaction import redacted_input

_PARTS = re.compile(r"([^:/?#]*://)(?:[^/?#]*@)?([^/?#]*)([^?#]*)\??([^#]*)")
_NEEDS_NORMALISING = re.compile(r"[%?#;@|^\[\]]")
_RESPELLED = re.compile(r"%[0-9a-fA-F]{2}|[%|^\[\]]")
_MEANS_ITSELF = re.compile(r"[A-Za-z0-9._~!()*-]")
_PATH_PARAMETER = re.compile(r";([^;/=]*)=[^;/]*")
_INDEX_PAGE = re.compile(r"(?<=/)(?:index|default)\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi)$", re.I)
STAMP = re.compile(
    r"(?:ver|v|version|rev|t|ts|_|cb|time|timestamp|cache|cachebuster|bust|itok"
    r"|x-amz-[^=]*|x-goog-[^=]*|awsaccesskeyid|googleaccessid|key-pair-id|policy|expires|signature|sig"
    r"|se|sp|spr|sr|st|sv)=.*|v?[0-9a-f.]+=?",
    re.I,
)
_STAMP_IN_A_PATH = re.compile(r"(?<![^/._-])(?=[^/._-]*\d)[^/._-]{6,}")
# ASP.NET's, as in /(S(id))/page.aspx
_SESSION_FOLDER = re.compile(r"/\((?:[A-Z]\([\w-]+\))+\)(?=/)")
_LEARNT_FOLDER = re.compile(r"(/.*)\{(\d+)\}/")
_ROUTE = re.compile(r"(?<=[?&])_route=([^&]*)(?:&|$)")
_EXAMPLE = "An address looks like https://www.example.com/."
_PAGE_NUMBER = re.compile(
    r"(?:/[a-z]{1,6})?/\d+/?(?=$|\?)|[-_]?(?:page)?[-_]?\d+(?=\.\w+$)|[?&](?:[\w-]+=\d+|\w*(?:from|until)=[^&]*)(?=$|&)"
)


def resolve(base: str, written: str, encoding: str = UTF8) -> str | None:
    """The absolute address that a browser makes of a link, or None when it makes none."""
    if not written.isascii() and encoding != UTF8 and not is_wide(encoding):
        written = _with_query_in(encoding, written)
    try:
        return join_url(base, written)
    except ValueError:
        return None


def _with_query_in(encoding: str, written: str) -> str:
    def escaped(run: re.Match[str]) -> str:
        return quote_from_bytes(encode(run[0], encoding, "xmlcharrefreplace"), safe="")

    address, fragment = split_fragment(written)
    path, mark, query = address.partition("?")
    return path + mark + re.sub(r"[^\x00-\x7f]+", escaped, query) + fragment


def split_fragment(url: str) -> tuple[str, str]:
    address, mark, fragment = url.partition("#")
    return address, mark + fragment


def split_route(url: str) -> tuple[str, str]:
    """The address to ask for, and the fragment to open it with: ?_route=/team stands for #/team."""
    found = _ROUTE.search(url) if "_route=" in url else None
    if not found:
        return url, ""
    return (url[: found.start()] + url[found.end() :]).rstrip("?&"), "#" + unquote(found[1])


def is_web(url: str) -> bool:
    return url.startswith(("https://", "http://"))


def origin_of(url: str) -> str:
    parts = _PARTS.match(url)
    return parts[1] + parts[2] if parts else ""


def host_of(url: str) -> str:
    parts = _PARTS.match(url)
    return parts[2] if parts else ""


def path_of(url: str) -> str:
    parts = _PARTS.match(url)
    return parts[3] or "/" if parts else ""


def query_of(url: str) -> str:
    parts = _PARTS.match(url)
    return parts[4] if parts else ""


def parameters_of(url: str) -> dict[str, str]:
    """The query's parameters as they are written. Of a repeated one, the last."""
    pairs = (pair.partition("=") for pair in query_of(url).split("&"))
    return {name: value for name, _, value in pairs if name}


def without_credentials(url: str) -> str:
    parts = _PARTS.match(url) if "@" in url else None
    return parts[1] + url[parts.start(2) :] if parts else url


def address_key(url: str, ignored_parameters: tuple[str, ...] = ()) -> str:
    """One spelling for all the ways to write an address. Requests use the page's own spelling."""
    if sessions := _session_folders(ignored_parameters):
        url = sessions.sub(r"\1\2", url, count=1)
    if "/(" in url:
        url = _SESSION_FOLDER.sub("", url, count=1)
    parts = _PARTS.match(url) if _NEEDS_NORMALISING.search(url) else None
    if not parts:
        return url
    ignored = _name_pattern(ignored_parameters).match
    path = _RESPELLED.sub(_respell, parts[3]).replace("%27", "'")
    path = _PATH_PARAMETER.sub(lambda found: "" if ignored(found[1]) else found[0], path)
    pairs = [pair for pair in _RESPELLED.sub(_respell, parts[4]).split("&") if pair]
    # The sort is stable because the order of one parameter's values can matter.
    kept = sorted((pair for pair in pairs if not ignored(unquote(_name(pair)))), key=_name)
    return _with_parameters(parts[1] + parts[2] + (path or "/"), kept)


def family_of(key: str, is_page: bool) -> str:
    """The same text for addresses that may turn out to be one file."""
    address, mark, query = key.partition("?")
    if is_page:
        return _INDEX_PAGE.sub("", address) + mark + query
    return _with_parameters(address, [pair for pair in query.split("&") if pair and not is_stamp(pair)])


def stampless(url: str) -> str:
    """An address without its query, and without what may be a hash or a signature in its path."""
    path = path_of(url)
    # The figures in a document's name are often its date.
    kept = len(path) - path.rfind("/") if is_document(media_type_for(url)) else 0
    return origin_of(url) + _STAMP_IN_A_PATH.sub("*", path[: len(path) - kept]) + path[len(path) - kept :]


def is_stamp(parameter: str) -> bool:
    """Whether a "name=value" of a query looks like a cache stamp or part of a signature."""
    return STAMP.fullmatch(parameter) is not None


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _with_parameters(address: str, pairs: list[str]) -> str:
    return f"{address}?{'&'.join(pairs)}" if pairs else address


def _respell(found: re.Match[str]) -> str:
    if len(found[0]) == 1:
        return quote(found[0])
    character = chr(int(found[0][1:], 16))
    return character if _MEANS_ITSELF.match(character) else found[0].upper()


@lru_cache(maxsize=32)
def _session_folders(ignored: tuple[str, ...]) -> re.Pattern[str] | None:
    """Matches up to the end of a session's folder. The entry /s/{32}/ means one of 32 characters in /s/."""
    learnt = filter(None, map(_LEARNT_FOLDER.fullmatch, ignored))
    places = "|".join(rf"{re.escape(each[1])}(?=(?=[a-zA-Z]*\d)\w{{{each[2]}}}/)" for each in learnt)
    return re.compile(rf"\A(\w+://[^/]+)({places})\w+/") if places else None


@lru_cache(maxsize=32)
def _name_pattern(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(translate(glob) for glob in ("jsessionid", *globs)), re.I)


def typed_address(text: str) -> str:
    """The address that a person means by what they typed or pasted."""
    text = text.strip().strip("<>\"'“”‘’\u200b\ufeff").strip()
    if not text:
        raise UsageError("The address is empty.", _EXAMPLE)
    shown = redacted_input(text)
    if re.match(r"file:|[a-z]:[\\/]|\\\\|/(?!/)|~|\.\.?[\\/]", text, re.I):
        raise UsageError(f"“{shown}” is a place on a disk, not a web address.", _EXAMPLE)
    if re.search(r"\s", text):
        raise UsageError(f"“{shown}” has a space in it.", "Take the space out, or write it as %20.")
    scheme = re.match(
        r"([a-z][a-z0-9+-]*)(?:[:;]?//|:/|:\\)|(https?|mailto|javascript|data|tel):", text, re.I
    )
    if scheme and not re.match(r"https?://", text, re.I):
        name = (scheme[1] or scheme[2]).lower()
        if name.startswith(("ht", "tt", "hh")):
            raise UsageError(f"“{scheme[0]}” looks mistyped.", "Begin the address with https:// or http://.")
        raise UsageError(f"Addresses that begin with “{name}:” cannot be copied.", _EXAMPLE)
    if scheme and re.match(r"https?://https?:?//", text, re.I):
        raise UsageError(f"“{shown}” begins with http twice.", "Take out the first one.")
    rest = text[scheme.end() :] if scheme else text.removeprefix("//")
    if not re.match(r"[^/?#:]", rest):
        raise UsageError(f"“{shown}” does not name a site.", _EXAMPLE)
    if _cuts_a_password(rest):
        advice = "Leave the name and password out, and sign in instead. If there is none, write the @ as %40."
        raise UsageError("The address seems to hold a password with /, \\, ? or # in it.", advice)
    try:
        url = normalize_url(text if scheme else f"http://{rest}")
        if not scheme and not _is_local(host_of(url)):
            url = normalize_url(f"https://{rest}")
    except ValueError:
        raise UsageError(f"“{shown}” is not a web address.", f"Check the name and port. {_EXAMPLE}") from None
    if re.search(r"^\.|\.\.|[,;!$&'()*+=\"{}]", host_of(url)):
        raise UsageError(f"The site’s name “{host_of(url)}” looks mistyped.", _EXAMPLE)
    return split_fragment(url)[0]


def _cuts_a_password(rest: str) -> bool:
    """Whether this is user:pass/word@host, whose first part would be taken for a host and port."""
    found = re.match(r"([^/\\?#]*:[^/\\?#]*)[/\\?#][^=]*[^=/]@[\w-]+[.:]\w", rest)
    if not found:
        return False
    host = found[1].rpartition("@")[2]
    return not re.fullmatch(r"(?:localhost|[^:]+\.[^:]+|\[.+\])(?::\d+)?", host, re.I)


def _is_local(host: str) -> bool:
    name = re.sub(r":\d+$", "", host)
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")
    return True


def without_page_number(url: str) -> str:
    """The same for all the pages of one list, so that what leaves one may enter another."""
    return _PAGE_NUMBER.sub("", url).rstrip("/")
