"""Tokens in addresses: finding them, and keeping them out of what others will see."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import quote, unquote

from mirror_gui.links.addresses import parameters_of, path_of
from mirror_gui.links.media import extension_of

HIDDEN = "_hidden_"

_FORM_TOKEN = (
    r"_wpnonce|_?(?:ajax_)?nonce|_?[cx]srf(?:[-_]?token)?|_token|authenticity_token|form_key|sectok|sesskey"
    r"|atl_token"
)
_TOKEN = rf"{_FORM_TOKEN}|\w*token|(?:api|access|auth|secret)[-_]?key|auth|secret|passw(?:or)?d|pwd|jwt"
_SESSION = r"sid|\w*sess(?:ion)?_?id|cfid"
_HAS_FORM_TOKEN = re.compile(rf"[?&](?:{_FORM_TOKEN})=", re.I)
is_form_token_name = re.compile(_FORM_TOKEN, re.I).fullmatch
_IS_TOKEN_NAME = re.compile(rf"{_TOKEN}|sig|signature|(?:\w+[-_])?key", re.I).fullmatch
_TOKEN_PAIR = re.compile(
    rf"(?<=[?&;])((?:{_TOKEN})=(?=[^&#]{{6}})|(?:{_SESSION})=(?=[^&#]{{16}}))[^&#?]*", re.I
)
_WORD = re.compile(r"[A-Z][a-z]{2,}")
_RUN = re.compile(r"[A-Za-z0-9]+")
_CHANGE_OF_SORT = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])")
_SHORTEST, _SHORTEST_IN_ONE_CASE = 10, 16
_TELLING_START = 8  # letters and digits


def has_form_token(url: str) -> bool:
    """Whether it has a form's token, which sites put only on links that change something."""
    return "?" in url and _HAS_FORM_TOKEN.search(url) is not None


def looks_random(text: str) -> bool:
    """Whether it is long, and its letters and digits alternate as in no name, date or product code."""
    is_long = len(text) >= (_SHORTEST_IN_ONE_CASE if text in (text.lower(), text.upper()) else _SHORTEST)
    is_one_piece = max(map(len, _RUN.findall(text)), default=0) >= 8
    alternates = len(_CHANGE_OF_SORT.findall(text)) >= max(3, len(text) / 6)
    words = [each for each in _WORD.findall(text) if re.search("[aeiou]", each)]
    is_made_of_words = len(words) > 1 and len("".join(words)) * 2 > len(text)  # such as Win10x64Pro
    return is_long and is_one_piece and alternates and not is_made_of_words and any(map(str.isdigit, text))


def token_parameters(address: str) -> dict[str, str]:
    """The parameters of an address that may be what opens the site, by name."""
    parameters = parameters_of(address).items()
    return {
        name: value for name, value in parameters if value and (_IS_TOKEN_NAME(name) or looks_random(value))
    }


def path_tokens(address: str) -> list[str]:
    """The parts of a path that are secrets, as in a link for sharing."""
    return [name for name in path_of(address).split("/") if not extension_of(name) and looks_random(name)]


def tokens_in(addresses: Iterable[str]) -> tuple[str, ...]:
    """The tokens to hide. One that could also be a word or a number counts only after its name."""
    found: list[str] = []
    for address in addresses:
        found += path_tokens(address)
        for name, value in token_parameters(address).items():
            is_distinct = looks_random(value) or len(value) >= _SHORTEST_IN_ONE_CASE
            found.append(value if is_distinct else f"{name}={value}")
    return spellings_of(found)


def spellings_of(secrets: Iterable[str]) -> tuple[str, ...]:
    """Each secret as it is, decoded, and encoded once more; the longest first."""
    spellings = {spelling for each in secrets for spelling in (each, unquote(each), quote(each, safe=""))}
    return tuple(sorted(spellings, key=lambda each: (-len(each), each)))


def hide(text: str, tokens: Iterable[str]) -> str:
    for token in tokens:
        text = text.replace(token, HIDDEN)
    return text


def is_named_after_token(path: str, address: str, tokens: Collection[str]) -> bool:
    """Whether a file's name shows a token, even if only its start or with other punctuation."""
    if hide(path, tokens) != path:
        return True
    starts = (_letters(each)[:_TELLING_START] for each in tokens if each in address)
    return any(each in _letters(path) and each not in _letters(hide(address, tokens)) for each in starts)


def _letters(text: str) -> str:
    return "".join(_RUN.findall(text))


def hide_bytes(data: bytes, tokens: Iterable[str]) -> bytes:
    """Hides each token in the data. The same object comes back if it holds none."""
    for token in map(str.encode, tokens):
        data = data.replace(token, HIDDEN.encode()) if token in data else data
    return data


def without_token_values(url: str) -> str:
    """Hides the value of each parameter that is named as a token or a session id."""
    return _TOKEN_PAIR.sub(rf"\1{HIDDEN}", url) if "=" in url else url
