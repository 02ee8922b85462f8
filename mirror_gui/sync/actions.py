"""Addresses that do something when they are opened, so that making a copy must not ask for them."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from mirror_gui.links.addresses import parameters_of, path_of, query_of
from mirror_gui.links.media import SERVER_PAGE_EXTENSIONS, extension_of, looks_like_document, media_type_for
from mirror_gui.links.tokens import HIDDEN, has_form_token

_LEAVING = r"(?:user)?(?:log|sign) ?(?:out|off)|unsubscribe"
_DESTROYING = (
    r"delete|del|rm|remove|destroy|trash|erase|purge|revert|rollback|deactivate|un(?:publish|watch|follow)"
)
_CHANGING = (
    r"watch|subscribe|follow|(?:up|down)?vote|(?:un)?like|approve|reject|cancel|restore|enable|disable|activate"
    r"|toggle|reset|protect|mark ?(?:as )?(?:read|patrolled)|add ?to ?(?:cart|basket|wishlist)"
)
# These match a name's words, as `_words` gives them. A verb may have one noun beside it.
_LEAVES = re.compile(rf"(?:\w+ )?(?:{_LEAVING})").fullmatch
_DESTROYS = re.compile(rf"(?:\w+ )?(?:{_DESTROYING})|(?:{_DESTROYING}) \w+").fullmatch
_IS_DESTRUCTIVE_VERB = re.compile(_DESTROYING).fullmatch
_CHANGES = re.compile(_CHANGING).fullmatch
_SCRIPT_DESTROYS = re.compile(r"(?:do)?(?:delete|remove|purge|revert)\w+").fullmatch  # removepage.action
_HAS_VERB = re.compile(
    rf"\b(?:{_LEAVING}|{_DESTROYING}|{_CHANGING}|add|create|save|set|update|send|submit|order|book|reserve)\b"
).search
_IS_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f ]{12,}").fullmatch
_NAMES_AN_OBJECT = re.compile(r"\w*id|p|item|post|page|file|name", re.I).fullmatch

_COMMAND_PARAMETERS = ("action", "do", "act", "a", "op", "cmd", "task", "mode")
_SCRIPT_EXTENSIONS = SERVER_PAGE_EXTENSIONS | {"action", "do", "pl"}
_NEVER_ACTING = ("text/javascript", "text/css", "image/", "font/")
_EDITORS = ("edit", "submit", "draft", "recover")
_WORD_BREAK = re.compile(r"[-_.:+ ]+|(?<=[a-z])(?=[A-Z])")
_DATE = re.compile(r"/(?:19|20)\d\d/\d\d(?:/\d\d)?(?=/)")
_HELP = re.compile(r"[/.](?:help|docs?|documentation|manual|guides?|faq|kb|reference|\w+books?)[/.]", re.I)
_MAY_ACT = re.compile(rf"{_LEAVING}|{_DESTROYING}|{_CHANGING}|add".replace(" ?", ".?"))
_TOOLS_OF_AN_OBJECT = {"edit", "history", "rename", "update", "settings"}
_FEWEST_SIBLINGS = 5
# Folders that hold pages about things: a wiki's articles, one version of an interface, a manual's chapter.
_OF_PAGES = re.compile(
    r"(?:/[a-z]{2})?/wiki|/(?:api|version)/\d\d?|/[a-z]{2}(?:-\w\w)?/[a-z]*[a-rt-z]/[a-z]+"
).fullmatch
_MAY_BE_DOWNLOAD = re.compile(r"download|attachment|get_?file|[?&]file(?:_?id|name)?=", re.I)


def acts(url: str) -> bool:
    """Whether opening it does something. A verb alone may name a page: it needs a command or an object."""
    if not _MAY_ACT.search(url.lower()):  # nearly every address, and this is asked for each link
        return False
    if _has_command(url):
        return True
    if _HELP.search(url):
        return False
    *folders, name = _segments(url)
    is_deep = len(folders) > 1 and not (extension_of(path_of(url)) or url.endswith("/"))
    return signs_out(url) or _has_verb_and_object(url) or bool(is_deep and _IS_DESTRUCTIVE_VERB(name))


def link_acts(url: str, signed_in: bool) -> bool:
    """As `acts`, for a link as a page spells it. With a sign-in, less evidence is enough."""
    if has_form_token(url):
        is_download = looks_like_document(url) or may_be_download(url)
        return not is_download or _has_command(url) or any(map(_DESTROYS, _segments(url)[:-1]))
    if not signed_in:
        return False
    opens_editor = any(parameters_of(url).get(name) in _EDITORS for name in ("action", "do", "veaction"))
    if opens_editor or HIDDEN in url or _has_verb_and_object(url):  # an editor locks its page
        return True
    *folders, name = _segments(url)
    is_help = _HELP.search(url) and (len(folders) > 1 or not signs_out(url) or "/help/" in url)
    return not is_help and (signs_out(url) or bool(folders and _IS_DESTRUCTIVE_VERB(name)))


def may_act(url: str, after_click: bool) -> bool:
    """As `acts`, for an address that a script asks for. After a click, a verb anywhere in it is enough."""
    if media_type_for(url).startswith(_NEVER_ACTING) and not _has_command(url):
        return False
    if acts(url) or has_form_token(url):
        return True
    values = (value for name, value in parameters_of(url).items() if name.lower() in _COMMAND_PARAMETERS)
    return after_click and any(map(_HAS_VERB, (*_segments(url), *map(_words, values))))


def pages_named_as_verbs(holder: str, links: Collection[str]) -> set[str]:
    """Those links of the page at `holder` that act by their last name alone, and are shown to be pages.

    This is for a visitor who is not signed in, and so has no session to end and seldom a right to delete.
    """
    verbs = [url for url in links if _acts_by_name_alone(url)]
    places = {_folder_and_name(url) for url in (holder, *links)} if verbs else set()
    return {url for url in verbs if _is_among_pages(url, places)}


@lru_cache(maxsize=12_000)
def _acts_by_name_alone(url: str) -> bool:
    return not query_of(url) and acts(url) and not acts(_folder_and_name(url)[0] + "/page")


def _is_among_pages(url: str, places: set[tuple[str, str]]) -> bool:
    """Whether many pages lie beside it, or its folder is one of pages and no object that it could act on."""
    folder, name = _folder_and_name(url)
    siblings = {other for where, other in places if where == folder} - {name}
    if siblings & _TOOLS_OF_AN_OBJECT or not path_of(folder).strip("/"):
        return False
    if len(siblings) >= _FEWEST_SIBLINGS and not _has_verb_and_object(url):
        return True
    parent = _folder_and_name(folder)
    is_offered_for_others = any(
        other == name and where != folder and _folder_and_name(where)[0] == parent[0]
        for where, other in places
    )
    return bool(_OF_PAGES(path_of(folder))) and parent not in places and not is_offered_for_others


def _folder_and_name(url: str) -> tuple[str, str]:
    folder, _, name = url.partition("?")[0].rstrip("/").rpartition("/")
    return folder, name.lower()


def signs_out(url: str) -> bool:
    commands = (
        _words(value) for name, value in parameters_of(url).items() if name in (*_COMMAND_PARAMETERS, "title")
    )
    names = map(_words, parameters_of(url))
    return any(_LEAVES(each.replace("user ", "")) for each in (*_segments(url)[-2:], *commands, *names))


def may_be_download(url: str) -> bool:
    return _MAY_BE_DOWNLOAD.search(url) is not None


def _has_command(url: str) -> bool:
    """Whether its query is a command, such as ?action=deletePost, ?delete_id=4 or ?add-to-cart=4."""
    for name, value in parameters_of(url).items():
        if name.lower() in _COMMAND_PARAMETERS:
            verb = _words(value)
            if _LEAVES(verb) or _DESTROYS(verb) or _CHANGES(verb):
                return True
        elif _LEAVES(verb := _words(name)) or _DESTROYS(verb) or verb.startswith("add to "):
            return True
    return False


def _has_verb_and_object(url: str) -> bool:
    """Whether it reads like /posts/12/delete, /cart/add/5 or /removepage.action?pageId=7."""
    segments, parameters = _segments(url), parameters_of(url)
    name, extension = segments[-1], extension_of(url)
    if extension in _SCRIPT_EXTENSIONS:
        return bool(parameters and (_DESTROYS(name) or _CHANGES(name) or _SCRIPT_DESTROYS(name)))
    if extension:
        return False
    for before, last in pairwise(segments[-2:]):
        if _IS_ID(before) and (_DESTROYS(last) or _CHANGES(last)):
            return True
        if _IS_ID(last) and (_DESTROYS(before) or segments[-3:-1] in (["cart", "add"], ["basket", "add"])):
            return True
    return bool(_DESTROYS(name)) and any(map(_NAMES_AN_OBJECT, parameters))


def _segments(url: str) -> list[str]:
    """The words of each folder, and of the name without its extension. A date names no object."""
    path = _DATE.sub("", path_of(url)).strip("/")
    extension = extension_of(url)
    return [_words(each) for each in (path[: -len(extension) - 1] if extension else path).split("/")]


def _words(name: str) -> str:
    return _WORD_BREAK.sub(" ", unquote(name)).strip().lower()
