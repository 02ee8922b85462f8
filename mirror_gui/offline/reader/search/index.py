"""Keeps the search index in step with a site's files, making again only what a change touches."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from mirror_gui.disk import write_atomically
from mirror_gui.documents.reader import DocumentReader, has_text
from mirror_gui.edits.finding import is_for_readers
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.model.titles import title_of
from mirror_gui.offline.inputs import Inputs
from mirror_gui.offline.reader.files import CACHE, SCRIPT, data_script
from mirror_gui.offline.reader.search.parts import (
    Entry,
    PartTask,
    Stored,
    TextTask,
    build_part,
    build_text,
    divide,
    id_of,
    text_path,
    texts_in,
)
from mirror_gui.offline.reader.search.sections import Section
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.workers import Workers

Task = TypeVar("Task")
Answer = TypeVar("Answer")

INDEX_VERSION = 2  # raise it whenever the same pages would give other text, terms or files
_BATCH_BYTES = 800_000  # of markup, for one text file
_DOCUMENT_BYTES = 100_000  # what one counts as: its size says little of its text


@dataclass(frozen=True, slots=True)
class Index:
    parts: list[str]
    files: Snapshot


def build_index(inputs: Inputs, files: Snapshot) -> Index:
    links = ShadowIndex(inputs.store.database)
    entries = sorted(_entry(inputs, record) for record in files.values() if is_for_readers(record, links))
    parts = {
        name: divide(share, lambda _: _BATCH_BYTES, name)
        for name, share in divide(entries, _part_bytes).items()
    }
    builder = _Builder(inputs, files)
    try:
        with Workers() as workers, DocumentReader(inputs.monitor) as reader:
            batches = {name: each for part in parts.values() for name, each in part.items()}
            texts = builder.texts(batches, workers, reader)
            made = builder.shards(parts, texts, workers)
        builder.forget_unused()
    finally:
        builder.save()  # a cancelled run has not worked for nothing
    made |= {text_path(name): stored for name, stored in texts.items()}
    return Index(list(parts), {path: FileRecord(path, *made[path], media_type=SCRIPT) for path in made})


def _part_bytes(depth: int) -> float:
    """The size limit of a part. It grows with the site, since a query loads a shard of each part."""
    return min(100_000 * 2.5**depth, 12_000_000)


def _entry(inputs: Inputs, record: FileRecord) -> Entry:
    """Makes a file's entry from its original or snapshot, which stay the same when links are fixed again."""
    is_read = record.is_page and record.size <= LARGEST_SCANNED_BYTES
    source = (record.shown or record.original) if is_read else ""
    # A copy that was taken over has no originals, and those of an address with a token may repeat it.
    if (
        record.is_page
        and (not record.original or inputs.site.address_tokens)
        and inputs.ensure_stored(record)
    ):
        source = record.digest
    if not record.is_page and has_text(record.path) and inputs.ensure_stored(record):
        return Entry(id_of(record.path), record.path, title_of(record), record.digest, "", _DOCUMENT_BYTES)
    return Entry(
        id_of(record.path),
        record.path,
        title_of(record),
        source,
        "utf-8" if source == record.shown else record.charset,
        record.size if source else 0,
    )


