"""What a run has to say for itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mirror_gui.errors import Outcome
from mirror_gui.store.records import Change
from mirror_gui.sync.problems import Problem, Side
from mirror_gui.sync.publish import Published


@dataclass(slots=True)
class Report:
    thorough: bool = False
    changes: Sequence[Change] = ()
    templates: Sequence[str] = ()  # names of those that changed
    requests: int = 0  # for files; the listing and robots.txt are not counted
    downloaded: int = 0
    files: int = 0
    pages: int = 0
    held: str = ""  # why
    complete: bool = True  # false if the castlist or sitemap could be read only in part
    published: Published = field(default_factory=Published)
    problems: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome:
        if self.held:
            return Outcome.HELD
        behind = not self.complete or any(problem.side is Side.COPY for problem in self.problems)
        return Outcome.PARTIAL if behind else Outcome.DONE
