"""What files are called in lists for readers."""

import re
from collections import Counter
from collections.abc import Iterable

from mirror_gui.model.files import FileRecord

_ENDING = re.compile(r"(?s).+( [-–—|·•»] .+| \(.+\)| \[.+\])")


def title_of(record: FileRecord, ending: str = "") -> str:
    """A page's title without `ending`, or a file's name."""
    return record.title.removesuffix(ending) or record.path.rpartition("/")[2]


def usual_ending(records: Iterable[FileRecord]) -> str:
    """The ending that most pages' titles have, such as " | Acme Ltd"; empty if there is none."""
    titles = [record.title for record in records if record.is_page]
    endings = Counter(found[1] for title in titles if (found := _ENDING.fullmatch(title)))
    return next((ending for ending, count in endings.items() if count > max(1, len(titles) / 2)), "")
