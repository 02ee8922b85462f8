"""Reads who links in from a web server's access log: the combined format or IIS's, plain or gzipped."""

import gzip
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote_from_bytes

from mirror_gui.errors import UsageError
from mirror_gui.index.addresses import PublicSite
from mirror_gui.links.addresses import address_key, host_of, path_of, resolve
from mirror_gui.links.tokens import without_token_values
from mirror_gui.moves.notices.importers import Reading
from mirror_gui.moves.notices.register import NewLink
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.words import counted, named

MOST_LINKS = 200_000
_LONGEST_LINE = 65_536
_CACHED = 20_000
_CONVINCING_LINKS = 20  # by chance, another site has a few pages that are named as ours
_QUOTED = rb'"([^"\\]*(?:\\.[^"\\]*)*)"'
_COMBINED = re.compile(rb"([^\[]*)\[\d[^\]]{10,40}\] " + _QUOTED + rb" (\d{3}) \S+(?: " + _QUOTED + rb")?")
_VIRTUAL_HOST = re.compile(rb"([\w.-]+)(?::\d+ \S+|(?<=[a-zA-Z]) [\da-fA-F.:]+) \S+ \S+ ")
_ESCAPE = re.compile(rb"\\x([0-9a-fA-F]{2})|\\(.)")
_IIS_START = re.compile(rb"(?:\xef\xbb\xbf)?#(?:Software|Version|Fields):")
_IIS_FIELDS = (b"cs-host", b"cs-method", b"cs-uri-stem", b"cs-uri-query", b"sc-status", b"cs(referer)")
_COUNTRY = r"(?:com?\.)?[a-z]{2,3}"
# Search engines and web mail. Other hosts of the same firms, such as sites.google.com, hold real pages.
_NOT_A_LINKING_PAGE = re.compile(
    rf"(?:(?:m|images|news|lens|translate|encrypted|scholar|search)\.)?(?:google|yandex|yahoo)\.{_COUNTRY}"
    r"|(?:[\w-]+\.)*(?:(?:bing|duckduckgo|startpage|qwant|sogou|kagi|ask|googleadservices)\.com|ecosia\.org"
    r"|googlesyndication\.com|doubleclick\.net|googleusercontent\.com|perplexity\.ai|presearch\.com)"
    r"|(?:m\.)?(?:baidu|so|you|swisscows|mojeek|chatgpt|dogpile|info)\.com|ya\.ru|go\.mail\.ru|metager\.(?:de|org)"
    r"|(?:[\w-]+\.)*search\.(?:yahoo|brave|naver|daum|aol|seznam|myway)\.[\w.]+|suche\.(?:web|gmx|t-online)\.\w+"
    r"|(?:web)?mail\.(?:google|yahoo|proton|aol|yandex|qq)\.[\w.]+|outlook\.(?:live|office|office365)\.com"
    r"|localhost|127\.[\d.]+"
)


class Visit(NamedTuple):
    host: bytes  # that was asked; empty where the log does not say
    method: bytes
    target: bytes
    status: bytes
    referrer: bytes | None  # None where the log has no such field


@contextmanager
def _opened(file: Path) -> Iterator[BufferedIOBase]:
    try:
        with file.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        advice = "Fetch it from the server again."
        raise UsageError(f"{file.name} is damaged or cut short.", advice, str(error)) from error


def is_access_log(file: Path) -> bool:
    with _opened(file) as stream:
        start = stream.read(_LONGEST_LINE)
    return bool(_IIS_START.match(start)) or any(map(_COMBINED.match, start.splitlines()[:20]))


def _visits(stream: BufferedIOBase) -> Iterator[Visit | None]:
    """Each line's visit, or None for a line that cannot be read."""
    places: list[int] = []  # of _IIS_FIELDS, which may change from one part of a log to the next
    width = 0
    for line in iter(partial(stream.readline, _LONGEST_LINE), b""):
        if line.startswith((b"#", b"\xef\xbb\xbf#")):
            if fields := line.lower().partition(b"#fields:")[2].split():
                width = len(fields)
                places = [fields.index(name) if name in fields else width for name in _IIS_FIELDS]
        elif places and len(cells := line.split()) == width:
            cells.append(b"-")
            host, method, path, query, status, referrer = (cells[place] for place in places)
            target = path if query == b"-" else path + b"?" + query
            yield Visit(host.strip(b"-"), method, target, status, referrer if places[-1] < width else None)
        elif found := _COMBINED.match(line):
            start, request, status, referrer = found.groups()
            method, _, rest = request.partition(b" ")
            virtual = _VIRTUAL_HOST.fullmatch(start)
            yield Visit(virtual[1] if virtual else b"", method, rest.partition(b" ")[0], status, referrer)
        elif line.strip():
            yield None


def _text(logged: bytes) -> str:
    """Undoes the server's escapes, and percent-encodes what is not ASCII."""
    raw = _ESCAPE.sub(lambda found: found[2] or bytes.fromhex(found[1].decode()), logged)
    return quote_from_bytes(raw, bytes(range(33, 127)))


def _bare(host: str) -> str:
    return host.lower().partition(":")[0].removeprefix("www.")


