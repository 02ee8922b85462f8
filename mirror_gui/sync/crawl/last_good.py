"""Keeps the last good file for an address that fails: its own, or that of the address before it."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from mirror_gui.links.addresses import family_of
from mirror_gui.links.media import is_page
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.model.reasons import Fault
from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.compare.comparison import Comparison
from mirror_gui.sync.crawl.node_updates import NodeUpdater
from mirror_gui.sync.redirect_chains import chain_from, is_sign_in_address

_PASSING_FAULTS = set(Fault) - {Fault.NOT_FOUND, Fault.ACCOUNT}


class LastGood:
    def __init__(
        self, nodes: NodeTable, comparison: Comparison, files: Snapshot, updater: NodeUpdater
    ) -> None:
        self._nodes, self._comparison, self._files, self._updater = nodes, comparison, files, updater

    def appoint(self, reached: list[Node]) -> list[Node]:
        """Gives failed addresses their last good files. Returns the changed nodes, to crawl on from."""
        if changed := [node for node in reached if self._fall_back_to_published(node)]:
            return changed
        for node, fault, substitute in list(self._needed(reached)):
            if substitute.status is not Status.SAVED:
                self._nodes.update(
                    substitute, status=Status.SAVED, redirect_to=None, reason=fault, recheck=True
                )
                changed.append(substitute)
            if node is not substitute:
                self._nodes.update(node, redirect_to=substitute.id, redirect_fragment="", reason=fault)
                changed.append(node)
        return changed

    def _fall_back_to_published(self, node: Node) -> bool:
        """Gives a failed node its published file, since what it holds may be from a held run."""
        fault = (
            _why_not_believed(chain_from(node, self._nodes))
            if node.status is Status.REDIRECT
            else node.reason
        )
        by_our_own_limit = node.status is Status.SKIPPED and fault == Fault.TOO_LARGE
        if fault not in _PASSING_FAULTS or by_our_own_limit or not (record := self._published.get(node.key)):
            return False
        if node.status is Status.SAVED and node.original == record.original:
            return False
        self._updater.back_to(node, record, fault)
        return True

    def _needed(self, reached: Iterable[Node]) -> Iterator[tuple[Node, str, Node]]:
        for node in reached:
            if node.status is Status.REDIRECT:
                chain = chain_from(node, self._nodes)
                fault = _why_not_believed(chain)
                substitute = self._what_it_led_to(chain) if fault else None
            elif node.status is Status.FAILED:
                fault = node.reason
                substitute = self._before_its_move(node) or self._files_by_family.get(
                    family_of(node.key, False)
                )
                if substitute and (node.redirect_to, substitute.status) == (substitute.id, Status.SAVED):
                    continue
            else:
                continue
            if substitute and substitute.original:
                yield node, fault, substitute

    def _what_it_led_to(self, chain: list[Node]) -> Node | None:
        node = chain[0]
        if node.original:
            return node
        earlier = self._nodes.sharing_file_with(node)
        return next(
            (each for each in earlier if each not in chain and not is_sign_in_address(each.key)), None
        )

    def _before_its_move(self, node: Node) -> Node | None:
        entry = self._comparison.entries.get(node.key)
        address = self._addresses_by_id.get(entry.id, "") if entry and entry.id else ""
        return self._nodes.by_key.get(address) if address not in self._comparison.entries else None

    @cached_property
    def _published(self) -> dict[str, FileRecord]:
        return {record.address: record for record in self._files.values()}

    @cached_property
    def _addresses_by_id(self) -> dict[str, str]:
        return {record.listed_id: address for address, record in self._published.items()}

    @cached_property
    def _files_by_family(self) -> dict[str, Node]:
        """The same file under an earlier cache stamp or signature."""
        saved = (node for node in self._nodes if node.status is Status.SAVED and node.path and node.original)
        return {family_of(node.key, False): node for node in saved if not is_page(node.media_type)}


def _why_not_believed(chain: list[Node]) -> str:
    end = chain[-1]
    if not is_sign_in_address(chain[0].key) and any(is_sign_in_address(each.key) for each in chain[1:]):
        return Fault.SIGN_IN.value
    if end.redirect_to is not None:
        return Fault.REDIRECT_LOOP.value
    return end.reason if end.status is not Status.SAVED and end.reason in _PASSING_FAULTS else ""
