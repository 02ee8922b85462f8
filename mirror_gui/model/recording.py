"""What a browser saw of one page, and how the same page then did in the copy."""

from enum import StrEnum

import msgspec


class Seen(msgspec.Struct, omit_defaults=True):
    """What a page showed after one step."""

    words: list[str] = []  # on the live site, after a control: only those that it brought
    pictures: int = 0
    broken: int = 0
    errors: list[str] = []
    led_to: list[str] = []  # addresses that it tried to go to
    has_left: bool = False  # a router shows another page now
    missing: list[str] = []  # addresses that the copy was asked for in vain


class Step(msgspec.Struct, omit_defaults=True):
    """One thing that a reader does. With no control, that is opening a page and scrolling through it."""

    control: str = ""
    label: str = ""  # the control's own words
    option: int = 0  # of a drop-down
    word: str = ""  # for a search box
    closes_first: bool = False
    narrow: bool = False  # at a phone's width
    page: str = ""  # these two: a search page to open, in place of the recorded one
    query: str = ""
    seen: Seen = msgspec.field(default_factory=Seen)


class Result(StrEnum):
    PENDING = "pending"  # recorded, and not tried in the copy yet
    WORKS = "works"
    CONTROL_FAILS = "control-fails"  # the page shows, so it keeps its scripts
    FALLS_BACK = "falls-back"  # the copy holds its snapshot
    UNCHECKED = "unchecked"  # it hung or crashed, or there was no browser


class Recording(msgspec.Struct, omit_defaults=True):
    # What it was made of. It holds for as long as these stay the same.
    settings: str = ""
    kind: str = ""
    original: str = ""
    essence: str = ""
    scripts: dict[str, str] = {}  # key → digest; empty for one that could not be had
    data: dict[str, str] = {}
    absent_pages: list[str] = []  # keys that it would have treated otherwise if the copy had a page there

    # What the page needs beyond its own links, by key
    links: dict[str, int] = {}  # with their roles
    optional: list[str] = []  # those of a lightbox whose link leads to a page without them
    headers: dict[str, dict[str, str]] = {}  # that its scripts sent
    loaded: str = ""  # a hash of the scripts that it loads before any control is used
    blocking: list[str] = []  # data that a script cannot wait for
    worker_scripts: list[str] = []
    yields: dict[str, str] = {}  # control → a hash of what it asked for; empty for nothing
    searches: dict[str, bool] = {}  # a search form's page → whether it searches by itself
    online: list[str] = []  # what it asks of the server that no copy can answer
    searches_online: bool = False

    # What it showed
    snapshot: str = ""  # digest
    title: str = ""
    is_built: bool = False  # scripts brought most of its words
    has_router: bool = False
    steps: list[Step] = []  # until they have been repeated in the copy

    result: Result = Result.PENDING
    fault: str = ""  # in words for the user
    attempts: int = 0  # in a row that hung or crashed
    pictures: tuple[str, str] = ("", "")  # digests, of a failing page: live, and in the copy

    @property
    def shown(self) -> str:
        """The digest of its snapshot, if that goes into the copy."""
        return self.snapshot if self.is_built or self.result is Result.FALLS_BACK else ""
