"""What trying a copy's pages in a browser, with no network, has shown."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mirror_gui.model.recording import Result

FAILING = (Result.FALLS_BACK, Result.CONTROL_FAILS)
RESULT_BY_CAUSE = {f"scripts-{result}": result for result in (*FAILING, Result.UNCHECKED)}  # of a problem


class PageFault(NamedTuple):
    """A page that fails in the copy, or that was due to be tried and was not."""

    result: Result
    path: str
    title: str
    address: str
    fault: str
    live_picture: Path | None = None  # PNG files in the content store
    copy_picture: Path | None = None


@dataclass(frozen=True, slots=True)
class OfflineCheck:
    tried: int = 0  # pages, the failing ones included
    failing: tuple[PageFault, ...] = ()
    untried: tuple[PageFault, ...] = ()
    obstacle: str = ""  # why pages that should have been tried were not, as a sentence
    not_checked: tuple[str, ...] = ()
