"""What another site's notice means for our own links."""

from collections.abc import Iterator

from mirror_gui.index.addresses import is_index_page
from mirror_gui.links.addresses import address_key, host_of, origin_of
from mirror_gui.links.paths import folder_part
from mirror_gui.model.plan import Retarget
from mirror_gui.moves.notices.notice_xml import IncomingNotice
from mirror_gui.store.shadow_index import ShadowIndex


def steps_for(notice: IncomingNotice, index: ShadowIndex) -> list[Retarget]:
    """The steps that follow a notice's moves, for the addresses that we link to."""
    pending: dict[str, str] = {}
    for old, new in notice.moves:
        new_folder = folder_part(new) if _names_index_page(new) else new
        for key, is_folder in _spellings(old):
            target = new_folder if is_folder else new
            if key != address_key(target) and index.links_to_address(key):
                pending.setdefault(key, target)
    # The moves happened all at once, but steps follow one another, so each address is cleared first.
    steps = []
    while pending:
        ready = [old for old, new in pending.items() if address_key(new) not in pending]
        steps += [Retarget(old, pending.pop(old)) for old in ready]
        if not ready:  # pages traded places
            old = next(iter(pending))
            aside = f"{old}-while-moving"
            steps.append(Retarget(old, aside))
            pending[aside] = pending.pop(old)
    return steps


def dead_links(notice: IncomingNotice, index: ShadowIndex) -> tuple[tuple[str, str], ...]:
    """Our pages that link to an address which the notice calls removed, each with that address."""
    keys = ((key, gone) for gone in notice.removed for key, _ in _spellings(gone))
    return tuple(sorted({(page.path, gone) for key, gone in keys for page in index.links_to_address(key)}))


def _spellings(address: str) -> Iterator[tuple[str, bool]]:
    """The keys under which we may link to one page, and whether each names only its folder."""
    rest, host = address.removeprefix(origin_of(address)), host_of(address).removeprefix("www.")
    paths = [(rest, False)]
    if _names_index_page(address):
        folder = rest.rpartition("/")[0]
        paths += [(f"{folder}/", True), (folder or "/", True)]
    for origin in (f"{scheme}://{www}{host}" for scheme in ("https", "http") for www in ("", "www.")):
        yield from ((address_key(origin + path), is_folder) for path, is_folder in paths)


def _names_index_page(address: str) -> bool:
    return "?" not in address and is_index_page(address)
