"""Which pages each included file ends up in, and each script runs in. Their relative links start there."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from mirror_gui.index.folder.code_resolver import Certainty, CodeFile, CodeResolver
from mirror_gui.links.code.references import Code, Use
from mirror_gui.links.media import is_script, media_type_for
from mirror_gui.links.paths import parent_of

Includers = dict[str, tuple[str, ...]]
_MOST_ROUNDS = 5


def includers_of(
    resolver: CodeResolver,
    codes: Mapping[str, Code],
    included: Mapping[str, Collection[str]],
    linking_to: Callable[[str], Iterable[str]],
    is_visited: Callable[[str], bool],
) -> Includers:
    """`included` is what each file's markup includes. A part that readers open is its own page too."""
    loaded = _loaded_scripts(resolver, codes, linking_to)
    opened = {
        target.path
        for path, code in codes.items()
        for each in code.references
        if each.use is Use.ADDRESS
        for target in resolver.targets(each, CodeFile(path, code))
        if target.certainty is Certainty.EXACT and not _is_script(target.path)
    }
    includers: Includers = {}
    for _ in range(_MOST_ROUNDS):  # where a relative include leads depends on who includes its file
        parts = defaultdict(set, {path: set(each) for path, each in included.items()})
        for path, code in codes.items():
            parts[path] |= _included_by(resolver, CodeFile(path, code, includers.get(path, ())))
        for path, scripts in loaded.items():
            parts[path] |= scripts
        earlier, includers = includers, _pages_of(parts, lambda path: path in opened or is_visited(path))
        if includers == earlier:
            break
    return includers


def _included_by(resolver: CodeResolver, file: CodeFile) -> set[str]:
    included = set()
    for reference in file.code.references:
        if reference.use is Use.INCLUDE:
            targets = resolver.targets(reference, file)
            # Of what a pattern fits, only a folder of its own, such as pages/, is sure to hold parts.
            top = min((parent_of(each.path) for each in targets), key=len, default="")
            is_apart = bool(top) and not f"{parent_of(file.path)}/".startswith(f"{top}/")
            included |= {
                each.path
                for each in targets
                if each.certainty is not Certainty.POSSIBLE or (is_apart and parent_of(each.path) == top)
            }
    return included - {file.path}


def _loaded_scripts(
    resolver: CodeResolver, codes: Mapping[str, Code], linking_to: Callable[[str], Iterable[str]]
) -> dict[str, set[str]]:
    """By file, the scripts that it loads. Only those are followed that need to know their page."""
    importers = defaultdict(set)
    waiting = []
    for path, code in codes.items():
        for each in code.references:
            if each.use is Use.MODULE:
                for target in resolver.targets(each, CodeFile(path, code)):
                    importers[target.path].add(path)
        is_relative = (
            not each.pieces[0].text.startswith(("/", "http"))
            for each in code.references
            if each.use is Use.ADDRESS
        )
        if _is_script(path) and any(is_relative):
            waiting.append(path)
    loaded = defaultdict(set)
    for script in waiting:
        for loader in importers[script].union(linking_to(script)):
            loaded[loader].add(script)
            if _is_script(loader) and loader not in waiting:
                waiting.append(loader)
    return loaded


def _pages_of(parts: Mapping[str, Collection[str]], is_visited: Callable[[str], bool]) -> Includers:
    included = {part for each in parts.values() for part in each}
    pages = defaultdict(list)
    for page in sorted(included.union(parts)):
        if not _is_script(page) and (page not in included or is_visited(page)):
            seen, waiting = {page}, [page]
            while waiting:
                further = set(parts.get(waiting.pop(), ())) - seen
                seen |= further
                waiting += further
            for part in seen & included:
                pages[part].append(page)
    return {part: tuple(each) for part, each in pages.items()}


def _is_script(path: str) -> bool:
    return is_script(media_type_for(path))
