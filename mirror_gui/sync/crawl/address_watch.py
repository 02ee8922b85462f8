"""Notices from its start page's redirects that a site has moved."""

from dataclasses import replace

from mirror_gui.fetch.messages import Redirected
from mirror_gui.links.addresses import origin_of, path_of, split_fragment
from mirror_gui.model.site import SettingsLearned, address_settings
from mirror_gui.store.nodes import Node
from mirror_gui.sync.job import Job
from mirror_gui.sync.redirect_chains import is_sign_in_address
from mirror_gui.sync.rules import Rulebook


class AddressWatch:
    def __init__(self, job: Job, rulebook: Rulebook) -> None:
        self._site, self._rulebook = job.site, rulebook
        self._start_page = job.store.state.start_page
        self._secure_origin = ""
        self.new_address = ""  # on another host, where the site goes only if the user agrees

    def redirected(self, node: Node, reply: Redirected) -> None:
        is_start = node.key in (self._start_page, self._rulebook.key_of(self._site.address))
        url, home = split_fragment(reply.location)[0], self._site.scope.origin
        if reply.temporary or not (self._start_page and is_start) or is_sign_in_address(url):
            return
        if not self._rulebook.is_own_host(url):
            is_alike = path_of(url) == path_of(node.key)
            self.new_address = (
                origin_of(url) + self._site.address[len(origin_of(self._site.address)) :] if is_alike else url
            )
        elif url.startswith("https:") and home.startswith("http:") and self._rulebook.key_of(url) == node.key:
            self._secure_origin = origin_of(url) if node.key == self._start_page else self._secure_origin

    def answered(self, node: Node) -> None:
        """Raises SettingsLearned once the start page has come by https, to which it was sent for good."""
        if (origin := self._secure_origin) and node.key == self._start_page:
            raise SettingsLearned(
                lambda site: address_settings(site, replace(site.scope, origin=origin)),
                f"The site has moved to {origin}, and the copy has followed it.",
            )
