"""What a site adds for whoever is signed in: their menu, their tokens and their account pages."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from mirror_gui.links.addresses import path_of, query_of, resolve
from mirror_gui.links.charsets import decode, is_wide
from mirror_gui.links.diff.likeness import bare_wording
from mirror_gui.links.media import is_page, looks_like_document
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Link, Span
from mirror_gui.links.scan.scanner import encoding_of, scan
from mirror_gui.links.scan.tokenizer import attributes
from mirror_gui.links.splice import escape, splice
from mirror_gui.links.tokens import HIDDEN, hide_bytes, without_token_values
from mirror_gui.links.types import Original

_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1\s*>|\Z)"
    rb"""|<(/?)([a-z][\w:-]*)(?:"[^"]*"|'[^']*'|[^"'<>])*+>""",
    re.I | re.S,
)
_VOID = frozenset(b"area base br col embed hr img input link meta param source track wbr".split())
_USER_MENU_NAME = re.compile(rb"user|account|personal|admin-?bar|log(?:ged)?[-_]?in|signed", re.I)
_CONTENT = re.compile(rb"<(?:h1|h2|main|article|body)\b", re.I)
_BLOCK = re.compile(rb"<(?:p|div|h\d|ul|table)\b", re.I)
_LINK = re.compile(rb"<(a|button)\b.*?</\1\s*>", re.I | re.S)
_LONGEST_MENU, _LONGEST_DROP_DOWN, _LONGEST_GREETING, _MOST_GREETING_LINKS = 2000, 300, 120, 2

_IS_TOKEN_NAME = re.compile(
    rb"[\w.:$-]{0,40}?(?:token|(?<![a-z]n)(?<!e)nonce|[cx]srf|secret|sectok|sesskey|sess(?:ion)?[-_]?id"
    rb"|api[-_]?key|form_key)(?:[-_]?(?:value|key|id))?|__(?:viewstate|eventvalidation|request)\w*",
    re.I,
).fullmatch
_IS_USER_NAME = re.compile(
    rb"wgUser(?:Name|Id|Registration|EditCount)|ajs-(?:remote|current)-user[\w-]*|user-login"
    rb"|(?:current|logged)[\w-]{0,5}user[-_]?(?:name|id|e?mail|login)?",
    re.I,
).fullmatch
_USER_OBJECT = re.compile(rb"""\b(?:current_?)?(?:user|me|viewer)["']?\s*[:=]\s*\{[^{}]{0,2000}""", re.I)
_TOKEN = re.compile(rb"(?=\D*\d|[a-f]+\b|\w{20})[\w+/=.:%-]{8,}")
_MOST_SOUGHT_TOKENS = 100  # with more, each row has its own, and is not repeated elsewhere
_ASSIGNMENT = re.compile(
    rb"""(?<![\w$-])([\w$-]{3,80}+)(?:\\?["']|&quot;)?\]?\s*+[:=]\s*+"""
    rb"""(?:(?:\\?["']|&quot;)((?:[^"'\\<>&\n]|\\[/u])*+)|(\d++))"""
)
_FIELD = re.compile(rb"""<(input|meta)\b(?:"[^"]*"|'[^']*'|[^"'<>])*+>""", re.I)
_MAIL_ADDRESS = re.compile(rb"(?<![\w.+-])[\w.+-]{1,64}+(?:@|&#0*64;)[\w-]+\.[\w.-]+")

_SHARED_MAILBOX = re.compile(rb"(?:info|contact|sales|support|help|office|hello|billing)\W|.*example\.", re.I)

_ACCOUNT_ADDRESS = re.compile(
    r"[/=:](?:my[-_]?|edit[-_]?)*(?:account|profile|preferences|prefs|settings|me|whoami|user|users/current)"
    r"(?:\.\w+)?/?(?:$|[?&])|/(?:(?:my[-_]?)?account|settings)/|/users?/(?:[^/]+/)?edit|[?&]do=admin",
    re.I,
)
_SPECIAL_PAGE = re.compile(rb'"wgCanonicalSpecialPageName":"(\w+)"')
# MediaWiki's other special pages show the account, or what only its rights allow.
_LISTS_FOR_READERS = re.compile(
    rb"Allpages|Categor\w+|Listfiles|New\w+|Prefixindex|Recentchanges|Whatlinkshere"
)


class Account(NamedTuple):
    name: str  # empty if it is not known
    secrets: Sequence[str]
    signs_out: Callable[[str], bool]  # whether an address does


