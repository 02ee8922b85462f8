"""The words and the icon of each card on the map."""

from typing import NamedTuple

from mirror_gui.app.map.outline import Kind
from mirror_gui.app.map.views import Card
from mirror_gui.links.names import EXTERNAL
from mirror_gui.ui import wording
from mirror_gui.ui.icons import icon_for
from mirror_gui.ui.wording import tr
from mirror_gui.words import one_line


class Caption(NamedTuple):
    title: str
    note: str
    icon: str


def caption_of(card: Card) -> Caption:
    if card.file:
        return Caption(card.name, one_line(card.file.path), icon_for(card.file.media_type))
    size = wording.pages(card.count) if card.pages == card.count else wording.files(card.count)
    links = wording.links(card.count)
    in_folder = f"{size} · {card.name}" if card.name else size
    address = card.name.split("://", 1)[-1]
    match card.kind:
        case Kind.FOLDER if card.name.partition("/")[0] == EXTERNAL:
            return Caption(tr("From other sites"), size, "folder")
        case Kind.FOLDER:
            return Caption(card.name or tr("Whole site"), size, "folder")
        case Kind.SECTION:
            return Caption(card.name, size, "copy")
        case Kind.RANGE:
            first, last = card.name.split("\n")
            return Caption(f"{first} …", tr("to {last} · {size}").format(last=last, size=size), "copy")
        case Kind.PAGES:
            title = (
                tr("Pages in {folder}").format(folder=card.name)
                if card.name
                else tr("Pages in the top folder")
            )
            return Caption(title, size, "copy")
        case Kind.OTHER_PAGES:
            return Caption(tr("Other pages"), in_folder, "copy")
        case Kind.OTHER_FILES:
            return Caption(tr("Pictures and other files"), in_folder, "picture")
        case Kind.MORE_FOLDERS:
            return Caption(tr("{number} smaller folders").format(number=card.name), size, "more")
        case Kind.MENU:
            return Caption(
                tr("Menus and shared files"), tr("{links}, folded away").format(links=links), "template"
            )
        case Kind.BY_MENU:
            return Caption(
                tr("Nearly every page"), tr("{links}, folded away").format(links=links), "template"
            )
        case Kind.BROKEN if card.name:
            return Caption(_without_host(card.name), tr("Broken link"), "broken-link")
        case Kind.BROKEN:
            return Caption(tr("Broken links"), links, "broken-link")
        case Kind.ONLINE:
            return Caption(
                address or tr("On the internet"), tr("On the internet") if address else links, "globe"
            )
        case Kind.OUTSIDE_SITE:
            return Caption(address or tr("Outside sites"), tr("Outside site") if address else links, "globe")
        case Kind.SHOW_ALL:
            return Caption(tr("Show all again"), links, "back")
        case _:
            return Caption(tr("More"), links, "more")


def description_of(card: Card) -> str:
    """All that a card says, uncut: for its tooltip and for a screen reader."""
    title, note, _ = caption_of(card)
    lines = [card.name if card.kind is Kind.BROKEN and "://" in card.name else title, note]
    if card.broken:
        lines.append(wording.count(card.broken, tr("broken link"), tr("broken links")))
    if card.orphans and card.file:
        lines.append(tr("Orphan: it cannot be reached by following links"))
    elif card.orphans:
        lines.append(wording.count(card.orphans, tr("orphan"), tr("orphans")))
    return "\n".join(lines)


def _without_host(address: str) -> str:
    return (address.split("://", 1)[1].partition("/")[2] if "://" in address else "") or address.lstrip("/")
