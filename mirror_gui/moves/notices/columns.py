"""Works out which column of a list of outside links holds what, from its headings and its cells."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import permutations
from typing import NamedTuple

from mirror_gui.errors import UsageError
from mirror_gui.index.addresses import PublicSite
from mirror_gui.moves.notices.register import looks_like_web_address
from mirror_gui.words import shortened

HEADER = ("Their page", "Our page", "E-mail", "Tell when changed")

YES = {"yes", "y", "true", "1", "x", "✓", "✔", "on"}
YES |= {"ja", "j", "wahr", "oui", "vrai", "si", "sí", "sì", "sim", "verdadero", "vero", "waar"}
NO = {"no", "n", "false", "0", "off", "nein", "falsch", "non", "faux", "nee", "nej", "não", "falso", "onwaar"}

_THEIRS = re.compile(
    r"their|\bfrom\b|source|refer|href|outside|external|linking|partner|\b(ihre|leur|hun|su|loro)\b|quell|extern"
)
_OURS = re.compile(
    r"\bour|\bmy\b|\bto\b|target|destination|linked|local|path|unser|notre|onze|nuestra|nostra|ziel|cible|destino"
)
_EMAIL = re.compile(r"mail|[ck]onta[ck]t|webmaster|courriel|correo")
_WANTS = re.compile(
    r"wants|notif(y|ic|ier)|\b(tell|hear|watch|alert|inform(ieren|er|eren)?\b)|subscri|(when|on|of) ?change"
    r"|^changes$|benachrichtig|bei änderung|prévenir|avertir|avisar|avvisa|melden"
)
_CHANGE = re.compile(r"change|update|änderung|modifi|cambio|wijzig")
_MOVE = re.compile(r"\bmove|umzug|verschieb|déplac")
_NOT = re.compile(r"\b(not|no|never|don['’]?t|nicht|keine?|pas|niet|geen|non)\b")
_OPT_OUT = re.compile(r"\bopt(ed)? ?out|unsubscri|abgemeldet|désabonn|désinscri")
_A_PAGE = re.compile(r"\b(page|url|link|seite|p[aá]gina)")
_A_WHOLE_SITE = re.compile(r"site\b|home|domain|webseite|startseite|logo")
_WIDEST = 100


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Columns(NamedTuple):
    theirs: int
    ours: int
    email: int | None
    wants: int | None  # yes: tell them of changes too
    no_changes: int | None  # yes: do not tell them of changes
    no_mail: int | None  # yes: do not write to them at all


def headings_in(row: Row) -> int:
    kinds = (_THEIRS, _OURS, _EMAIL, _WANTS)
    return sum(any(kind.search(_words(cell)) for kind in kinds) for cell in row.cells)


def column_name(header: Row | None, column: int) -> str:
    heading = shortened(" ".join(header.cell(column).split()), 40) if header else ""
    return f"{column + 1} (“{heading}”)" if heading else str(column + 1)


def _words(cell: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_\s-]+", " ", unicodedata.normalize("NFKC", cell)).lower()


class ColumnFinder:
    """Raises UsageError, which names the columns, where two would do equally well."""

    def __init__(self, header: Row | None, sample: Sequence[Row], name: str, public: PublicSite) -> None:
        self._header, self._sample, self._name, self._public = header, sample, name, public
        self._all = range(min(max(len(row.cells) for row in sample), _WIDEST))

    def find(self) -> Columns | None:
        pages = self._pages()
        if pages is None:
            return None
        rest = [column for column in self._all if column not in pages]
        refusing = [column for column in rest if self._is_refusal(column)]
        rest = [column for column in rest if column not in refusing]
        email = self._email(rest)
        no_changes = [column for column in refusing if self._headed(_CHANGE, column)]
        no_mail = [column for column in refusing if column not in no_changes]
        return Columns(
            *pages,
            email,
            self._wants([column for column in rest if column != email]),
            self._only(no_changes, "say not to tell of changes", "Remove one of them."),
            self._only(no_mail, "say not to write", "Remove one of them."),
        )

    def _pages(self) -> tuple[int, int] | None:
        theirs, ours = [*map(self._as_their_page, self._all)], [*map(self._as_our_page, self._all)]
        pair = max(permutations(self._all, 2), key=lambda each: theirs[each[0]] + ours[each[1]], default=None)
        if pair is None or not theirs[pair[0]]:
            return None
        if not ours[pair[1]] and self._share(pair[1], _is_email):
            advice = f"Add a column headed “{HEADER[1]}”, with the page that each link leads to."
            raise UsageError(f"No column of {self._name} names a page of this site.", advice)
        roles: tuple[tuple[list[float], Callable[[str], object]], ...] = (
            (theirs, str),
            (ours, self._public.find),
        )
        for chosen, heading, (scores, meaning) in zip(pair, HEADER, roles, strict=False):
            rivals = [
                column
                for column in self._all
                if column not in pair
                and scores[column] >= max(scores[chosen] - 0.05, 0.01)
                and any(meaning(row.cell(column)) != meaning(row.cell(chosen)) for row in self._sample)
            ]
            advice = f"Head the right one “{heading}”, or remove the other."
            self._only(sorted([chosen, *rivals]), f"could be {heading.lower()}", advice)
        return pair[0], pair[1]

    def _as_their_page(self, column: int) -> float:
        share = self._share(
            column, lambda cell: looks_like_web_address(cell) and not self._public.is_ours(cell)
        )
        is_home = self._headed(_A_WHOLE_SITE, column) and not self._headed(_A_PAGE, column)
        deep = self._share(column, lambda cell: "/" in cell.split("://")[-1].rstrip("/"))
        return self._score(column, share, _THEIRS, HEADER[0], (deep - 2 * is_home) / 4 + 0.5)

    def _as_our_page(self, column: int) -> float:
        public = self._public
        share = self._share(column, lambda cell: public.find(cell) or public.is_ours(cell) or cell[0] == "/")
        # A word such as "News" may name a folder by chance.
        spelt_as_path = self._share(column, lambda cell: "/" in cell or "." in cell)
        return self._score(column, share, _OURS, HEADER[1], spelt_as_path / 4)

    def _score(self, column: int, share: float, words: re.Pattern[str], usual: str, more: float) -> float:
        by_heading = self._headed(words, column) + 2 * (self._heading(column) == _words(usual))
        if not share:
            return by_heading / 1000
        return share * (1 + more + self._headed(_A_PAGE, column) / 4) + by_heading

    def _email(self, columns: list[int]) -> int | None:
        found = [column for column in columns if self._share(column, _is_email)]
        for words, wanted in ((_EMAIL, True), (_OURS, False), (_THEIRS, True)):
            found = [column for column in found if self._headed(words, column) is wanted] or found
        if not found:
            headed = (
                each for each in columns if self._headed(_EMAIL, each) and not self._headed(_WANTS, each)
            )
            return next(headed, None)
        advice = "Head the one to write to “Their e-mail”, or remove the other."
        return self._only(found, "hold e-mail addresses", advice)

    def _wants(self, columns: list[int]) -> int | None:
        # Under a heading that means something else, "yes" is no request to be written to.
        if self._header is None:
            found = [column for column in columns if self._is_yes_or_no(column)]
        else:
            found = [column for column in columns if self._headed(_WANTS, column)]
            about_changes = [column for column in found if self._headed(_CHANGE, column)]
            found = about_changes or [column for column in found if not self._headed(_MOVE, column)]
        advice = f"Head the right one “{HEADER[3]}”, or remove the other."
        return self._only(found, "could say whom to tell of changes", advice)

    def _is_refusal(self, column: int) -> bool:
        heading = self._heading(column)
        rest = heading[negation.end() :] if (negation := _NOT.search(heading)) else ""
        says_no = _OPT_OUT.search(heading) or any(each.search(rest) for each in (_WANTS, _EMAIL, _CHANGE))
        return bool(says_no) and not self._share(column, _is_email)

    def _is_yes_or_no(self, column: int) -> bool:
        words = {row.cell(column).lower() for row in self._sample} - {""}
        return bool(words - {"1"}) and words <= YES | NO

    def _only(self, columns: list[int], doubt: str, advice: str) -> int | None:
        if len(columns) > 1:
            names = " and ".join(column_name(self._header, column) for column in columns)
            raise UsageError(f"Columns {names} of {self._name} {doubt}.", advice)
        return next(iter(columns), None)

    def _heading(self, column: int) -> str:
        return _words(self._header.cell(column)) if self._header else ""

    def _headed(self, words: re.Pattern[str], column: int) -> bool:
        return words.search(self._heading(column)) is not None

    def _share(self, column: int, fits: Callable[[str], object]) -> float:
        return sum(bool(cell and fits(cell)) for row in self._sample for cell in [row.cell(column)]) / len(
            self._sample
        )


def _is_email(cell: str) -> bool:
    return "@" in cell and "://" not in cell
