"""WordPress's REST listing of posts, pages and comments."""

from contextlib import suppress

import msgspec

from mirror_gui.links.addresses import split_fragment
from mirror_gui.model.signals import Effect, Mark, Method
from mirror_gui.sync.compare.signals.signal import Ask, Marks, SignalLost, decoded, with_query

PER_PAGE = 100  # the most that it gives
MOST_PAGES = 500
_USUAL_ROUTES = ("wp/v2/posts", "wp/v2/pages")
_COMMENTS = "wp/v2/comments"
_NOT_PAGES = ("attachment", "nav_menu_item", "wp_")


class _Type(msgspec.Struct):
    rest_base: str
    rest_namespace: str = "wp/v2"


class _Item(msgspec.Struct):
    id: int
    link: str = ""
    modified_gmt: str | None = None
    date_gmt: str | None = None


class _Headers(msgspec.Struct):
    total: int = msgspec.field(name="X-WP-Total")


class _Envelope(msgspec.Struct):
    body: list[_Item]
    headers: _Headers


class WordPress:
    """Sends no date, so neither clock nor zone matters. Deleted and scheduled posts show in the total."""

    method = Method.WORDPRESS
    lists_all = True

    def __init__(self, root: str) -> None:
        self._root = root

    def read(self, ask: Ask, known: Marks) -> Marks:
        marks: dict[str, Mark] = {}
        # A mark with no address stands for each route that is in use.
        routes = [name for name, mark in known.items() if not mark.url] or [*self._routes(ask), _COMMENTS]
        for route in routes:
            try:
                marks |= self._comments(ask) if route == _COMMENTS else self._posts(ask, route, known)
                marks[route] = Mark("", "")
            except SignalLost:
                if known or route in _USUAL_ROUTES:  # the others may be closed to visitors
                    raise
        return marks

    def _routes(self, ask: Ask) -> list[str]:
        routes = dict.fromkeys(_USUAL_ROUTES)
        with suppress(SignalLost):
            for name, kind in decoded(ask(f"{self._root}wp/v2/types"), dict[str, _Type]).items():
                if not name.startswith(_NOT_PAGES):
                    routes[f"{kind.rest_namespace}/{kind.rest_base}"] = None
        return list(routes)

    def _posts(self, ask: Ask, route: str, known: Marks) -> dict[str, Mark]:
        earlier = {name: mark for name, mark in known.items() if name.startswith(f"{route} ")}
        latest, total = self._page(ask, route, "orderby=modified")
        reaches_back = any(earlier.get(name) == mark for name, mark in latest.items())
        if len(latest) == total:
            return latest
        if reaches_back and len(earlier | latest) == total:
            return earlier | latest
        marks: dict[str, Mark] = {}
        for page in range(1, min(-(-total // PER_PAGE), MOST_PAGES) + 1):
            # By id, since an edit meanwhile would shift the pages of any other order.
            marks |= self._page(ask, route, f"orderby=id&order=asc&page={page}")[0]
        if len(marks) != total:
            raise SignalLost
        return marks

    def _comments(self, ask: Ask) -> dict[str, Mark]:
        marks, _ = self._page(ask, _COMMENTS, "orderby=id")
        return {name: mark._replace(effect=Effect.PART) for name, mark in marks.items()}

    def _page(self, ask: Ask, route: str, order: str) -> tuple[dict[str, Mark], int]:
        query = f"_envelope=1&_fields=id,link,modified_gmt,date_gmt&per_page={PER_PAGE}&{order}"
        reply = decoded(ask(with_query(self._root + route, query)), _Envelope)
        if not all(each.link for each in reply.body):
            raise SignalLost
        marks = {
            f"{route} {each.id}": Mark(
                split_fragment(each.link)[0],
                max(each.modified_gmt or "", each.date_gmt or "").replace("T", " "),
            )
            for each in reply.body
        }
        return marks, reply.headers.total
