"""MediaWiki's recent changes, from its API."""

from collections.abc import Iterator
from urllib.parse import quote, urlencode

import msgspec

from mirror_gui.links.addresses import resolve
from mirror_gui.model.signals import Effect, Mark, Method
from mirror_gui.sync.compare.signals.signal import Ask, Marks, SignalLost, decoded

MOST_PAGES = 20
_QUERY = (
    "action=query&format=json&formatversion=2&meta=siteinfo&list=recentchanges"
    "&rcprop=title%7Cids%7Ctimestamp%7Cloginfo&rctype=edit%7Cnew%7Clog&rclimit=100"
)
_ARTICLES = 0
_TEMPLATES = (
    8,
    10,
    828,
)  # the menu and styles, templates and modules: no entry names the pages that use them


class _Move(msgspec.Struct):
    target_title: str = ""
    target_ns: int = _ARTICLES


class _Change(msgspec.Struct):
    rcid: int
    timestamp: str
    title: str = ""  # an administrator can hide it
    ns: int = _ARTICLES
    logtype: str = ""
    logaction: str = ""
    logparams: _Move | list[object] = []


class _Wiki(msgspec.Struct):
    articlepath: str
    script: str


class _Query(msgspec.Struct):
    recentchanges: list[_Change]
    general: _Wiki | None = None  # only in the first reply


class _Reply(msgspec.Struct):
    query: _Query
    more: dict[str, str] = msgspec.field(name="continue", default_factory=dict)


class MediaWiki:
    method = Method.WIKI
    lists_all = False

    def __init__(self, api: str) -> None:
        self._api = api

    def read(self, ask: Ask, known: Marks) -> Marks:
        marks = {"read": Mark("", "")}  # so that a wiki with no changes is known too
        wiki, more = None, dict[str, str]()
        for _ in range(MOST_PAGES):
            reply = decoded(ask(f"{self._api}?{_QUERY}&{urlencode(more)}".rstrip("&")), _Reply)
            if not (wiki := wiki or reply.query.general):
                break
            for change in reply.query.recentchanges:
                marks.update(self._marks_of(change, wiki))
            if not known or len(known.keys() & marks.keys()) > 1:
                return marks
            if not (more := reply.more):
                if len(known) == 1:
                    return marks
                break  # what we knew has expired, and so may what came after it
        raise SignalLost

    def _marks_of(self, change: _Change, wiki: _Wiki) -> Iterator[tuple[str, Mark]]:
        is_gone = change.logtype == "move" or (change.logtype, change.logaction) == ("delete", "delete")
        titles = [(change.title, change.ns, is_gone)]
        if isinstance(change.logparams, _Move) and change.logparams.target_title:
            titles.append((change.logparams.target_title, change.logparams.target_ns, False))
        date = change.timestamp.replace("T", " ").removesuffix("Z")
        for title, namespace, has_gone in titles:
            name = quote(title.replace(" ", "_"), safe=";@$!*(),/~:")
            effect = Effect.GONE if has_gone else Effect.PAGE if namespace == _ARTICLES else Effect.PART
            effect = Effect.TEMPLATE if namespace in _TEMPLATES else effect
            page = resolve(self._api, wiki.articlepath.replace("$1", name)) if title else ""
            yield f"{change.rcid} {name}", Mark(page or "", date, effect)
            # While a page does not exist, links to it lead here.
            red_link = resolve(self._api, f"{wiki.script}?title={name}&action=edit&redlink=1")
            yield f"{change.rcid} {name} red", Mark(red_link or "", date, Effect.PART)
