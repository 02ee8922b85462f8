"""From the remembered moves to one list of redirects, whatever the server."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import urlsplit

from mirror_gui.index.addresses import PublicSite, is_index_page, unescaped
from mirror_gui.links.paths import folder_part
from mirror_gui.model.exports import LeftOut, Redirect, Redirects


def redirects_for(
    moves: Iterable[tuple[str, str]], public: PublicSite, is_forwarding_page: Callable[[str], bool]
) -> Redirects:
    """Makes the rules. Each leads from a path that is not in use to one that is, so none leads to another.

    Each file has its own rule: one for a whole folder would catch a new file in the old place.
    """
    prefix = unescaped(urlsplit(public.root).path)
    moves = sorted(moves)
    present = public.files.keys() - {
        old for old, _ in moves if old in public.files and is_forwarding_page(old)
    }

    def on_server(path: str, now_at: str) -> str | None:
        reference = public.reference(path, now_at)
        return None if reference is None else prefix + unescaped(reference.partition("?")[0])

    in_use = {each for path in present if (served := on_server(path, path)) for each in _spellings(served)}
    rules: dict[str, str] = {}
    kept, left_out = [], []
    for old_path, new_path in moves:
        old, new = on_server(old_path, new_path), on_server(new_path, new_path)
        if new_path not in present:
            left_out.append(LeftOut(old_path, "the file is no longer where it was moved to"))
        elif old is None or new is None:
            left_out.append(LeftOut(old_path, "it comes from another host"))
        elif old in in_use:
            left_out.append(LeftOut(old_path, "the address is in use again"))
        elif rules.setdefault(old, new) != new:
            left_out.append(LeftOut(old_path, "it shares its address with a file that moved elsewhere"))
        else:
            kept.append((old_path, new_path))
            new_folder = folder_part(new) if is_index_page(new) else new
            for spelling in _spellings(old):
                if spelling not in in_use:
                    rules.setdefault(spelling, new_folder)
    ordered = tuple(map(Redirect._make, sorted(rules.items())))
    return Redirects(ordered, tuple(kept), tuple(left_out), frozenset(in_use))


def _spellings(path: str) -> Iterator[str]:
    """The paths that a file answers to: an index page also has its folder's, with or without a slash."""
    yield path
    if is_index_page(path):
        folder = posixpath.dirname(path).rstrip("/")
        yield from filter(None, (f"{folder}/", folder))
