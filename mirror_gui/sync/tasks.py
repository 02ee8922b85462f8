"""Scanning and fixing one stored original. These tasks may run in another process."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mirror_gui.links.account import without_link_tokens
from mirror_gui.links.addresses import family_of
from mirror_gui.links.media import has_links, is_page, is_script, media_type_for
from mirror_gui.links.names import natural_name
from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.roles import Role
from mirror_gui.links.snapshots import with_snapshot
from mirror_gui.links.tokens import hide, hide_bytes
from mirror_gui.links.types import Load, Location, Original
from mirror_gui.model.site import CopyRules, Scope, Site
from mirror_gui.offline.marks import scripts_for, with_scripts
from mirror_gui.store.content import ContentStore
from mirror_gui.store.nodes import Node
from mirror_gui.sync.actions import link_acts, pages_named_as_verbs
from mirror_gui.sync.rules import FETCHED, NEEDED, Rulebook, doubtful_links, doubtful_names
from mirror_gui.sync.views import systems_of

_INLINE = int(Role.INLINE)
_ACTING = int(Role.NOFOLLOW | Role.ACTS)
_FOLLOWED_BY_READERS = int(Role.NAVIGATE | Role.DOWNLOAD)


class Stored(NamedTuple):
    digest: str
    media_type: str
    charset: str
    address: str

    @classmethod
    def of(cls, node: Node) -> "Stored":
        return cls(node.original, node.media_type, node.charset, node.address)

    def load(self, content: ContentStore) -> Original:
        return Original(content.read(self.digest), self.media_type, self.charset, self.address)


class TaskContext(NamedTuple):
    content: Path
    scope: Scope
    rules: CopyRules
    scripts: tuple[str, ...]  # the app's own, which each page loads
    signed_in: bool
    tokens: tuple[str, ...]  # of the site's address
    doubtful: frozenset[str]  # ignored parameters that may turn out to tell pages apart

    @classmethod
    def of(cls, site: Site, content: ContentStore, signed_in: bool) -> "TaskContext":
        private = signed_in, site.address_tokens, doubtful_names(site)
        return cls(content.folder, site.scope, site.rules, scripts_for(site), *private)


class Fixed(NamedTuple):
    digest: str
    size: int


class ScanTask(NamedTuple):
    context: TaskContext
    file: Stored
    nofollow: bool
    # On a first copy the file is fixed at once, on the guess that each target gets its usual name.
    early_path: str | None = None
    unsaved: frozenset[str] = frozenset()  # keys that are already known to get none


class Links(NamedTuple):
    targets: dict[str, int]  # key → roles
    spellings: dict[str, str]  # key → the address as written, where they differ
    doubtful: list[str]  # those whose ignored parameters may matter after all


class Scanned(NamedTuple):
    title: str
    kind: str
    links: Links
    unparsable: list[str]
    fixed: Fixed | None
    systems: tuple[str, ...]


class FixTask(NamedTuple):
    context: TaskContext
    file: Stored
    path: str
    locations: Mapping[str, Location]
    inlined: Mapping[str, Stored]
    size: int
    snapshot: str = ""  # digest, for a page that scripts build


def is_scanned(media_type: str) -> bool:
    return has_links(media_type) or is_script(media_type)


@lru_cache(maxsize=12_000)  # a first copy asks twice: to guess, and in the end
def usual_name(key: str, media_type: str, filename: str, scope: Scope) -> str:
    """Names a file without its cache stamp, so that style.css?ver=2 replaces style.css?ver=1."""
    address = key if is_page(media_type) else family_of(key, False)
    return natural_name(address, media_type, filename, home_origin=scope.origin)


class Guesser:
    """Where an address will probably be saved, from the address alone. A wrong guess only costs time."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.remembered = lru_cache(maxsize=120_000)(self.location)  # 45 MB when full

    def location(self, key: str) -> Location | None:
        media_type = media_type_for(key) or "text/html"
        role = Role.NAVIGATE if is_page(media_type) else Role.EMBED
        if self.rulebook.for_link(key, role.value, 0) not in FETCHED:
            return None
        return Location(usual_name(key, media_type, "", self.rulebook.scope))


