"""Makes one edit of each difference that pages share, and of neighbours that are on the same pages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mirror_gui.links.diff.differences import Difference
from mirror_gui.model.edits import Edit, EditKind, Spot

_Words = tuple[str, str]  # removed, added


def wording_edits(files: Sequence[tuple[Spot, Sequence[Difference]]]) -> list[Edit]:
    """`files`: each changed file as a spot with no position, and its differences."""
    holders: defaultdict[_Words, list[int]] = defaultdict(list)
    for number, (_, found) in enumerate(files):
        for words in {each.words for each in found}:
            holders[words].append(number)
    companies: dict[tuple[int, ...], int] = {}
    company = {words: companies.setdefault(tuple(each), len(companies)) for words, each in holders.items()}
    spots: defaultdict[_Words, dict[str, Spot]] = defaultdict(dict)
    for file, found in files:
        for each in _joined(found, company):
            space = each.added[len(each.added.rstrip()) :]
            spot = Spot(file.path, file.title, file.change, each.place, each.before, space + each.after)
            spots[each.words].setdefault(file.path, spot)
    return [Edit(EditKind.WORDING, *words, list(each.values())) for words, each in spots.items()]


def _joined(found: Sequence[Difference], company: dict[_Words, int]) -> Iterator[Difference]:
    """Joins neighbours, unless other pages have one without the other, as with a menu above an edit."""
    run: list[Difference] = []
    for each in found:
        if run and (each.joint is None or company[each.words] != company[run[-1].words]):
            yield _as_one(run)
            run = []
        run.append(each)
    if run:
        yield _as_one(run)


def _as_one(run: list[Difference]) -> Difference:
    first, *others = run
    if not others:
        return first
    if others[0].joint == "\n":
        removed = "\n".join(each.removed for each in run if each.removed)
        added = "\n".join(each.added for each in run if each.added)
    else:
        removed = first.removed + "".join(f"{each.joint}{each.removed}" for each in others)
        added = first.added + "".join(f"{each.joint}{each.added}" for each in others)
    return first._replace(removed=removed, added=added, after=run[-1].after)
