"""What the user is shown of a Dropbox: its folders on this computer, and a link to a copy."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class SharedLink(NamedTuple):
    address: str
    audience: str  # who can open it, as a sentence


@dataclass(frozen=True, slots=True)
class ClientFolder:
    folder: Path  # in a team, the member's own
    is_business: bool
    team_space: Path | None = None  # holds `folder` and the team folders

    @property
    def top(self) -> Path:
        return self.team_space or self.folder