@lru_cache(maxsize=2)
def _tools(context: TaskContext) -> tuple[ContentStore, Guesser]:
    return ContentStore(context.content), Guesser(Rulebook(context.scope, context.rules))


def scan_files(tasks: Sequence[ScanTask]) -> list[Scanned]:
    return [_scan_file(task) for task in tasks]


def links_in(original: Original, context: TaskContext, nofollow: bool) -> Links:
    return _links_of(Document(original), original.address, context, nofollow)


def _links_of(document: Document, address: str, context: TaskContext, nofollow: bool) -> Links:
    rulebook = _tools(context)[1].rulebook
    targets: dict[str, int] = {}
    spellings: dict[str, str] = {}
    key_of, respelled = rulebook.key_of, []
    links = document.targets(context.scope.origin)
    has_rights = context.signed_in or context.tokens
    ordinary = () if has_rights else pages_named_as_verbs(address, links)
    for url, role in links.items():
        key, roles = key_of(url), int(role | Role.ORDINARY if url in ordinary else role)
        if nofollow and roles & _FOLLOWED_BY_READERS:
            roles = roles & ~_FOLLOWED_BY_READERS | int(Role.NOFOLLOW)
        if (context.signed_in or "?" in url) and not roles & NEEDED and link_acts(url, context.signed_in):
            roles = _ACTING
        if key != url and not roles & int(Role.ACTS):
            spellings.setdefault(key, rulebook.at_home(url))
            if rulebook.for_link(key, roles, 0) in FETCHED:
                respelled.append(rulebook.at_home(url))
        targets[key] = targets.get(key, 0) | roles
    return Links(targets, spellings, doubtful_links(respelled, context.doubtful))


def _scan_file(task: ScanTask) -> Scanned:
    content, guesser = _tools(task.context)
    original = task.file.load(content)
    document = Document(original)
    links = _links_of(document, original.address, task.context, task.nofollow)

    def guess(url: str) -> Location | None:
        key = guesser.rulebook.key_of(url)
        return None if key in task.unsaved else guesser.remembered(key)

    fixed = None
    if task.early_path and not any(roles & _INLINE for roles in set(links.targets.values())):
        fixed = _store(task, task.early_path, document.fix(task.early_path, guess, lambda _: None), original)
    systems = systems_of(original.data) if is_page(original.media_type) else ()
    title = hide(document.title, task.context.tokens)
    return Scanned(title, document.kind, links, document.unparsable, fixed, systems)


def fix_file(task: FixTask) -> Fixed:
    content, guesser = _tools(task.context)
    key_of = guesser.rulebook.key_of
    load = _loader(task.context, task.inlined)
    original = task.file.load(content)
    page = with_snapshot(original, content.read(task.snapshot)) if task.snapshot else original
    data = Document(page).fix(task.path, lambda url: task.locations.get(key_of(url)), load)
    return _store(task, task.path, data, original)


def without_tokens(fixed: bytes, media_type: str, context: TaskContext) -> bytes:
    """Takes tokens out of a fixed file's live links, and out of what it repeats of the site's address."""
    fixed = hide_bytes(fixed, context.tokens)
    return without_link_tokens(fixed, media_type) if context.signed_in else fixed


def _loader(context: TaskContext, files: Mapping[str, Stored]) -> Load:
    content, guesser = _tools(context)

    def load(url: str) -> Original | None:
        stored = files.get(guesser.rulebook.key_of(url))
        return _recently_loaded(stored, content) if stored else None

    return load


_recently_loaded = lru_cache(maxsize=16)(Stored.load)  # one sprite may serve a thousand pages


def _store(task: ScanTask | FixTask, path: str, data: bytes, original: Original) -> Fixed:
    data = without_tokens(data, original.media_type, task.context)
    data = with_scripts(data, original.media_type, original.charset, path, task.context.scripts)
    content, _ = _tools(task.context)
    return Fixed(task.file.digest if data is original.data else content.add(data), len(data))
