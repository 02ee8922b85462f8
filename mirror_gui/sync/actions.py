"""Addresses that do something when they are opened, so that making a copy must not ask for them."""

import re
from urllib.parse import unquote

from mirror_gui.links.addresses import path_of, query_of
from mirror_gui.links.media import SERVER_PAGE_EXTENSIONS, extension_of, looks_like_document
from mirror_gui.links.tokens import HIDDEN, has_form_token

_LEAVING = r"(?:user)?(?:log|sign)[-_]?(?:out|off)|unsubscribe"
_DESTROYING = r"delete|remove|destroy|trash|erase|purge|revert|rollback|deactivate|unpublish|unwatch|unfollow"
_VERBS = (
    rf"{_LEAVING}|{_DESTROYING}|del|subscribe|follow|(?:up|down)?vote|(?:un)?like|approve|reject|cancel|restore"
    r"|enable|disable|activate|toggle|reset|mark[-_]?(?:as[-_]?)?(?:read|patrolled)|add[-_]?to[-_]?(?:cart|basket)"
)
_SIGNS_OUT = re.compile(rf"[/:](?:{_LEAVING})(?:\.\w+)?/?$", re.I)
_ACTING_PARAMETER = re.compile(
    rf"(?:^|&)(?:(?:action|do|act|op|cmd|task|mode)=(?:\w+\.)?(?:{_VERBS}|watch|protect)(?:[-_]\w+)?(?:$|&)"
    rf"|(?:{_LEAVING}|{_DESTROYING}|remove_item|add[-_]to[-_](?:cart|wishlist))(?:$|[&=]))",
    re.I,
)
_VERB = re.compile(rf"(?:{_VERBS}|watch)", re.I).fullmatch
_DESTROYS = re.compile(_DESTROYING, re.I).fullmatch
# Such as delete.php, removepage.action and post_delete.aspx
_ACTING_SCRIPT = re.compile(rf"(?:do)?(?:{_DESTROYING})\w*|\w+[-_](?:{_DESTROYING})|{_VERBS}", re.I).fullmatch
_SCRIPT_EXTENSIONS = SERVER_PAGE_EXTENSIONS | {"action", "do", "pl"}
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{12,}", re.I).fullmatch
_ID_PARAMETER = re.compile(r"(?:^|&)(?:\w*id|p|item|post|page|file|name)=[^&]", re.I)
_DATE = re.compile(r"/(?:19|20)\d\d(?:/\d\d){0,2}(?=/)")
_HELP = re.compile(
    r"(?:^|[/.-])(?:help|docs?|documentation|manual|guides?|faq|kb|reference|api|wiki)\b", re.I
)
_EDITS = re.compile(r"(?:^|&)(?:action|do|veaction)=(?:edit|submit|draft|recover)(?:$|&)", re.I)
_MAY_BE_DOWNLOAD = re.compile(r"download|attachment|get_?file|[?&]file(?:_?id|name)?=", re.I)


def may_be_download(url: str) -> bool:
    return _MAY_BE_DOWNLOAD.search(url) is not None


def signs_out(url: str) -> bool:
    path, query = unquote(path_of(url)), unquote(query_of(url))
    return bool(_SIGNS_OUT.search(path) or re.search(rf"(?:^|[&=:])(?:{_LEAVING})(?:$|[&=])", query, re.I))


def acts(url: str) -> bool:
    """A verb alone may be the name of a help page. It acts when it comes with something to act on."""
    path, query = unquote(path_of(url)), query_of(url)
    if signs_out(url) or _ACTING_PARAMETER.search(query):
        return True
    *folders, name = _DATE.sub("", path).strip("/").split("/")
    if extension := extension_of(name):
        return extension in _SCRIPT_EXTENSIONS and bool(query and _ACTING_SCRIPT(name.rpartition(".")[0]))
    if _ID(name):
        return bool(folders and _DESTROYS(folders[-1]))
    if not _VERB(name):
        return False
    if (folders and _ID(folders[-1])) or (_DESTROYS(name) and _ID_PARAMETER.search(query)):
        return True
    return len(folders) > 1 and bool(_DESTROYS(name)) and not path.endswith("/") and not _HELP.search(url)


def link_acts(url: str, signed_in: bool) -> bool:
    """For a link as a page spells it. With a sign-in there is more to lose, so less is needed."""
    if has_form_token(url):
        return not (looks_like_document(url) or may_be_download(url))
    if not signed_in:
        return False
    if HIDDEN in url:  # it carried one of its page's tokens
        return True
    folder, _, name = path_of(url).rstrip("/").rpartition("/")
    is_destructive = bool(folder and _DESTROYS(name)) and not _HELP.search(url)
    return is_destructive or bool(_EDITS.search(query_of(url)))  # opening an editor locks the page
