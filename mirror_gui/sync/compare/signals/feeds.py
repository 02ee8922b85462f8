"""An RSS or Atom feed, and DokuWiki's recent changes, which are one."""

from zlib import crc32

from mirror_gui.errors import MirrorError
from mirror_gui.model.signals import Effect, Mark, Method
from mirror_gui.sync.compare.dates import normal_date
from mirror_gui.sync.compare.signals.signal import Ask, Marks, SignalLost
from mirror_gui.sync.compare.sitemap import address_of_item
from mirror_gui.sync.compare.source import Source
from mirror_gui.sync.compare.xml_records import Fields, read_records

_DOKUWIKI_QUERY = "type=rss2&mode=recent&view=pages&minor=1&linkto=current"
_TURN = "turn"


class Feed:
    method = Method.FEED
    lists_all = False

    def __init__(self, address: str) -> None:
        self._address = address

    def read(self, ask: Ask, known: Marks) -> Marks:
        source, marks = Source("sitemap", self._address), dict[str, Mark]()

        def add(_element: str, _line: int, fields: Fields) -> None:
            if url := address_of_item(fields, source):
                marks.setdefault(url, self._mark_of(url, fields))

        try:
            text = source.text_from(ask(self._address))
            if "<" in text:
                read_records(text, source, ("item", "entry"), add)
        except MirrorError as error:
            raise SignalLost from error
        # Unless it still has an entry of the last reading, others may have come and gone since.
        if not (marks and source.complete) or (known and all(known.get(url) != marks[url] for url in marks)):
            raise SignalLost
        return marks

    def _mark_of(self, url: str, fields: Fields) -> Mark:
        # RSS has no date for an edit, so the entry's words count too.
        date = fields.get("updated") or fields.get("pubdate") or fields.get("date", "")
        return Mark(url, normal_date(date), version=crc32(ascii(fields).encode()))


class DokuWiki(Feed):
    method = Method.WIKI

    def __init__(self, feed: str) -> None:
        self._script = feed.partition("?")[0]

    def read(self, ask: Ask, known: Marks) -> Marks:
        # It keeps each query's answer for five minutes, so each reading asks for another number of entries.
        turn = (known[_TURN].version + 1) % 20 if _TURN in known else 0
        self._address = f"{self._script}?{_DOKUWIKI_QUERY}&num={100 - turn}"
        return {**super().read(ask, known), _TURN: Mark("", "", version=turn)}

    def _mark_of(self, url: str, fields: Fields) -> Mark:
        mark = super()._mark_of(url, fields)
        if url.endswith(("=sidebar", ":sidebar", "/sidebar")):
            return mark._replace(effect=Effect.SHARED_PAGE)
        return mark
