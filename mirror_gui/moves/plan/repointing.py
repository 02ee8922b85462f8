"""The relink steps of a plan: which targets are exchanged for which."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.addresses import address_key, is_web, resolve, split_fragment
from mirror_gui.links.paths import inside, is_within
from mirror_gui.model.plan import Obstacle, Relink
from mirror_gui.moves.plan.rearrangement import Rearrangement, Refused, site_path


class _Exchange(NamedTuple):
    """Each side is a path in the site without a final slash, or an outside address."""

    old: str
    new: str
    keeps_rest: bool  # what lies below `old` is to be found below `new`
    step: Relink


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
        return [each.old for each in self._exchanges]

    def new_target(self, target: str) -> str | None:
        """What a link to this path or outside address must lead to; None if no step is about it."""
        new = target
        for exchange in self._exchanges:
            new = self._exchanged(new, exchange) or new
        return None if new.removesuffix("/") == target.removesuffix("/") else new

    def step_for(self, target: str) -> Relink | None:
        return next((each.step for each in self._exchanges if self._exchanged(target, each)), None)

    def _exchanged(self, target: str, exchange: _Exchange) -> str | None:
        old, new, keeps_rest, _ = exchange
        if is_outside(target) != is_outside(old):
            return None
        if is_outside(old):
            key = address_key(target)
            if key != old and key.partition("?")[0] != old and not (keeps_rest and key.startswith(old)):
                return None
            rest = unquote(key.partition("?")[0][len(old) :]) if keeps_rest else ""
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
        old, new = (_target(typed, mapper, root) for typed in (step.old, step.new))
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
        if old == new and is_outside(new):  # for a path, that mends the links in other letter case
            raise Refused(Obstacle.BAD_STEP, f"The links lead to {new} already.", "Give another new target.")
        leads_to_folder = new.endswith("/") if is_outside(new) else new in self._tree.folders
        if is_outside(old):
            old = address_key(split_fragment(old)[0])
            return _Exchange(old, new, leads_to_folder and old.endswith("/"), step)
        return _Exchange(old, new, leads_to_folder, step)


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
