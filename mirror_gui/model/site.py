"""A site's settings, and their JSON form."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Annotated, Any

import msgspec

from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import MirrorError, Outcome
from mirror_gui.links.addresses import host_of
from mirror_gui.links.tokens import hide, tokens_in

SETTINGS_FORMAT = 1
MOST_CONNECTIONS = 32

Count = Annotated[int, msgspec.Meta(ge=0)]

DEFAULT_IGNORED_PARAMETERS = (
    "utm_*",
    "fbclid",
    "gclid",
    "msclkid",
    "mc_cid",
    "mc_eid",
    "_ga",
    "_wpnonce",
    "sid",
    "sessionid",
    "phpsessid",
    "jsessionid",
    "cfid",
    "cftoken",
)


class Source(StrEnum):
    """How a site's files are found."""

    CASTLIST = "castlist"
    SITEMAP = "sitemap"
    CRAWL = "crawl"
    FOLDER = "folder"  # a site folder: a web root on a disk, which is watched and never synced


class Pause(StrEnum):
    """What paused a site's automatic sync."""

    USER = "user"
    RESTORE = "restore"  # a sync would undo it, so even one on request has to be confirmed

    @property
    def notice(self) -> str:
        if self is Pause.RESTORE:
            return "An earlier version was restored. Automatic sync is paused so that it stays."
        return "Automatic sync is paused."


@dataclass(frozen=True, slots=True)
class Scope:
    """Which pages belong to a mirrored site. It is set when the site is added, and when it moves."""

    origin: str = ""
    aliases: tuple[str, ...] = ()  # hosts that are other names of the origin
    section: str = "/"
    other_hosts: tuple[str, ...] = ()  # further hosts that hold pages of the castlist or sitemap
    moves: tuple[tuple[str, str], ...] = ()  # how its addresses began before and after each, oldest first

    def moved_to(self, new: "Scope") -> "Scope":
        """The scope at a new address. Links that still name the old one lead there too."""
        moves = [(self.origin + "/", new.origin + "/")]
        if self.section != new.section:
            moves.insert(0, (self.origin + self.section, new.origin + new.section))
        aliases = tuple(sorted({*self.aliases, host_of(self.origin), *new.aliases}))
        return replace(
            new, aliases=aliases, moves=(*self.moves, *(each for each in moves if each[0] != each[1]))
        )

    def as_it_is_now(self, address: str) -> str:
        for old, new in self.moves:
            if address.startswith(old) and not (new.startswith(old) and address.startswith(new)):
                address = new + address[len(old) :]
        return address

    def as_it_has_been(self, address: str) -> list[str]:
        """The address, and each that it may have had before a move."""
        spellings = [address]
        for old, new in reversed(self.moves):
            spellings += [old + each[len(new) :] for each in spellings if each.startswith(new)]
        return spellings


@dataclass(frozen=True, slots=True)
class CopyRules:
    """What to copy. In a pattern, * stands for anything; it may match anywhere in an address."""

    include: tuple[str, ...] = ()  # if any are given, only pages that match one are copied
    exclude: tuple[str, ...] = ()
    ignored_parameters: tuple[str, ...] = DEFAULT_IGNORED_PARAMETERS
    max_depth: Count | None = None  # clicks from the start page, or from a listed page
    max_file_bytes: Count | None = None
    this_host_only: bool = False
    obey_robots: bool = True  # robots.txt and nofollow
    skip_machine_addresses: bool = True  # feeds, wp-json, xmlrpc, reply-to-comment
    views: tuple[str, ...] = ()  # the kinds of VIEWS that are copied after all
    removed_for_good: tuple[str, ...] = ()  # keys
    removed_ids: tuple[str, ...] = ()  # their castlist ids, which follow them when they move


@dataclass(frozen=True, slots=True)
class Site:
    id: str
    name: str
    source: Source
    address: str  # the castlist, sitemap or start page; for a site folder, where it is served, if known
    folder: str  # the destination, or the site folder; an absolute path
    scope: Scope = field(default_factory=Scope)
    rules: CopyRules = field(default_factory=CopyRules)
    extra_addresses: tuple[str, ...] = ()  # pages to copy although nothing may link to them
    connections: Annotated[int, msgspec.Meta(ge=1, le=MOST_CONNECTIONS)] = 6
    interval_minutes: Count = 60  # 0: only on request
    paused_by: Pause | None = None
    allow_metered: bool = False
    history_bytes: Count = 1024 * MEGABYTE
    username: str = ""  # for HTTP basic sign-in; the password is a secret and lives elsewhere
    browser: bool = False  # every page with a script is opened in the browser, not one of each kind
    click_signed_in: bool = False  # menus and tabs may be opened although the site is signed in to
    reader_pages: bool = False
    mark_online_links: bool = False
    starred: tuple[str, ...] = ()  # paths in the copy

    @property
    def is_mirrored(self) -> bool:
        return self.source is not Source.FOLDER

    @property
    def address_tokens(self) -> tuple[str, ...]:
        """The tokens in the address that the user pasted: for a whole site, the first extra address."""
        return tokens_in((self.address, *self.extra_addresses[:1]))

    @property
    def public_name(self) -> str:
        """The name for readers of the copy, without any token that came from the address or the title."""
        return hide(self.name, self.address_tokens)

    @property
    def paused(self) -> bool:
        return self.paused_by is not None

    @property
    def pause_notice(self) -> str:
        return self.paused_by.notice if self.paused_by else ""


class SettingsLearned(Exception):
    """The site has shown some of its settings to be wrong. The run starts again with `correct(site)`."""

    def __init__(self, correct: Callable[[Site], dict[str, Any]], notice: str = "") -> None:
        super().__init__(notice)
        self.correct, self.notice = correct, notice


def address_settings(site: Site, scope: Scope) -> dict[str, Any]:
    """The fields of a site that has moved to `scope`."""
    scope = site.scope.moved_to(scope)
    extra = tuple(map(scope.as_it_is_now, site.extra_addresses))
    return {"scope": scope, "address": scope.as_it_is_now(site.address), "extra_addresses": extra}


class CopyIsRestored(MirrorError):
    """A sync would undo a restore, so the user has to confirm it."""

    outcome = Outcome.HELD

    def __init__(self, site: Site) -> None:
        super().__init__(site.pause_notice)
        self.site = site


def site_to_json(site: Site) -> dict[str, Any]:
    return {"format": SETTINGS_FORMAT, **asdict(site), "paused": site.pause_notice}


def site_from_json(stored: dict[str, Any]) -> Site:
    """Loads a site's settings. Raises msgspec.ValidationError, a ValueError that names the wrong one."""
    return msgspec.convert({"paused_by": _pause_in_words(stored.get("paused"))} | stored, Site)


def _pause_in_words(notice: object) -> Pause | None:
    """What paused a site, going by its notice, which is all that the first release stored."""
    if not notice:
        return None
    return Pause.RESTORE if str(notice).startswith("An earlier version was restored.") else Pause.USER