class _Element(NamedTuple):
    name: bytes
    start: int
    content: int  # where its start tag ends
    end: int = 0


class _Field(NamedTuple):
    name: bytes
    kind: bytes
    value: Span


def is_account_page(original: Original) -> bool:
    """Whether a page, or data that a script fetches, is about the account itself.

    An address such as /profile is only a hint: the reply must also show personal details or a form for them.
    """
    data, url = original.data, original.address
    if special := _SPECIAL_PAGE.search(data):
        return not _LISTS_FOR_READERS.fullmatch(special[1])
    fields = list(_fields(data)) if is_page(original.media_type) else []
    asks_for_password = any(field.kind == b"password" for field in fields)
    if asks_for_password and any(_is_mail_field(data, field) for field in fields):
        return True
    if not _ACCOUNT_ADDRESS.search(unquote(f"{path_of(url)}?{query_of(url)}".rstrip("?"))):
        return False
    return asks_for_password or not all(map(_SHARED_MAILBOX.match, _MAIL_ADDRESS.findall(data)))


def without_account(original: Original, account: Account) -> bytes:
    """The file without the user's menu, name, tokens and secrets. Links keep the tokens that open files."""
    data, media_type, charset, address = original
    data = _without_secrets(data, account.secrets)
    if not is_page(media_type):
        return _spliced(data, _hidden_values(data, [(0, len(data))], []), [])
    if is_wide(encoding := encoding_of(data, media_type, charset)):
        recoded = decode(data, encoding).removeprefix("\ufeff").encode("utf-8-sig", "replace")
        return without_account(original._replace(data=recoded), account)
    found = scan(data, media_type, charset, server_code=False).links
    if exits := [link.start for link in found if account.signs_out(resolve(address, link.text) or "")]:
        data = _spliced(data, _user_menus(data, exits), [])
        found = scan(data, media_type, charset, server_code=False).links
    code = [tag.span() for tag in _TAG.finditer(data) if (tag[1] or b"").lower() != b"textarea"]
    edits = (
        _hidden_values(data, code, list(_fields(data))) | _user_object(data) | _greetings(data, account.name)
    )
    return _spliced(data, edits, [(link.start, link.end) for link in found if _needs_its_token(link)])


def without_link_tokens(fixed: bytes, media_type: str) -> bytes:
    """A fixed file without the tokens and session ids of the links that still lead to the live site."""
    found = scan(fixed, media_type, server_code=False)
    cleaned = ((link, without_token_values(link.text)) for link in found.links)
    edits = [
        (link.start, link.end, escape(link, text, found.encoding))
        for link, text in cleaned
        if text != link.text
    ]
    return splice(fixed, edits)


def _needs_its_token(link: Link) -> bool:
    """Whether a link must keep its token for now. One under a known name goes once it is followed."""
    is_file = link.role & (Role.EMBED | Role.INLINE) or looks_like_document(link.text.partition("?")[0])
    return bool(is_file) or without_token_values(link.text) != link.text


def _without_secrets(data: bytes, secrets: Sequence[str]) -> bytes:
    """Hides the secrets. A parameter that only repeats a cookie goes whole, so its link still works."""
    for secret in map(str.encode, secrets):
        if secret in data:
            pair = rb"[\w-]+=" + re.escape(secret)
            data = re.sub(rb"(?<=[?&;])%b&(?:amp;)?|(?:&amp;|[?&;])%b" % (pair, pair), b"", data)
    return hide_bytes(data, secrets)


def _user_menus(data: bytes, exits: list[int]) -> dict[Span, bytes]:
    """Removes the user's menu or greeting around each sign-out link. Of another menu, only a mail address."""
    edits = {}
    for element in _elements(data):
        if not any(element.start < place < element.end for place in exits):
            continue
        markup, names = data[element.start : element.end], _names_of(data, element)
        if _CONTENT.search(markup):
            continue
        letters = len(bare_wording(markup))
        if (_USER_MENU_NAME.search(names) and letters <= _LONGEST_MENU) or _is_greeting(data, element):
            edits[element.start, element.end] = b""
        elif re.search(rb"menu|drop", names) and letters <= _LONGEST_DROP_DOWN:
            edits |= {each.span(): b"" for each in _MAIL_ADDRESS.finditer(data, element.start, element.end)}
    return edits