class LogReader:
    def __init__(self, public: PublicSite, index: ShadowIndex) -> None:
        self._public = public
        self._own_hosts: set[str] = set()  # those that the log shows to be the site's
        self._own_links: dict[str, set[tuple[str, str]]] = defaultdict(set)  # by the host that seems to be
        self._skipped: Counter[str] = Counter()
        self._is_ours = lru_cache(_CACHED)(self._is_our_host)
        self._is_no_outsider = lru_cache(_CACHED)(self._is_search_mail_or_us)
        self._their_page = lru_cache(_CACHED)(self._page_of)
        self._our_path = lru_cache(_CACHED)(self._path_of)
        self._links_from = lru_cache(100)(index.links_from)

    def read(self, file: Path, monitor: Monitor) -> Reading:
        links: dict[tuple[str, str], None] = {}
        lines = with_referrer = unreadable = 0
        with _opened(file) as stream:
            for lines, visit in enumerate(_visits(stream), 1):
                if lines % 1000 == 0:
                    monitor.report("Reading the log", lines)
                if visit is None:
                    unreadable += 1
                elif visit.referrer is not None:
                    with_referrer += 1
                    if link := self._link_of(visit, visit.referrer):
                        links[link] = None
                        if len(links) > MOST_LINKS:
                            advice = "Import a log of a shorter time."
                            raise UsageError(
                                f"{file.name} shows more than {MOST_LINKS:,} outside links.", advice
                            )
        if lines and not with_referrer:
            raise UsageError(
                f"{file.name} does not record the page that each visitor came from (the referrer).",
                "Have the server log in the combined format. In IIS, add the field cs(Referer).",
            )
        if self._own_links and not self._own_hosts:
            self._own_hosts.add(max(self._own_links, key=lambda host: len(self._own_links[host])))
        kept = [NewLink(*link, "") for link in links if _bare(host_of(link[0])) not in self._own_hosts]
        return Reading(kept, notes=list(self._notes(lines, unreadable)))

    def _notes(self, lines: int, unreadable: int) -> Iterator[str]:
        yield f"Read {counted(lines, 'line')}, leaving out search engines and the site itself."
        if self._own_hosts:
            yield f"Taken for this site: {named(sorted(self._own_hosts))}."
        for why, count in self._skipped.items():
            yield f"Left out {counted(count, 'visit')} {why}."
        if unreadable:
            yield f"{counted(unreadable, 'line')} could not be read."

    def _link_of(self, visit: Visit, referrer: bytes) -> tuple[str, str] | None:
        """(their page, our path), if the visit came by a link on another site."""
        if not referrer.startswith((b"http://", b"https://")) or visit.method not in (b"GET", b"HEAD", b"-"):
            return None
        if self._is_no_outsider(referrer.split(b"/", 3)[2]):
            return None
        if visit.host and not self._is_ours(visit.host):
            self._skipped["to other sites of the server"] += 1
            return None
        # A path that was not found still counts if it is one that a file has moved from.
        if visit.status >= b"400" and visit.status not in (b"404", b"410"):
            return None
        is_mirrored = self._public.site.is_mirrored  # only then can a query choose the file
        ours = self._our_path(visit.target if is_mirrored else visit.target.partition(b"?")[0])
        if ours is None:
            self._skipped["to addresses that name no file of the site"] += 1
        theirs = ours and self._their_page(referrer)
        if not (ours and theirs):
            return None
        if self._public.root == "/":
            self._look_for_own_host(theirs, ours, visit.host)
        return None if _bare(host_of(theirs)) in self._own_hosts else (theirs, ours)

    def _is_search_mail_or_us(self, logged_host: bytes) -> bool:
        host = _text(logged_host).partition("?")[0]
        return bool(_NOT_A_LINKING_PAGE.fullmatch(_bare(host))) or self._public.is_ours(f"http://{host}/")

    def _is_our_host(self, host: bytes) -> bool:
        names = (host_of(self._public.root), *self._public.site.scope.aliases)
        return self._public.root == "/" or _bare(_text(host)) in map(_bare, names)

    def _page_of(self, referrer: bytes) -> str | None:
        url = resolve("http://host.invalid/", _text(referrer))
        if url is None or len(url) > 2000 or self._public.is_ours(url):
            return None
        # A visitor's sign-in, session or token must not travel on in notices and exports.
        return without_token_values(address_key(url, self._public.site.rules.ignored_parameters))

    def _path_of(self, target: bytes) -> str | None:
        path = _text(target)
        if "://" not in path.partition("?")[0] and self._public.root != "/":
            path = f"http://{host_of(self._public.root)}{path}"
        return self._public.find(path) or self._public.find(path.replace("+", "%20"))  # IIS logs a space so

    def _look_for_own_host(self, theirs: str, ours: str, asked: bytes) -> None:
        """With no known address, the site shows itself as a referrer whose pages hold those very links."""
        host, path = _bare(host_of(theirs)), path_of(theirs)
        if host in self._own_hosts:
            return
        # Any site has a start page, so there only a style sheet or a script is a sign.
        is_telling = path not in ("/", "/index.html") or ours.endswith((".css", ".js"))
        if is_telling and (page := self._our_path(path.encode())) and ours in self._links_from(page):
            self._own_links[host].add((page, ours))
        if host == _bare(_text(asked)) or len(self._own_links.get(host, ())) >= _CONVINCING_LINKS:
            self._own_hosts.add(host)
