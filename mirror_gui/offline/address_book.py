"""What the runtime knows of a copy: which file each address leads to, and how the site searches."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from mirror_gui.links.addresses import STAMP, family_of, split_route
from mirror_gui.links.tokens import without_token_values
from mirror_gui.model.files import Snapshot
from mirror_gui.offline.inputs import Inputs
from mirror_gui.offline.reader.files import has_reader_page, page_name


def address_book(inputs: Inputs, files: Snapshot, carriers: Mapping[str, str]) -> dict[str, object]:
    """The value that resources/runtime/addresses.js reads."""
    site, store = inputs.site, inputs.store
    paths = {record.address: path for path, record in files.items() if record.address}
    others = {key: path for key, path in store.nodes.other_names() if path in files and key not in paths}
    # Without its cache stamp where that is unambiguous, so that a new stamp does not rewrite the book.
    families = {key: family_of(key, False) for key, path in (paths | others).items() if "?" in key}
    users = Counter(
        family for family, _ in {(each, (paths.get(key) or others[key])) for key, each in families.items()}
    )
    plain = {
        key: family
        for key, family in families.items()
        if users[family] == 1 and family not in paths and not files[paths.get(key) or others[key]].is_page
    }

    own_names = {plain.get(key, key): path for key, path in paths.items()}
    other_names = {
        name: path for key, path in others.items() if (name := plain.get(key, key)) not in own_names
    }

    def located(keys: Iterable[str]) -> list[str]:
        return sorted({path for key in keys if (path := paths.get(key) or others.get(key))})

    recordings = store.recordings.by_key
    blocking: dict[str, str] = {}  # a file → the one page that needs it, or "" for all
    for page, recording in sorted(recordings.items()):
        for path in located(recording.blocking):
            blocking[path] = "" if path in blocking else paths.get(page, "")
    ignored = (
        re.escape(each).replace(r"\*", "[^=]*") for each in ("jsessionid", *site.rules.ignored_parameters)
    )
    return {
        "origin": site.scope.origin,
        "aliases": site.scope.aliases,
        "ignored": list(ignored),
        "stamp": STAMP.pattern,
        "files": _by_folder(own_names.items(), site.scope.origin),
        "otherNames": _by_folder(other_names.items(), site.scope.origin),
        "queried": located(
            key.partition("?")[0] for key in store.nodes.with_query() if not split_route(key)[1]
        ),
        "carriers": dict(sorted(carriers.items())),
        "blocking": blocking,
        "workerScripts": located(key for each in recordings.values() for key in each.worker_scripts),
        "searchPages": located(
            key for each in recordings.values() for key, can in each.searches.items() if can
        ),
        "readerPage": page_name(site, files) if has_reader_page(site, store) else "",
    }


def _by_folder(entries: Iterable[tuple[str, str]], origin: str) -> dict[str, dict[str, str | int]]:
    """Groups addresses by folder. A path that is the address is 0; a longer one is "/" and the rest."""
    folders: defaultdict[str, dict[str, str | int]] = defaultdict(dict)
    for key, path in sorted(entries):
        address = without_token_values(key[len(origin) :] if key.startswith(origin + "/") else key)
        cut = address.partition("?")[0].rfind("/") + 1
        rest = path[len(address) - 1 :] if address[0] == "/" and path.startswith(address[1:]) else None
        folders[address[:cut]][address[cut:]] = path if rest is None else f"/{rest}" if rest else 0
    return folders
