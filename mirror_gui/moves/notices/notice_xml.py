"""The XML version of a notice: writing ours, and reading one from another site."""

import email
import email.policy
from dataclasses import dataclass

from lxml import etree

from mirror_gui.errors import UsageError
from mirror_gui.links.addresses import host_of, is_web, resolve, split_fragment
from mirror_gui.moves.notices.outbox import News, Notice

FORMAT = "1"
_ROOT = "link-notice"
_ASK_AGAIN = "Ask the sender for it again."


@dataclass(frozen=True, slots=True)
class IncomingNotice:
    site_name: str
    site_address: str
    moves: tuple[tuple[str, str], ...]  # (old address, new address)
    removed: tuple[str, ...]
    changed: tuple[str, ...]  # and those that are back
    warnings: tuple[str, ...]


def notice_xml(notice: Notice, site_name: str, root: str) -> bytes:
    top = etree.Element(_ROOT, format=FORMAT, site=site_name, address=root)
    elements: dict[tuple[News, str, str], etree._Element] = {}
    for item in notice.items:
        key = (item.news, item.old, item.new)
        if key not in elements:
            old = root + item.old
            attributes = {"old": old, "new": root + item.new} if item.new else {"address": old}
            elements[key] = etree.SubElement(top, item.news.value, attributes)
        etree.SubElement(elements[key], "linked-from", address=item.their_page)
    return etree.tostring(top, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def read_notice(data: bytes, name: str) -> IncomingNotice:
    """Reads a notice from its XML, or from the e-mail that carries it."""
    top = _top_element(data, name)
    if top.get("format") != FORMAT:
        advice = "Install the newest version of Site Mirror."
        raise UsageError(f"{name} is a kind of notice that this version cannot read.", advice)
    home = _address(top, "address", name)
    moves: dict[str, str] = {}
    warnings = []
    for element in top.iterfind("moved"):
        old, new = split_fragment(_address(element, "old", name))[0], _address(element, "new", name)
        # Anyone can write a notice, so it may speak only for the site that it names.
        if host_of(old) != host_of(home):
            warnings.append(f"Left out: {old} is not on {host_of(home)}, the site that the notice is about.")
        elif moves.setdefault(old, new) != new:
            raise UsageError(f"{name} gives two new addresses for {old}.", _ASK_AGAIN)
        elif host_of(new) != host_of(home):
            warnings.append(
                f"Links would lead to another site, {host_of(new)}. Make sure the notice is genuine."
            )
    return IncomingNotice(
        top.get("site") or host_of(home),
        home,
        tuple((old, new) for old, new in moves.items() if old != new),
        tuple(_address(element, "address", name) for element in top.iterfind("removed")),
        tuple(_address(each, "address", name) for each in top if each.tag in ("changed", "restored")),
        tuple(dict.fromkeys(warnings)),
    )


def _top_element(data: bytes, name: str) -> etree._Element:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(f"{name} is in Outlook's own format.", "Save its attachment, and choose that file.")
    candidates = [data]
    if not data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        parts = email.message_from_bytes(data, policy=email.policy.default).walk()
        attached = (
            part for part in parts if "xml" in f"{part.get_content_type()} {part.get_filename()}".lower()
        )
        candidates = [body for part in attached if isinstance(body := part.get_payload(decode=True), bytes)]
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    for candidate in candidates:
        try:
            top = etree.fromstring(candidate.lstrip(), parser)
        except etree.XMLSyntaxError as error:
            if _ROOT.encode() in candidate:
                raise UsageError(
                    f"{name} is damaged at line {error.lineno}.", _ASK_AGAIN, str(error)
                ) from None
        else:
            if top.tag == _ROOT:
                return top
    advice = "Choose the file link-notice.xml that came with the e-mail, or the e-mail saved as .eml."
    raise UsageError(f"{name} is not a notice about links.", advice)


def _address(element: etree._Element, attribute: str, name: str) -> str:
    written = (element.get(attribute) or "").strip()
    address = resolve(written, written) if written else None
    if not address or not is_web(address) or "@" in address.split("/")[2]:
        headline = f"Line {element.sourceline} of {name} has “{written}” where a web address belongs."
        raise UsageError(headline, _ASK_AGAIN)
    return address
