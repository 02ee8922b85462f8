"""Gives each saved address its file. A published file keeps its name."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from mirror_gui.links.addresses import family_of, stampless
from mirror_gui.links.diff.plain import PlainFile
from mirror_gui.links.diff.substance import substance_of
from mirror_gui.links.media import has_links, is_page, is_script, media_type_for
from mirror_gui.links.names import START_PAGE, NameBook, fold, is_portable, suits
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.tokens import hide, is_named_after_token, without_token_values
from mirror_gui.model.files import Layout, Snapshot
from mirror_gui.model.site import Scope
from mirror_gui.store.content import ContentStore
from mirror_gui.store.nodes import Node
from mirror_gui.sync.tasks import Stored, usual_name


@dataclass(slots=True)
class SharedFile:
    """Addresses with one content, such as / and /index.html, or a style sheet under two cache stamps."""

    nodes: list[Node]  # the first stands for them all
    path: str = ""


@dataclass(frozen=True, slots=True)
class Naming:
    scope: Scope
    layout: Layout
    published: Snapshot
    renames: Mapping[str, str]
    foreign: Collection[str]  # files in the destination that the app did not write
    tokens: tuple[str, ...]  # of the site's address, which no name may hold
    adopting: bool  # whether a foreign file's name may be taken

    def assign(self, files: list[SharedFile], start: Node | None) -> None:
        names = {
            record.address: self.renames.get(path, path)
            for path, record in self.published.items()
            if record.address and not is_named_after_token(path, record.address, self.tokens)
        }
        names.update(self.layout.moving)  # halfway through a move, a file may be at neither of its paths
        used = {START_PAGE}
        for file in files:
            file.nodes.sort(key=lambda node: (node.key not in names, len(node.key), node.key))
            own = file.nodes[0]
            kept = [names[node.key] for node in file.nodes if node.key in names]
            if start in file.nodes and START_PAGE in (kept or [self._wanted(own)]):
                file.path = START_PAGE
            else:
                file.path = next(
                    (name for name in kept if name not in used and suits(name, own.media_type)), ""
                )
            used.add(file.path)
        if unnamed := [file for file in files if not file.path]:
            self._inherit(unnamed, {key: name for key, name in names.items() if name not in used})
            self._claim([file for file in unnamed if not file.path], used - {""})

    def _inherit(self, files: list[SharedFile], freed: dict[str, str]) -> None:
        """Gives a file the name that it had under another stamp: one with the same content if it can."""
        names: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for key, name in sorted(freed.items()):
            names[_lineage(key, suits(name, "text/html"))][name] = key
        for same_content_only in (True, False):
            for file in files:
                own = file.nodes[0]
                earlier = names[_lineage(own.key, is_page(own.media_type))]
                for name, key in () if file.path else earlier.items():
                    same = name in self.published and self.published[name].original == own.original
                    is_newer = not same_content_only and _is_next_version(own, key, len(earlier))
                    if suits(name, own.media_type) and (same or is_newer):
                        file.path = name
                        del earlier[name]
                        break

    def _claim(self, files: list[SharedFile], used: set[str]) -> None:
        """Names the new files. Names about to be freed stay taken: new files land before old ones go."""
        forwards = [path for path, _ in self.layout.forwards]
        book = NameBook(sorted(used.union(self.published, forwards)) + sorted(self.foreign))
        adoptable = {fold(path) for path in self.foreign if self.adopting} - set(map(fold, used))
        wishes = [(self._wanted(file.nodes[0]), file) for file in files]
        # The address that spells a name out has the first claim to it.
        wishes.sort(key=lambda wish: (not wish[1].nodes[0].key.endswith(wish[0]), wish[1].nodes[0].key))
        for wanted, file in wishes:
            if fold(wanted) in adoptable:
                adoptable.remove(fold(wanted))
                file.path = wanted
            else:
                file.path = book.claim(wanted, file.nodes[0].key)

    def _wanted(self, node: Node) -> str:
        name = usual_name(
            without_token_values(hide(node.key, self.tokens)), node.media_type, node.filename, self.scope
        )
        placed = self.layout.place(name)
        return placed if placed == name or is_portable(placed) else name


def _lineage(key: str, of_page: bool) -> str:
    return family_of(key, True) if of_page else stampless(key)


def _is_next_version(node: Node, earlier: str, candidates: int) -> bool:
    """Whether other bytes may take the name of an earlier address, which differs in its stamp or query."""
    if is_page(node.media_type) or family_of(node.key, False) == family_of(earlier, False):
        return True
    address = node.key.partition("?")[0]
    return (
        candidates == 1
        and address == earlier.partition("?")[0]
        and media_type_for(address) == node.media_type
    )


def shared_files(saved: Iterable[Node], content: ContentStore) -> list[SharedFile]:
    relatives: defaultdict[str, list[Node]] = defaultdict(list)
    for node in saved:
        reads_its_query = is_page(node.media_type) or is_script(node.media_type)
        family = family_of(node.key, is_page(node.media_type))
        relatives[family if reads_its_query else family.partition("?")[0]].append(node)
    files: list[SharedFile] = []
    for _, nodes in sorted(relatives.items()):
        differ = len({node.original for node in nodes}) > 1
        by_content: defaultdict[tuple[object, str], list[Node]] = defaultdict(list)
        for node in nodes:
            identity = _identity_of(node, content) if differ else node.original
            by_content[identity or node.key, node.media_type].append(node)
        files += map(SharedFile, by_content.values())
    return files


def _identity_of(node: Node, content: ContentStore) -> bytes | str:
    if not (node.original and has_links(node.media_type) and node.size <= LARGEST_SCANNED_BYTES):
        return node.original
    original = Stored.of(node).load(content)
    if is_page(node.media_type):
        return substance_of(original).exact
    plain = PlainFile(original, lambda url: family_of(url, False) != url)
    stamped = ascii([family_of(url, False) for _, url in plain.file_links])
    return hashlib.sha256(plain.data + stamped.encode()).digest()
