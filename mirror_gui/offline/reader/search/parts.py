"""One part of the search index: a share of the pages, with their terms and their texts."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mirror_gui.offline.reader.files import FOLDER, data_of, data_script
from mirror_gui.offline.reader.search.sections import Section, sections_of
from mirror_gui.offline.reader.search.words import shard_of, terms_in
from mirror_gui.store.content import ContentLost, ContentStore

_SHARD_CHARACTERS = 60_000
_COUNT_LEVELS = 13  # A to M say how often a page has a term; N to Z the same, for one in a heading
_ID_BITS = 48


class Entry(NamedTuple):
    """A page or a document that can be found."""

    id: str  # from its path, so that it outlasts any change to the others
    path: str
    title: str
    source: str  # digest of the stored file that has its text; empty if only its name is searched
    charset: str
    size: int

    @property
    def text_key(self) -> str:
        return hashlib.sha256(f"{self.source} {self.charset}".encode()).hexdigest()[:16]


class Stored(NamedTuple):
    digest: str
    size: int


class PartTask(NamedTuple):
    content: Path
    name: str
    batches: Mapping[str, Sequence[Entry]]  # by the name of the file that has their text
    texts: Mapping[str, Stored]


def id_of(path: str) -> str:
    return hashlib.sha256(path.encode()).hexdigest()[: _ID_BITS // 4]


def divide(
    entries: Sequence[Entry], most_bytes: Callable[[int], float], name: str = ""
) -> dict[str, Sequence[Entry]]:
    """Halves by the bits of the ids until each share is small enough. A share is named by those bits."""
    depth = len(name)
    if len(entries) < 2 or depth == _ID_BITS or sum(each.size for each in entries) <= most_bytes(depth):
        return {name: entries} if entries else {}
    halves: dict[str, list[Entry]] = {"0": [], "1": []}
    for entry in entries:
        halves[f"{int(entry.id, 16):0{_ID_BITS}b}"[depth]].append(entry)
    return divide(halves["0"], most_bytes, name + "0") | divide(halves["1"], most_bytes, name + "1")


def text_path(batch: str) -> str:
    return f"{FOLDER}text/t{batch}.js"


def build_part(task: PartTask) -> dict[str, Stored]:
    """Makes a part's list of pages, then its shards, by path in the copy."""
    content = ContentStore(task.content)
    pages: dict[str, tuple[str, str, int, str, str]] = {}
    postings: defaultdict[str, list[str]] = defaultdict(list)
    for batch, entries in task.batches.items():
        texts = data_of(content.read(task.texts[batch].digest))
        for entry in entries:
            sections = [Section(*each) for each in texts[entry.text_key]]
            headed = terms_in("\n".join([entry.title, *(each.heading for each in sections)]))
            counts = terms_in("\n".join(each.text for each in sections))
            counts.update(headed)
            number = f"{len(pages):x}"
            for term, count in counts.items():
                level = min(_COUNT_LEVELS - 1, round(1.5 * math.log2(count)))
                postings[term].append(number + chr(ord("A") + level + _COUNT_LEVELS * (term in headed)))
            pages[entry.id] = (entry.path, entry.title, counts.total(), batch, entry.text_key)
    lines = {term: f"\n{term} {''.join(postings.pop(term))}" for term in sorted(postings)}
    # A power of two, so that it seldom changes; and then odd, to spread the terms evenly.
    count = 2 ** (sum(map(len, lines.values())) // _SHARD_CHARACTERS).bit_length() | 1
    shards: list[list[str]] = [[] for _ in range(count)]
    for term, line in lines.items():
        shards[shard_of(term, count)].append(line)

    def stored(value: object) -> Stored:
        data = data_script(value)
        return Stored(content.add(data), len(data))

    stem = f"{FOLDER}index/p{task.name}"
    files = {f"{stem}.js": stored({"shards": count, "pages": pages})}
    for index, shard in enumerate(shards):
        # Each names its own pages, so it is right even while Dropbox has delivered only some of the files.
        files[f"{stem}-{index}.js"] = stored({"pages": list(pages), "terms": "".join(shard) + "\n"})
    return files


class TextTask(NamedTuple):
    content: Path
    entries: Sequence[Entry]
    earlier: Sequence[str]  # digests of text files that have some of these pages
    fixed: Mapping[str, str]  # path → digest; read if the original is lost, which must not stop a restore


def texts_in(content: ContentStore, digests: Sequence[str]) -> dict[str, object]:
    """What these text files hold, by text key."""
    known: dict[str, object] = {}
    for digest in digests:
        with suppress(ContentLost):
            known.update(data_of(content.read(digest)))
    return known


def build_text(task: TextTask) -> Stored:
    content = ContentStore(task.content)
    known = texts_in(content, task.earlier)
    for entry in task.entries:
        if entry.text_key not in known:
            try:
                data = content.read(entry.source) if entry.source else b""
            except ContentLost:
                data = content.read(task.fixed[entry.path])
            known[entry.text_key] = sections_of(data, entry.charset)
    data = data_script({entry.text_key: known[entry.text_key] for entry in task.entries})
    return Stored(content.add(data), len(data))
