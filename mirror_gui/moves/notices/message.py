"""A notice as an e-mail: plain words, with the XML version attached."""

import re
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from pathlib import PurePath

from mirror_gui.index.addresses import require_address, root_address
from mirror_gui.links.addresses import host_of
from mirror_gui.model.site import Site
from mirror_gui.moves.notices.notice_xml import notice_xml
from mirror_gui.moves.notices.outbox import News, Notice
from mirror_gui.moves.notices.register import email_address

ATTACHMENT_NAME = "link-notice.xml"
_SINCE = "Since this was written, more has changed. This is how it stands now."

# What is said of one page, and of several.
_HAPPENED = {
    News.MOVED: ("has moved", "have moved"),
    News.REMOVED: ("has been removed", "have been removed"),
    News.RESTORED: ("is back", "are back"),
    News.CHANGED: ("has changed", "have changed"),
}
_REQUESTS = {
    News.MOVED: "Please update your link.",
    News.REMOVED: "Please remove your link, or point it elsewhere.",
    News.RESTORED: "Your link works again.",
    News.CHANGED: "Your link still works; you asked to hear of changes.",
}


def header_text(text: str) -> str:
    """Text made safe for a header: no line break, and nothing that would decode into one."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(printable.split()).replace("=?", "= ?")


def public_name(site: Site) -> str:
    """What strangers know the site as, which is not by a folder's name such as "htdocs"."""
    is_unnamed = re.sub(r" \(\d+\)$", "", site.name) == PurePath(site.folder).name and not site.is_mirrored
    return header_text(
        host_of(site.address).removeprefix("www.") if is_unnamed and site.address else site.name
    )


def subject_of(notice: Notice, site: Site) -> str:
    kinds = {item.news for item in notice.items}
    several = len({item.old for item in notice.items}) > 1
    happened = _HAPPENED[kinds.pop() if len(kinds) == 1 else News.CHANGED][several]
    usual = f"{public_name(site)}: {'pages' if several else 'a page'} that you link to {happened}"
    return header_text(notice.wording.subject) or usual


def text_of(notice: Notice, site: Site, sender_name: str = "") -> str:
    news, own = news_of(notice, site), notice.wording
    if own.text:
        if own.news in own.text or own.news == news:
            return own.text.replace(own.news, news)
        return f"{own.text.rstrip()}\n\n{_SINCE}\n\n{news}\n"
    name, root = public_name(site), root_address(site)
    where = name if root == "/" else root if name in root else f"{name} ({root})"
    return (
        f"Hello,\n\nYour site links to ours, {where}, so here is what is new.\n\n{news}\n\n"
        f"The attached file, {ATTACHMENT_NAME}, says the same for programs such as Site Mirror,\n"
        "which can update your links from it. You do not need it otherwise.\n\n"
        f"Thank you,\n{header_text(sender_name) or f'The web team of {name}'}\n"
    )


def news_of(notice: Notice, site: Site) -> str:
    """A paragraph for each page."""
    root, paragraphs = root_address(site), []
    for news in News:
        their_pages: dict[tuple[str, str], list[str]] = {}
        for item in notice.items:
            if item.news is news:
                their_pages.setdefault((item.old, item.new), []).append(item.their_page)
        for (old, new), pages in their_pages.items():
            lines = [f"This page {_HAPPENED[news][0]}. {_REQUESTS[news]}"]
            lines += [f"  Old address: {root}{old}", f"  New address: {root}{new}"] if new else []
            lines += [] if new else [f"  Address: {root}{old}"]
            paragraphs.append("\n".join([*lines, *(f"  Your page: {page}" for page in pages)]))
    return "\n\n".join(paragraphs)


def message_of(notice: Notice, site: Site, sender: str, sender_name: str) -> EmailMessage:
    """A notice as an e-mail. Without a sender, the user's mail program fills in its own."""
    require_address(site)
    message = EmailMessage(policy=SMTP.clone(cte_type="7bit"))
    if sender:
        address = Address(header_text(sender_name), addr_spec=email_address(sender))
        message["From"] = address
        message["Message-ID"] = make_msgid(domain=address.domain)
    message["To"] = Address(addr_spec=email_address(notice.email))
    message["Subject"] = subject_of(notice, site)
    message["Date"] = formatdate(localtime=True)
    message.set_content(text_of(notice, site, sender_name), cte="quoted-printable")
    xml = notice_xml(notice, public_name(site), root_address(site))
    message.add_attachment(xml, "application", "xml", filename=ATTACHMENT_NAME)
    return message


def unsent_eml(message: EmailMessage) -> bytes:
    """An .eml file that a mail program opens as a draft to send, not as mail received."""
    del message["Message-ID"]  # with one, Outlook takes it for mail that has gone
    return b"X-Unsent: 1\r\n" + message.as_bytes()
