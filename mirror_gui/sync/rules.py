"""Which addresses belong in a site's copy. Pure, so that the settings can preview it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from urllib.parse import unquote

from mirror_gui.links.addresses import address_key, family_of, host_of, origin_of, parameters_of, path_of
from mirror_gui.links.media import is_page, looks_like_document, media_type_for
from mirror_gui.links.roles import Role
from mirror_gui.links.trackers import is_tracker
from mirror_gui.model.reasons import Verdict
from mirror_gui.model.site import CopyRules, Scope, Site
from mirror_gui.sync.actions import acts, may_be_download
from mirror_gui.sync.views import kind_of_view

MOST_FILES = 250_000
FETCHED = (Verdict.FETCH, Verdict.FETCH_UNLESS_PAGE)
NEEDED = int(Role.EMBED | Role.INLINE)
FRAME, DOWNLOAD = int(Role.FRAME), int(Role.DOWNLOAD)
FOLLOWED = int(Role.NAVIGATE | Role.DOWNLOAD | Role.FRAME) | NEEDED
_NOFOLLOW, _ACTS, _ORDINARY = int(Role.NOFOLLOW), int(Role.ACTS), int(Role.ORDINARY)
_CARRIED = int(Role.CARRIED)

_FOR_MACHINES = re.compile(r"/xmlrpc\.php(?:$|\?)|/wp-json(?:$|[/?])|[?&]rest_route=")
_MAY_BE_FEED = re.compile(
    r"/(?:feed(?:/(?:atom|rss2?|rdf))?|trackback)/?(?:$|\?)|[?&]feed=(?:comments-)?(?:rss|atom|rdf)"
)
_ADMINISTRATION = re.compile(r"/wp-admin/(?!admin-(?:ajax|post)\.php)")  # opening post-new.php makes a draft
_AMBIGUOUS = ("sid", "sessionid", "cfid")
_SHORTEST_SESSION_ID = 16


def matches(pattern: str, address: str) -> bool:
    """Whether a pattern fits. * stands for anything; letter case and percent-encoding do not matter."""
    text, position = unquote(address).casefold(), 0
    for piece in unquote(pattern.strip()).casefold().split("*"):
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return bool(pattern.strip())


def _unstamped(key: str) -> str:
    """Drops a file's cache stamp. For a page, ?v=2 is another page, and stays."""
    return key if is_page(media_type_for(key) or "text/html") else family_of(key, False)


def concealed(rules: CopyRules) -> CopyRules:
    """The same rules, with hashes for what was removed for good, so that others may read them."""

    def hashes(names: Iterable[str], plain: Callable[[str], str]) -> tuple[str, ...]:
        return tuple(sorted({each if each.startswith("sha256:") else _hashed(plain(each)) for each in names}))

    addresses, ids = hashes(rules.removed_for_good, _unstamped), hashes(rules.removed_ids, str)
    return replace(rules, removed_for_good=addresses, removed_ids=ids)


def _hashed(name: str) -> str:
    return "sha256:" + hashlib.sha256(name.encode(errors="replace")).hexdigest()


