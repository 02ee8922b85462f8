"""What the engine and the helper process tell each other: one line of JSON for each message."""

from typing import Any

import msgspec

HELPER_FLAG = "--render-pages"
TAB_HEADER = "X-Site-Mirror-Tab"  # on each request of a live page: its tab's name, and what sort it is


class Setup(msgspec.Struct):
    proxy_port: int
    user_agent: str


class _Order(msgspec.Struct, tag=True):
    number: int
    tab: str  # a secret, by which the proxy knows that a request comes from our browser


class Open(_Order):
    url: str


class Call(_Order):
    """Calls a function of resources/browser/visit.js."""

    name: str
    arguments: list[Any]


class Resize(_Order):
    width: int
    height: int


class Photograph(_Order):
    file: str


class Close(_Order):
    pass


class OfferCopy(_Order):
    """Names the files that pages on the disk may load. Each is put into the folder when first asked for."""

    folder: str
    files: dict[str, str]  # path in the copy → stored file


Order = Open | Call | Resize | Photograph | Close | OfferCopy


class Answer(msgspec.Struct):
    number: int
    value: str = "null"  # JSON, from the page
    is_lost: bool = False  # the page crashed, or could not be opened
    led_to: list[str] = []  # these two since the last answer: where it was kept from going,
    refused: list[str] = []  # and what a page on the disk asked for in vain


def to_line(message: msgspec.Struct) -> bytes:
    return msgspec.json.encode(message) + b"\n"