def _elements(data: bytes) -> Iterator[_Element]:
    """Yields the elements that have an end tag."""
    open_ones: list[_Element] = []
    for tag in _TAG.finditer(data):
        name = (tag[3] or b"").lower()
        if not tag[2]:
            if name and name not in _VOID:
                open_ones.append(_Element(name, tag.start(), tag.end()))
        elif any(each.name == name for each in reversed(open_ones[-50:])):
            while (element := open_ones.pop()).name != name:
                continue
            yield element._replace(end=tag.end())


def _names_of(data: bytes, element: _Element) -> bytes:
    found = attributes(data, element.start + 1 + len(element.name), element.content - 1)
    return b" ".join(data[each.start : each.end] for name in (b"id", b"class") if (each := found.get(name)))


def _is_greeting(data: bytes, element: _Element) -> bool:
    """Whether it is one short line with hardly another link, such as "Signed in as Ann. Sign out"."""
    markup = data[element.content : element.end]
    if element.name in (b"a", b"button") or _BLOCK.search(markup):
        return False
    words, links = _LINK.subn(b"", markup)
    has_words = re.search(rb"[A-Za-z\x80-\xff]{3}", bare_wording(words))
    return (
        bool(has_words) and links <= _MOST_GREETING_LINKS and len(bare_wording(markup)) <= _LONGEST_GREETING
    )


def _greetings(data: bytes, name: str) -> dict[Span, bytes]:
    """Hides the user's name where it greets them. Elsewhere it may be an author's, which all can see."""
    greeting = rb"(?:\bin as|hello|\bhi|welcome|\buser)[,:]?\s*(?:<[^<>]*>\s*){0,3}(%b)\b"
    found = re.finditer(greeting % re.escape(name.encode()), data, re.I) if name else ()
    return {each.span(1): b"" for each in found}


def _user_object(data: bytes) -> dict[Span, bytes]:
    """Blanks the texts of the one object with a mail address that a page's state calls its user."""
    objects = [each for each in _USER_OBJECT.finditer(data) if _MAIL_ADDRESS.search(each[0])]
    found = _ASSIGNMENT.finditer(data, *objects[0].span()) if len(objects) == 1 else ()
    return {each.span(2): b"" for each in found if each[2]}


def _hidden_values(data: bytes, code: list[Span], fields: list[_Field]) -> dict[Span, bytes]:
    """Hides what `code` and `fields` name as a token, wherever it stands, and what they say of the user."""
    found = (each for span in code for each in _ASSIGNMENT.finditer(data, *span))
    named = [(each[1], each.span(each.lastindex or 0), each[3] is not None) for each in found]
    named += [(field.name, field.value, False) for field in fields]
    edits = {each.value: b"" for each in fields if each.kind == b"password" or _is_mail_field(data, each)}
    tokens = set()
    for name, span, is_number in named:
        if _IS_USER_NAME(name):
            edits[span] = b"0" if is_number else b""
        elif not is_number and _IS_TOKEN_NAME(name) and (token := _TOKEN.match(data, *span)):
            tokens.add(token[0])
            edits[token.span()] = HIDDEN.encode()
    for text in tokens if len(tokens) <= _MOST_SOUGHT_TOKENS else ():
        edits |= {each.span(): HIDDEN.encode() for each in re.finditer(re.escape(text), data)}
    return edits


def _spliced(data: bytes, edits: dict[Span, bytes], spared: list[Span]) -> bytes:
    """Makes the edits but for those within another, or within a spared span. Those are in file order."""
    ends, chosen, done = [end for _, end in spared], [], 0
    for start, end in sorted(edits, key=lambda span: (span[0], -span[1])):
        after = bisect_right(ends, start)
        if done <= start < end and not (after < len(spared) and spared[after][0] < end):
            chosen.append((start, end, edits[start, end]))
            done = end
    return splice(data, chosen)


def _fields(data: bytes) -> Iterator[_Field]:
    """Yields the inputs and meta tags."""
    for tag in _FIELD.finditer(data):
        found = attributes(data, tag.end(1), tag.end() - 1)
        texts = {name: data[each.start : each.end] for name, each in found.items()}
        value = found.get(b"value" if tag[1].lower() == b"input" else b"content")
        name = texts.get(b"name") or texts.get(b"id", b"")
        kind = texts.get(b"type", b"text").lower() if tag[1].lower() == b"input" else b"meta"
        yield _Field(name, kind, (value.start, value.end) if value else (0, 0))


def _is_mail_field(data: bytes, field: _Field) -> bool:
    """Whether it is filled in with a mail address, which a server does with the user's own."""
    return field.kind in (b"email", b"text") and _MAIL_ADDRESS.fullmatch(data, *field.value) is not None
