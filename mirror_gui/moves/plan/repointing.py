"""The relink steps of a plan: which targets are exchanged for which."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote

from mirror_gui.index.url_mapper import UrlMapper, head_of
from mirror_gui.links.addresses import address_key, is_web, resolve
from mirror_gui.links.paths import inside, is_within
from mirror_gui.model.plan import Obstacle, Relink
from mirror_gui.moves.plan.rearrangement import Rearrangement, Refused, site_path


class _Exchange(NamedTuple):
    """Each side is a path in the site without a final slash, or an outside address."""

    old: str
    new: str
    keeps_rest: bool  # what lies below `old` is to be found below `new`
    step: Relink
    old_tail: str  # the query and fragment that a link must have
    new_tail: str  # those that it is given


def is_outside(target: str) -> bool:
    return "://" in target


class Repointing:
    def __init__(self, steps: Iterable[Relink], mapper: UrlMapper, change: Rearrangement, root: Path) -> None:
        """Raises Refused for a step whose new target is not there."""
        self._tree = change.before
        self._exchanges = [self._exchange(step, mapper, change, root) for step in steps]

    def __bool__(self) -> bool:
        return bool(self._exchanges)

    @property
    def old_targets(self) -> list[str]:
        return [each.old + each.old_tail for each in self._exchanges]

    def new_target(self, target: str, tail: str | None = None) -> str | None:
        """What a link to this path or outside address must lead to; None if no step is about it.

        `tail` is the link's query and fragment. Without it, the answer is for any link that a step is about.
        """
        new, new_tail = self._followed(target, tail)
        return None if new.removesuffix("/") == target.removesuffix("/") and new_tail == tail else new

    def new_tail(self, target: str, tail: str) -> str:
        return self._followed(target, tail)[1] or ""

    def _followed(self, target: str, tail: str | None) -> tuple[str, str | None]:
        for exchange in self._exchanges:
            if (tail is None or _has(tail, exchange.old_tail)) and (new := self._exchanged(target, exchange)):
                target = new
                if tail is not None or exchange.old_tail != exchange.new_tail:
                    tail = _new_tail(tail or "", exchange)
        return target, tail

    def step_for(self, target: str) -> Relink | None:
        return next((each.step for each in self._exchanges if self._exchanged(target, each)), None)

    def _exchanged(self, target: str, exchange: _Exchange) -> str | None:
        old, new, keeps_rest = exchange[:3]
        if is_outside(target) != is_outside(old):
            return None
        if is_outside(old):
            key = address_key(head_of(target))
            if key != old and not (keeps_rest and f"{key}/".startswith(old)):
                return None
            rest = key[len(old) :] if keeps_rest else ""
            if is_outside(new):  # its escapes stay as they are, since only that site knows what they mean
                return new + rest
            rest = unquote(rest)
        else:
            found = self._tree.find(target)
            names = [target.removesuffix("/"), *([found.path] if found else [])]
            names += [old] * bool(found and found.file == old and (found.wrong_case or old != new))
            if not any(is_within(name, old) for name in names):
                return None
            rest = (
                (found.path if found and found.wrong_case else target)[len(old) + 1 :] if keeps_rest else ""
            )
        if is_outside(new):
            return new.rstrip("/") + "/" + quote(rest) if rest else new
        return inside(new, rest) or "./" if rest or new in self._tree.folders else new

    def _exchange(self, step: Relink, mapper: UrlMapper, change: Rearrangement, root: Path) -> _Exchange:
        (old, old_tail), (new, new_tail) = (self._split(typed) for typed in (step.old, step.new))
        old, new = (_target(typed, mapper, root) for typed in (old, new))
        if not old:
            advice = "Name a file or a folder inside it."
            raise Refused(Obstacle.BAD_STEP, "The site's top folder itself cannot be used here.", advice)
        if not is_outside(new):
            found = self._tree.find(new) or change.after.find(new)
            if found is None:
                advice = (
                    "Check the spelling. For another site, give the whole address, beginning with https://."
                )
                raise Refused(Obstacle.NOT_FOUND, f"The site has no file or folder named {new}.", advice, new)
            new = found.path if found.wrong_case else new
        if (
            old == new and old_tail == new_tail and is_outside(new)
        ):  # for a path, that mends the links in other letter case
            raise Refused(Obstacle.BAD_STEP, f"The links lead to {new} already.", "Give another new target.")
        leads_to_folder = new.endswith("/") if is_outside(new) else new in self._tree.folders
        if is_outside(old):
            old = address_key(old)
            leads_to_folder &= old.endswith("/")
        return _Exchange(old, new, leads_to_folder and not (old_tail or new_tail), step, old_tail, new_tail)

    def _split(self, typed: str) -> tuple[str, str]:
        """Takes off a query and a fragment, unless they are part of a file's name."""
        typed = typed.strip()
        head = typed if typed.lstrip("/") in self._tree else head_of(typed)
        return head, quote(typed[len(head) :], safe="%/?#&=+,;:@!$*()[]~")


def _has(tail: str, wanted: str) -> bool:
    """Whether a link's query and fragment are those that a step names, if it names any."""
    (query, _, fragment), (wanted_query, _, wanted_fragment) = tail.partition("#"), wanted.partition("#")
    return (not wanted_query or _parameters(query) == _parameters(wanted_query)) and (
        not wanted_fragment or unquote(fragment) == unquote(wanted_fragment)
    )


def _parameters(query: str) -> list[tuple[str, str]]:
    return sorted(parse_qsl(query[1:].replace("&amp;", "&"), keep_blank_values=True))


def _new_tail(tail: str, exchange: _Exchange) -> str:
    """A link keeps its query and its fragment, except for one that the step names on either side."""
    own, old, new = map(_query_and_fragment, (tail, exchange.old_tail, exchange.new_tail))
    return "".join(given or ("" if named else kept) for kept, named, given in zip(own, old, new, strict=True))


def _query_and_fragment(tail: str) -> tuple[str, str]:
    query, mark, fragment = tail.partition("#")
    return query, mark + fragment


def web_address(text: str) -> str:
    address = resolve(text, text)
    if not address or not is_web(address):
        advice = "Give the whole address, beginning with https:// or http://."
        raise Refused(Obstacle.BAD_STEP, f"{text!r} is not a web address.", advice)
    return address


def _target(typed: str, mapper: UrlMapper, root: Path) -> str:
    """A path or an address as a person gave it. The site's own addresses become paths."""
    typed = typed.strip()
    if not typed:
        raise Refused(
            Obstacle.BAD_STEP, "A path or an address is missing.", "Give both the old and the new one."
        )
    is_address = ":" in typed[2:].partition("/")[0]
    if not is_address and (not typed.startswith("/") or Path(typed).is_relative_to(root)):
        return site_path(typed, root)
    mapped = mapper.map("", web_address(typed) if is_address else typed)
    if mapped and mapped.path is not None:
        return mapped.path.removesuffix("/")
    return web_address(typed) if is_address else site_path(typed.lstrip("/"), root)