class Rulebook:
    def __init__(self, scope: Scope, rules: CopyRules, systems: Iterable[str] = ()) -> None:
        self.scope = scope
        self.rules = rules
        self.systems = set(systems)  # grows as a crawl recognises them
        self._home = scope.origin + "/"  # how nearly every address begins, which spares parsing it
        self._home_hosts = {host_of(scope.origin), *scope.aliases}
        self._own_hosts = self._home_hosts | set(scope.other_hosts)
        hidden = concealed(rules)
        self._removed, self._removed_ids = set(hidden.removed_for_good), set(hidden.removed_ids)
        self.key_of = lru_cache(maxsize=12_000)(self._key_of)

    def _key_of(self, url: str) -> str:
        return address_key(self.at_home(url), self.rules.ignored_parameters)

    def at_home(self, url: str) -> str:
        """The same address under the site's own scheme and name, if it has another of the site's names."""
        if url.startswith(self._home):
            return url
        origin = origin_of(url)
        if origin != self.scope.origin and host_of(url) in self._home_hosts and url.startswith(origin):
            return self.scope.origin + url[len(origin) :]
        return url

    def is_own_host(self, key: str) -> bool:
        return self._is_on(self._own_hosts, key)

    def _is_on(self, hosts: set[str], key: str) -> bool:
        """Whether an address is on one of `hosts`, which include the site's own."""
        return key.startswith(self._home) or host_of(key) in hosts

    def in_section(self, key: str) -> bool:
        return self.is_own_host(key) and (path_of(key) + "/").startswith(self.scope.section)

    def is_removed(self, key: str) -> bool:
        spellings = self.scope.as_it_has_been(key) if self._removed else ()
        return any(_hashed(_unstamped(each)) in self._removed for each in spellings)

    def is_removed_id(self, listed_id: str) -> bool:
        return bool(self._removed_ids) and _hashed(listed_id) in self._removed_ids

    def for_listed(self, key: str, page: bool) -> Verdict:
        """Judges an address that the castlist, the sitemap or the user names outright."""
        if self.is_removed(key):
            return Verdict.REMOVED_FOR_GOOD
        if self.rules.exclude and self._fits(self.rules.exclude, key):
            return Verdict.EXCLUDED
        if page and self.rules.include and not self._fits(self.rules.include, key):
            return Verdict.EXCLUDED
        if self.rules.this_host_only and not self._is_on(self._home_hosts, key):
            return Verdict.OTHER_HOST
        return Verdict.FETCH

    def _fits(self, patterns: Iterable[str], key: str) -> bool:
        return any(matches(pattern, each) for each in self.scope.as_it_has_been(key) for pattern in patterns)

    def for_probe(self, key: str) -> Verdict:
        """Judges an address that is asked for only as evidence."""
        return Verdict.ACTION if acts(key) else self.for_listed(key, page=False)

    def leaves_out(self, kind: Verdict) -> bool:
        """Whether this kind of view is not wanted."""
        comes_with_feeds = kind is Verdict.REPLIES and not self.rules.skip_machine_addresses
        return kind not in self.rules.views and not comes_with_feeds

    def unwanted_view(self, key: str) -> Verdict | None:
        """The kind of an address that its system makes for editors or machines, unless that is wanted."""
        kind = kind_of_view(key, sorted(self.systems)) if self.systems or "?" in key else None
        return kind if kind and self.is_own_host(key) and self.leaves_out(kind) else None

    def is_feed(self, key: str, media_type: str) -> bool:
        """Whether it is a feed to leave out. Only its type can tell: /feed/ may be a page about oats."""
        is_xml = media_type.endswith(("/xml", "rss+xml", "atom+xml", "rdf+xml"))
        return is_xml and self.rules.skip_machine_addresses and _MAY_BE_FEED.search(key) is not None

    def for_link(self, key: str, roles: int, clicks: int, in_copy: bool = False) -> Verdict:
        """Judges a link's target. `in_copy`: the copy has it already, so a later nofollow does not count."""
        inside, own_host = self.in_section(key), self.is_own_host(key)
        document = looks_like_document(key)
        if roles & _NOFOLLOW and not roles & _ACTS and (in_copy or not self.rules.obey_robots):
            roles |= int(Role.NAVIGATE)
        displayed = bool(roles & NEEDED or (roles & FRAME and own_host))
        is_wanted = inside or displayed or document or roles & DOWNLOAD
        if not (is_wanted or (own_host and may_be_download(key))):
            return Verdict.OUTSIDE
        if not roles & FOLLOWED and roles & _ACTS:
            return Verdict.ACTION
        if not roles & FOLLOWED:
            return Verdict.NOFOLLOW if roles & _NOFOLLOW else Verdict.MENTIONED
        page = inside and not displayed and not document and is_page(media_type_for(key) or "text/html")
        if (verdict := self.for_listed(key, page)) is not Verdict.FETCH:
            return verdict
        is_imported = roles & _CARRIED and media_type_for(key).endswith(
            "script"
        )  # its importer cannot do without
        if displayed and not is_imported and is_tracker(key):
            return Verdict.TRACKER
        is_static = document or media_type_for(key).endswith(("css", "script"))
        may_act = not roles & _ORDINARY and acts(key)
        if not is_static and (may_act or (page and _ADMINISTRATION.search(key))):
            return Verdict.ACTION
        if self.rules.skip_machine_addresses and not displayed and _FOR_MACHINES.search(key):
            return Verdict.MACHINE
        if page and self.rules.max_depth is not None and clicks > self.rules.max_depth:
            return Verdict.TOO_DEEP
        return Verdict.FETCH if inside or (own_host and roles & FRAME) else Verdict.FETCH_UNLESS_PAGE


def shallowness(key: str, scope: Scope) -> tuple[bool, int, bool, int, str]:
    """Sorts first the page that best serves as the start of a listed site."""
    address = key.partition("?")[0]
    is_index = address.rpartition("/")[2].partition(".")[0].lower() in ("", "index", "default")
    return not key.startswith(scope.origin + "/"), address.count("/"), not is_index, len(key), key


def doubtful_names(site: Site) -> frozenset[str]:
    """The ignored parameters that only a guess has put there."""
    guessed = {*_AMBIGUOUS, *(name.lower() for name in parameters_of(site.address))}
    return frozenset(guessed.intersection(map(str.lower, site.rules.ignored_parameters)))


def doubtful_links(urls: Iterable[str], names: frozenset[str]) -> list[str]:
    """Those of one page's links that have such a parameter. A long value on many of them is a session."""
    users: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for url in urls:
        for name, value in parameters_of(url).items():
            if name.lower() in names:
                users[name, value].append(url)
    return [
        url
        for (_, value), each in users.items()
        if len(each) < 3 or len(value) < _SHORTEST_SESSION_ID
        for url in each
    ]
