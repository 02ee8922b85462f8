"""Keeps production's forwarding pages working when a publish moves their targets once more."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.names import relative_link
from mirror_gui.links.splice import line_of
from mirror_gui.model.plan import Edit, EditedFile

_LINK = re.compile(rb'(?<=href=")[^"]+|(?<=; url=)[^"]+')


def repointed(root: Path, pages: Iterable[str], moves: Mapping[str, str]) -> Iterator[EditedFile]:
    mapper = UrlMapper()
    for path in sorted(pages):
        data, edits = (root / path).read_bytes(), []
        for found in _LINK.finditer(data):
            old = found[0].decode(errors="replace")
            if (mapped := mapper.map(path, old)) and (target := moves.get(mapped.path or "")):
                new, line = relative_link(path, target), line_of(data, found.start())
                edits.append(Edit(*found.span(), new.encode(), line, old, new, "", ""))
        if edits:
            yield EditedFile(path, path, tuple(edits))
