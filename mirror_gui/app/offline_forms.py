"""Tells which forms the runtime answers from the copy: searches, and drop-downs that lead to its pages."""

from mirror_gui.links.addresses import is_web, resolve, split_fragment
from mirror_gui.links.forms import Form
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.model.site import Site
from mirror_gui.offline.reader.files import FOLDER
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.rules import Rulebook


class OfflineForms:
    def __init__(self, site: Site, store: SiteStore, files: Snapshot) -> None:
        recordings = store.recordings.by_key.values()
        self._rulebook = Rulebook(site.scope, site.rules)
        self._in_copy = {each.address for each in files.values() if each.address}
        self._in_copy.update(key for key, path in store.nodes.other_names() if path in files)
        self._has_search = any(path.startswith(f"{FOLDER}index/") for path in files)
        self._search_pages = {key for each in recordings for key, works in each.searches.items() if works}
        self._searches_while_typing = any(
            control.startswith("search ") and not each.searches_online
            for each in recordings
            for control in each.yields
        )

    def answers(self, form: Form, page: FileRecord) -> bool:
        if not page.uses_runtime:
            return False
        if form.is_search:
            is_its_own = self._key_of(form.action.partition("?")[0], page) in self._search_pages
            return self._has_search or is_its_own or (not form.action and self._searches_while_typing)
        return bool(form.choices) and all(
            any(self._key_of(address, page) in self._in_copy for address in choice if address)
            for choice in form.choices
        )

    def _key_of(self, written: str, page: FileRecord) -> str:
        url = resolve(page.address, written) or ""
        return self._rulebook.key_of(split_fragment(url)[0]) if is_web(url) else ""
