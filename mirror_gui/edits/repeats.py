"""Leaves out the differences that only follow from another edit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mirror_gui.edits.comparing import Found
from mirror_gui.links.addresses import without_page_number
from mirror_gui.links.media import PLAIN_TEXT
from mirror_gui.model.edits import Spot

Compared = Sequence[tuple[Spot, Found]]


def without_repeats(compared: Compared) -> Compared:
    return list(_without_shifts(list(_without_sources(compared))))


def _without_sources(compared: Compared) -> Iterator[tuple[Spot, Found]]:
    """Leaves out what a text file repeats of a page, as the one behind "Show source" does."""
    has_text_files = any(file.change.record.media_type == PLAIN_TEXT for file, _ in compared)
    pages = (found for file, found in compared if has_text_files and file.change.record.is_page)
    on_pages = {each.words for found in pages for each in found.differences}
    for file, found in compared:
        if file.change.record.media_type == PLAIN_TEXT:
            found = found._replace(
                differences=[each for each in found.differences if each.words not in on_pages]
            )
        yield file, found


def _without_shifts(compared: Compared) -> Iterator[tuple[Spot, Found]]:
    """Leaves out the entries that a new post has pushed from one page of a list on to the next."""
    lists: defaultdict[str, list[Found]] = defaultdict(list)
    for file, found in compared:
        lists[without_page_number(file.change.record.address)].append(found)
    shifted = {name: _on_both_sides(pages) for name, pages in lists.items() if len(pages) > 1}
    for file, found in compared:
        if moved := shifted.get(without_page_number(file.change.record.address)):
            found = found._replace(
                differences=[
                    each for each in found.differences if all(each.words) or "".join(each.words) not in moved
                ],
                pictures_gone=[each for each in found.pictures_gone if _name(each) not in moved],
                pictures_came=[each for each in found.pictures_came if _name(each) not in moved],
            )
        yield file, found


def _on_both_sides(pages: Sequence[Found]) -> set[str]:
    """The whole lines and the pictures that one page lost and another gained."""
    lost, gained = set[str](), set[str]()
    for page in pages:
        lines = [each.words for each in page.differences if each.is_line and not all(each.words)]
        own_lost = {*(removed for removed, _ in lines), *map(_name, page.pictures_gone)}
        own_gained = {*(added for _, added in lines), *map(_name, page.pictures_came)}
        lost |= own_lost - own_gained
        gained |= own_gained - own_lost
    return (lost & gained) - {""}


def _name(link: str) -> str:
    return link.rpartition("/")[2]
