"""Finds the pages that code reads as text. They may be templates, whose links start from the reader."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from mirror_gui.index.folder.code_resolver import CodeFile, CodeResolver
from mirror_gui.index.folder.includers import Includers, is_markup
from mirror_gui.links.code.references import Code, Effect


def readers_of(
    resolver: CodeResolver, codes: Mapping[str, Code], includers: Includers, is_visited: Callable[[str], bool]
) -> Includers:
    """By file, the pages that read it. Known parts, and pages that people visit, are no templates."""
    readers: dict[str, set[str]] = defaultdict(set)
    for path, code in codes.items():
        file = CodeFile(path, code, includers.get(path, ()))
        for reference in code.references:
            for target in resolver.targets(reference, file) if reference.effect is Effect.READ else ():
                if is_markup(target.path) and target.path not in includers and target.path != path:
                    readers[target.path].update(file.pages)
    return {path: tuple(sorted(pages)) for path, pages in readers.items() if not is_visited(path)}
