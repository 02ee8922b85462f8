"""What the engine and the helper process tell each other: one line of JSON for each message."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

HELPER_FLAG = "--render-pages"


@dataclass(frozen=True, slots=True)
class Setup:
    """The first message. It goes through the pipe, as a command line can be read by other users."""

    site: dict[str, Any]
    proxy_port: int
    user_agent: str
    credentials: list[str] = field(repr=False)  # origin, user name and password; or empty


@dataclass(frozen=True, slots=True)
class Order:
    url: str
    route: str  # if the server does not know the page's address: open `url`, and have its router go here
    seconds: float
    cookies: list[Any] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Shown:
    markup: str = ""  # empty if the page could not be shown, or led elsewhere
    led_to: str = ""
    has_router: bool = False
    failures: list[tuple[str, int]] = field(default_factory=list)  # address and status; 0 for no answer
    cookies: list[Any] = field(default_factory=list, repr=False)


def to_line(message: Setup | Order | Shown) -> bytes:
    return json.dumps(asdict(message)).encode() + b"\n"
