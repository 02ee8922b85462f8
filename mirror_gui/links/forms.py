"""The forms of a page, with what it takes to tell whether a copy can answer them."""

import re
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

from mirror_gui.links.charsets import decode
from mirror_gui.links.lxml_input import for_lxml
from mirror_gui.links.scan.scanner import encoding_of

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_FORM = re.compile(r"<form[\s>]", re.IGNORECASE)
_QUERY_NAME = re.compile(r"q|s|query|keys|keywords?", re.IGNORECASE)
_SEARCH_WORD = re.compile(r"search|such|busca|recherch|zoek|cerca", re.IGNORECASE)
_NOT_FILLED_IN = ("hidden", "submit", "button", "image")
_SWITCHES = {"radio", "checkbox", "range", "color"}


class Choice(NamedTuple):
    """One option of a drop-down: the address that a script may take it for, and the one the form asks for."""

    value: str
    sent: str  # empty if the form is posted


class Form(NamedTuple):
    action: str  # empty if it names no address
    is_search: bool = False
    choices: tuple[Choice, ...] = ()  # if a drop-down is its only field. The first option is its prompt


def forms_in(data: bytes, media_type: str) -> list[Form]:
    """A page's forms, but for those that close a dialog, write an email, run a script or send nothing."""
    markup = decode(data, encoding_of(data, media_type))
    if not _FORM.search(markup):
        return []
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    tree = etree.fromstring(for_lxml(markup), parser)
    forms = []
    for form in [] if tree is None else tree.iter("form"):
        action, method = form.get("action", "").strip(), form.get("method", "").lower()
        fields = list(form.iter("input", "select", "textarea", "button"))
        if fields and not action and not method and all(map(_is_local_switch, fields)):
            continue
        if method != "dialog" and not action.lower().startswith(("mailto:", "javascript:")):
            forms.append(Form(action, _has_search_box(form), _choices(form, action, method == "post")))
    return forms


def _type_of(field: "Element") -> str:
    return field.get("type", "text").lower() if field.tag == "input" else str(field.tag)


def _is_local_switch(field: "Element") -> bool:
    """Whether a server could not learn how it is set, as with a choice of light or dark."""
    if _type_of(field) == "radio" and "value" not in field.attrib:  # each of its group would send "on"
        return True
    return _type_of(field) in _SWITCHES and not field.get("name")


def _has_search_box(form: "Element") -> bool:
    """The same rule as in resources/runtime/search-box.js."""
    fields = list(form.iter("input", "textarea"))
    is_alone = sum(_type_of(each) in ("text", "email", "password", "textarea") for each in fields) <= 1

    def searches(box: "Element") -> bool:
        around = (box, *box.iterancestors())
        if _type_of(box) == "search" or any("search" in (each.tag, each.get("role")) for each in around):
            return True
        words = [box.get(name, "") for name in ("id", "class", "name", "placeholder", "aria-label", "title")]
        return is_alone and bool(_QUERY_NAME.fullmatch(words[2]) or _SEARCH_WORD.search(",".join(words)))

    return any(searches(each) for each in fields if _type_of(each) in ("text", "search"))


def _choices(form: "Element", action: str, is_posted: bool) -> tuple[Choice, ...]:
    fields = list(form.iter("input", "select", "textarea"))
    filled_in = [each for each in fields if _type_of(each) not in _NOT_FILLED_IN]
    if [each.tag for each in filled_in] != ["select"]:
        return ()
    sent = [each for each in fields if each.get("name") and _type_of(each) in ("hidden", "select")]

    def address_for(value: str) -> str:
        pairs = [
            (each.get("name", ""), value if each.tag == "select" else each.get("value", "")) for each in sent
        ]
        return "" if is_posted else f"{action.partition('#')[0].partition('?')[0]}?{urlencode(pairs)}"

    values = [each.get("value", each.text or "").strip() for each in filled_in[0].iter("option")]
    return tuple(Choice(value, address_for(value)) for value in values[1:] if value)
