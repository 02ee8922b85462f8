"""What a catalog remembers from one run to the next, as typed attributes."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Generic, NamedTuple, TypeVar, get_args

import msgspec

from mirror_gui.links.code.references import Code
from mirror_gui.model.files import FileRecord, Layout
from mirror_gui.model.signals import Mark

Value = TypeVar("Value")


class ClockReading(NamedTuple):
    """What the clock said at the end of the last sync or check."""

    time: float = 0
    newest_version: int = 0
    misdated: Sequence[int] = ()  # versions that were made while the clock may have been wrong


class Doubt(NamedTuple):
    """How long an address has given a reply that is not believed."""

    since: float
    runs: int
    gist: str = ""  # of the reply, if it is a notice


class _Row(Generic[Value]):
    """One row of the `facts` table, checked against its type when it is read."""

    __orig_class__: Any

    def __init__(self, default: Value, name: str = "") -> None:
        self._default, self._name = json.dumps(default, default=asdict), name

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = self._name or name

    def __get__(self, state: "State", _owner: type) -> Value:
        row = state.database.execute("SELECT value FROM facts WHERE name = ?", (self._name,)).fetchone()
        stored = json.loads(row[0] if row else self._default)
        value: Value = msgspec.convert(stored, get_args(self.__orig_class__)[0])
        return value

    def __set__(self, state: "State", value: Value) -> None:
        text = json.dumps(value, default=asdict)
        state.database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (self._name, text))


class State:
    """A site's remembered values. Each read is a query, and each assignment joins the open transaction."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    # Compare
    listing = _Row[str]("[[], [], true]")  # the one that was read last, as JSON
    published_templates = _Row[Sequence[tuple[str, str, str]] | None](None)  # id, name, date
    settled_listing = _Row[str]("", "settled")  # the digest of a listing that calls for no crawl
    thorough_owed = _Row[bool](True)  # the next run must ask about every file
    last_document_checked = _Row[str]("", "document_checked")

    # Signals
    signals = _Row[dict[str, dict[str, Mark]]]({})  # the last reading of each
    announced = _Row[Sequence[str]](())  # new pages that a crawl starts from, since nothing may link to them
    before_news = _Row[dict[str, str]]({})  # key → the digest that it had when the last news named it
    had_news = _Row[bool](False)  # since the last thorough check
    distrusted_at = _Row[float](0)

    # The settings that the stored pages were fetched and read under
    scan_settings = _Row[str]("", "reading")
    crawl_settings = _Row[str]("", "rules")
    recorder_settings = _Row[tuple[bool, bool]]((False, True))  # every page; with clicks
    originals_are_snapshots = _Row[bool](False)  # as the first release stored them, with --browser
    moves_followed = _Row[int](0)  # of the site's own, to another address
    was_signed_in = _Row[bool](False, "signed_in")
    ignored_robots = _Row[bool](False, "ignores_robots")

    # Crawl
    address_examined = _Row[bool](False)  # for parameters that are no part of the start page's name
    systems = _Row[Sequence[str]](())  # those of views.toml whose signs the site's pages have
    may_drop_views = _Row[bool](False)  # the user has agreed, or the copy never had any
    surplus = _Row[Sequence[str]](())  # the views that stay until then
    lenient = _Row[dict[str, bool]]({})  # made-up address → whether it got a page when it was first tried
    doubted = _Row[dict[str, Doubt]]({})
    block_page = _Row[str]("")  # the gist of a notice that came in place of the whole site
    browser_fault = _Row[str]("")  # why pages that are due were not opened
    sign_in_refused = _Row[dict[str, str]]({})  # address → the id of the sign-in that was refused there
    behind_sign_in = _Row[Sequence[str]](())

    # A check, or a run that is held
    unpublished = _Row[bool](False)  # the store may be ahead of the copy
    only_checked = _Row[bool](False)
    held = _Row[str]("")  # why
    held_settings = _Row[dict[str, Any]]({})
    pending_templates = _Row[Sequence[str]](())

    # Publish
    start_page = _Row[str]("", "start")  # its address
    journal_cause = _Row[tuple[str, Sequence[str]]](("sync", ()))  # with the templates that had changed
    layout = _Row[Layout](Layout())
    move_follows = _Row[int](0)  # the newest version before the move that is under way
    kept_untold = _Row[dict[str, Sequence[str]]]({})  # folder → kept-aside paths that no report has named
    erased = _Row[dict[str, str]]({})  # path → address, of what was removed for good
    inherited_removals = _Row[dict[str, Sequence[str]]]({})
    flushed_at = _Row[float](0, "flushed")

    # What the app adds to the copy
    carried = _Row[Sequence[str]](())  # digests of the originals that have carriers
    carriers = _Row[dict[str, tuple[str, FileRecord]]]({})  # a file's path → what it was, and its carrier
    reader_fingerprint = _Row[str]("", "reader")
    reader_files = _Row[Sequence[FileRecord]](())
    check_noted_at = _Row[int](0, "check_noted")

    # History
    clock = _Row[ClockReading](ClockReading())
    unswept = _Row[bool](False)  # the store may hold files that nothing needs

    # A site folder
    index_settings = _Row[tuple[int, str, str, tuple[str, ...]] | None](
        None
    )  # version, folder, address, aliases
    index_state = _Row[str]("")
    empty_folders = _Row[Sequence[str]](())
    includers = _Row[dict[str, tuple[str, ...]]]({})  # included file → the pages in which it ends up
    code = _Row[dict[str, Code]]({})  # for each file whose PHP or scripts name files

    def require_crawl(self) -> None:
        """Has the next run go through the site, even if its listing is the same."""
        self.settled_listing = ""

    def note_copy_behind(self) -> None:
        """Records that the copy no longer follows from the store, until the next sync."""
        self.require_crawl()
        self.unpublished = True
