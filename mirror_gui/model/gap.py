"""Why a copy does not show its site, although every file of it is whole."""

from dataclasses import dataclass
from enum import StrEnum

from mirror_gui.errors import Remedy


class GapKind(StrEnum):
    SIGN_IN_FORM = "sign-in-form"
    BLOCKED = "blocked"
    FORWARDS = "forwards"
    BLANK = "blank"
    PAGES_LEFT_OUT = "pages-left-out"
    UNSTYLED = "unstyled"


@dataclass(frozen=True, slots=True)
class Gap:
    kind: GapKind
    headline: str
    advice: str
    remedy: Remedy | None = None
    addresses: tuple[str, ...] = ()  # those that it concerns

    def __str__(self) -> str:
        return f"{self.headline} {self.advice}"
