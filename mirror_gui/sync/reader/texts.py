"""The files that hold the text of a few pages each. `build_text` may run in another process.

Snippets come from them. They are also what saves reading a page twice, so its text is kept nowhere else.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mirror_gui.store.content import ContentLost, ContentStore
from mirror_gui.sync.reader.files import data_of, data_script
from mirror_gui.sync.reader.parts import Entry, Stored
from mirror_gui.sync.reader.sections import sections_of


class TextTask(NamedTuple):
    content: Path
    entries: Sequence[Entry]
    earlier: Sequence[str]  # digests of text files that have some of these pages
    fixed: Mapping[str, str]  # path → digest; read if the original is lost, which must not stop a restore


def build_text(task: TextTask) -> Stored:
    content = ContentStore(task.content)
    known = {}
    for digest in task.earlier:
        with suppress(ContentLost):
            known.update(data_of(content.read(digest)))
    for entry in task.entries:
        if entry.text_key not in known:
            try:
                data = content.read(entry.source) if entry.source else b""
            except ContentLost:
                data = content.read(task.fixed[entry.path])
            known[entry.text_key] = sections_of(data, entry.charset)
    data = data_script({entry.text_key: known[entry.text_key] for entry in task.entries})
    return Stored(content.add(data), len(data))
