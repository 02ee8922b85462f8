"""The register: which outside pages link to which of ours and whom to tell, with checks of new entries."""

import re
import sqlite3
from collections.abc import Iterable
from email.headerregistry import Address
from pathlib import Path
from typing import NamedTuple

from mirror_gui.errors import UsageError
from mirror_gui.index.addresses import PublicSite
from mirror_gui.links.addresses import origin_of, resolve, typed_address
from mirror_gui.model.notices import OutsideLink
from mirror_gui.moves.notices.database import is_in_use, transaction

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_EMAIL = re.compile(rf"({_ATOM}(?:\.{_ATOM})*)@([^\W_][\w-]*(?:\.[\w-]+)+)")
_NAMED = re.compile(r'(?:"[^"\r\n]*"[ ]*|[^<>@;\r\n]*)<([^<>]*)>')
_WEB_ADDRESS = re.compile(
    r"(?i)https?://\S|[\w-]+(\.[\w-]+)*\.(?!s?html?\b|php\b|aspx?\b|pdf\b)[^\W\d]{2,}(:\d+)?([/?]|$)"
)
_Known = dict[tuple[str, str], dict[str, OutsideLink]]  # by the two pages, then by e-mail in lower case


class NewLink(NamedTuple):
    their_page: str
    our_path: str
    email: str
    wants_changes: bool | None = None  # None: not said, so a known link keeps its choice


class Register:
    def __init__(self, site_folder: Path) -> None:
        self._site_folder = site_folder

    def all(self) -> list[OutsideLink]:
        if not is_in_use(self._site_folder):
            return []
        with transaction(self._site_folder, writing=False) as database:
            return read_links(database)

    def add(self, links: Iterable[NewLink]) -> list[tuple[OutsideLink, bool]]:
        """Registers links. Returns each as it now stands, and whether it is new."""
        with transaction(self._site_folder) as database:
            known: _Known = {}
            for each in read_links(database):
                known.setdefault((each.their_page, each.our_path), {})[each.email.lower()] = each
            return [_add(database, known, link) for link in links]

    def remove(self, ids: Iterable[int]) -> list[OutsideLink]:
        with transaction(self._site_folder) as database:
            known = {link.id: link for link in read_links(database)}
            removed = []
            for number in dict.fromkeys(ids):
                if number not in known:
                    raise UsageError(f"No outside link has the number {number}.", "Nothing was removed.")
                database.execute("DELETE FROM links WHERE id = ?", (number,))
                removed.append(known[number])
            return removed


def read_links(database: sqlite3.Connection) -> list[OutsideLink]:
    rows = database.execute("SELECT * FROM links ORDER BY our_path, their_page, email")
    return [
        OutsideLink(number, theirs, ours, email, bool(wants)) for number, theirs, ours, email, wants in rows
    ]


def _add(database: sqlite3.Connection, known: _Known, link: NewLink) -> tuple[OutsideLink, bool]:
    people = known.setdefault((link.their_page, link.our_path), {})
    if link.email:
        earlier = people.get(link.email.lower()) or people.pop("", None)
    else:
        earlier = next(iter(people.values()), None)
    wants = bool(earlier and earlier.wants_changes) if link.wants_changes is None else link.wants_changes
    values = (link.their_page, link.our_path, (earlier.email if earlier else "") or link.email, wants)
    row = (earlier.id if earlier else None, *values)
    cursor = database.execute("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?)", row)
    stored = people[values[2].lower()] = OutsideLink(cursor.lastrowid or 0, *values)
    return stored, earlier is None


def email_address(text: str) -> str:
    """Parses one address, fit for a header. "Name <address>" and mailto: are understood."""
    found = email_addresses(text)
    if len(found) != 1:
        raise _not_an_email(text)
    return found[0]


def email_addresses(text: str) -> list[str]:
    addresses = []
    for part in re.split(r"[\s;,]+", _NAMED.sub(r" \1 ", text[:2000])):
        if not part:
            continue
        match = _EMAIL.fullmatch(re.sub(r"(?i)^mailto:([^?]*).*", r"\1", part))
        # A mail program would decode "=?" into another address than the one shown.
        if not match or "=?" in part or len(part) > 254:
            raise _not_an_email(text)
        try:
            addresses.append(Address(username=match[1], domain=_ascii_domain(match[2])).addr_spec)
        except ValueError:
            raise _not_an_email(text) from None
    return addresses


def looks_like_web_address(text: str) -> bool:
    return bool(_WEB_ADDRESS.match(text[:300]))


def checked_links(
    public: PublicSite, their_page: str, our_page: str, emails: str, wants_changes: bool | None
) -> list[NewLink]:
    """One link for each person to tell. Raises UsageError naming the mistake."""
    theirs = _their_page(public, their_page.strip())
    if not our_page.strip():
        raise UsageError("The page of ours that they link to is missing.")
    ours = public.require(our_page)
    addresses = email_addresses(emails)
    if wants_changes and not addresses:
        raise UsageError("There is no e-mail address to tell when the page changes.")
    return [NewLink(theirs, ours, email, wants_changes) for email in addresses or [""]]


def _their_page(public: PublicSite, text: str) -> str:
    if not text:
        raise UsageError("The address of their page is missing.")
    if not looks_like_web_address(text):
        advice = "Their page needs a full address, such as https://example.org/links.html."
        raise UsageError(f"“{text}” is not a web address.", advice)
    address = typed_address(text.replace(" ", "%20") if "://" in text else text)
    # A sign-in that was pasted with the address must not travel on in notices and exports.
    address = origin_of(address) + "/" + address.split("/", 3)[3]
    if public.is_ours(address):
        raise UsageError(f"{address} is a page of this site, not of an outside one.", "Are the two swapped?")
    return address


def _ascii_domain(domain: str) -> str:
    address = resolve("http://host/", f"http://{domain}/")
    if address is None:
        raise ValueError(domain)
    return address.split("/")[2]


def _not_an_email(text: str) -> UsageError:
    return UsageError(f"“{text.strip()}” is not an e-mail address.", "Write it like name@example.org.")