class _Builder:
    """Makes the index's files, and remembers each under a recipe that names all it was made from."""

    def __init__(self, inputs: Inputs, files: Snapshot) -> None:
        self._inputs, self._files, self._content = inputs, files, inputs.store.content
        self._used: set[str] = set()
        try:
            cache = json.loads((inputs.store.folder / CACHE).read_bytes())[str(INDEX_VERSION)]
            self._texts = {recipe: Stored(*stored) for recipe, stored in cache["texts"].items()}
            self._shards = {
                recipe: {path: Stored(*stored) for path, stored in files.items()}
                for recipe, files in cache["shards"].items()
            }
        except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
            self._texts, self._shards = {}, {}

    def texts(
        self, batches: Mapping[str, Sequence[Entry]], workers: Workers, reader: DocumentReader
    ) -> dict[str, Stored]:
        recipes = {name: " ".join(each.text_key for each in batch) for name, batch in batches.items()}
        holders = {key: stored.digest for recipe, stored in self._texts.items() for key in recipe.split()}
        tasks = {}
        for name, batch in batches.items():
            if recipes[name] not in self._texts or not self._is_whole(self._texts[recipes[name]]):
                earlier = sorted({holders[each.text_key] for each in batch if each.text_key in holders})
                unread = sum(each.size for each in batch if each.text_key not in holders)
                fixed = {each.path: self._files[each.path].digest for each in batch}
                earlier += self._read_documents(batch, earlier, reader)
                tasks[recipes[name]] = TextTask(self._content.folder, batch, earlier, fixed), unread
        for recipe, stored in self._run("Reading pages for the search", build_text, tasks, workers):
            self._texts[recipe] = stored
        self._used.update(recipes.values())
        return {name: self._texts[recipe] for name, recipe in recipes.items()}

    def _read_documents(
        self, batch: Sequence[Entry], earlier: Sequence[str], reader: DocumentReader
    ) -> list[str]:
        """Stores the text of those that `earlier` lacks, as one more text file. Returns its digest."""
        documents = [each for each in batch if each.source and not self._files[each.path].is_page]
        known = texts_in(self._content, earlier) if documents else {}
        texts = {}
        for each in documents:
            if each.text_key not in known:
                self._inputs.monitor.report("Reading documents for the search")
                parts = reader.read(self._content.file(each.source), each.path).parts
                texts[each.text_key] = [
                    Section(part.anchor, part.place, part.text.replace("\n", " ")) for part in parts
                ]
        return [self._content.add(data_script(texts))] if texts else []

    def shards(
        self,
        parts: Mapping[str, Mapping[str, Sequence[Entry]]],
        texts: Mapping[str, Stored],
        workers: Workers,
    ) -> dict[str, Stored]:
        recipes, tasks = [], {}
        for name, batches in parts.items():
            own = {batch: texts[batch] for batch in batches}
            recipe = hashlib.sha256(json.dumps([name, batches, own]).encode()).hexdigest()
            recipes.append(recipe)
            if recipe not in self._shards or not all(map(self._is_whole, self._shards[recipe].values())):
                size = sum(each.size for each in own.values())
                tasks[recipe] = PartTask(self._content.folder, name, batches, own), size
        for recipe, files in self._run("Making the search index", build_part, tasks, workers):
            self._shards[recipe] = files
        self._used.update(recipes)
        return {path: stored for recipe in recipes for path, stored in self._shards[recipe].items()}

    def forget_unused(self) -> None:
        self._texts = {recipe: made for recipe, made in self._texts.items() if recipe in self._used}
        self._shards = {recipe: made for recipe, made in self._shards.items() if recipe in self._used}

    def save(self) -> None:
        cache = {INDEX_VERSION: {"texts": self._texts, "shards": self._shards}}
        write_atomically(self._inputs.store.folder / CACHE, json.dumps(cache).encode())

    def _is_whole(self, stored: Stored) -> bool:
        self._inputs.monitor.check()
        return self._content.is_whole(stored.digest)

    def _run(
        self,
        step: str,
        work: Callable[[Task], Answer],
        tasks: Mapping[str, tuple[Task, int]],
        workers: Workers,
    ) -> Iterator[tuple[str, Answer]]:
        """Runs tasks in the workers. They and their answers are small: the text goes through the store."""
        monitor, futures = self._inputs.monitor, {}
        for recipe, (task, size) in tasks.items():
            monitor.report(step, 0, len(tasks))
            futures[recipe] = workers.submit(work, task, size)
        for done, (recipe, future) in enumerate(futures.items(), 1):
            yield recipe, monitor.wait_for(future)
            monitor.report(step, done, len(tasks))
