"""Where a module specifier leads, by itself or through a page's import maps."""

import json
from collections.abc import Iterable

from mirror_gui.links.addresses import is_web, resolve, split_fragment

Table = dict[str, str | None]


def plain_target(specifier: str, importer: str) -> str | None:
    """Resolves a specifier. None for a bare name such as "vue", which needs an import map."""
    is_address = specifier.startswith(("/", "./", "../")) or ":" in specifier.partition("/")[0]
    return resolve(importer, specifier) if is_address else None


def web_address(url: str | None) -> str:
    """An address without its fragment; "" for anything that is not on the web."""
    return split_fragment(url)[0] if url and is_web(url) else ""


class ImportMap:
    """A page's import maps as one. `scopes` has whole addresses, and the top level under ""."""

    def __init__(self, texts: Iterable[str], base: str) -> None:
        self._base = base
        self.scopes: dict[str, Table] = {"": {}}
        for text in texts:
            try:
                parsed = json.loads(text)
            except (ValueError, RecursionError):
                continue  # as browsers do
            if isinstance(parsed, dict):
                self._add("", parsed.get("imports"))
                scopes = parsed.get("scopes")
                for scope, table in scopes.items() if isinstance(scopes, dict) else ():
                    if prefix := resolve(base, scope):
                        self._add(prefix, table)

    def target(self, specifier: str, importer: str) -> str | None:
        plain = plain_target(specifier, importer)
        name = plain or specifier
        for scope in sorted(self.scopes, key=len, reverse=True):
            if not scope or _covers(scope, importer):
                table = self.scopes[scope]
                if keys := [key for key in table if _covers(key, name)]:
                    key = max(keys, key=len)
                    address = table[key]
                    return address and (address if key == name else resolve(address, name[len(key) :]))
        return plain

    def files(self) -> list[str]:
        """The addresses that it names, but for folders."""
        named = (web_address(address) for table in self.scopes.values() for address in table.values())
        return [url for url in named if url and not url.endswith("/")]

    def _add(self, scope: str, table: object) -> None:
        known = self.scopes.setdefault(scope, {})
        for key, value in table.items() if isinstance(table, dict) else ():
            address = plain_target(value, self._base) if isinstance(value, str) else None
            known.setdefault(plain_target(key, self._base) or key, address)


def _covers(key: str, name: str) -> bool:
    return key == name or (key.endswith("/") and name.startswith(key))
