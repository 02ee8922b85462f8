"""Which pages each included file ends up in, and each script runs in. Their relative links start there."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from mirror_gui.index.folder.code_resolver import Certainty, CodeFile, CodeResolver
from mirror_gui.index.folder.extractor import media_type_of
from mirror_gui.links.code.references import Code, Effect, Part, Reference, Use
from mirror_gui.links.media import HTML, extension_of, is_script, media_type_for
from mirror_gui.links.paths import parent_of
from mirror_gui.links.scan.records import holds_code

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
    workers = {
        target.path
        for path, code in codes.items()
        for each in code.references
        if each.effect is Effect.WORKER
        for target in resolver.targets(each, CodeFile(path, code))
    }
    loaded = _loaded_scripts(resolver, codes, linking_to, workers)
    opened = {
        target.path
        for path, code in codes.items()
        for each in code.references
        if each.use is Use.ADDRESS and each.effect is not Effect.READ
        for target in resolver.targets(each, CodeFile(path, code))
        if target.certainty is Certainty.EXACT and not _is_script(target.path)
    }
    includers: Includers = {}
    for _ in range(_MOST_ROUNDS):  # where a relative include leads depends on who includes its file
        parts = defaultdict(set, {path: set(each) for path, each in included.items()})
        for path, code in codes.items():
            file = CodeFile(path, code, includers.get(path, ()))
            parts[path] |= _included_by(resolver, file)
            read = _fragments_read_by(resolver, file, codes)
            parts[path] |= {each for each in read if not (each in opened or is_visited(each))}
        for path, scripts in loaded.items():
            parts[path] |= scripts
        earlier, includers = (
            includers,
            _pages_of(parts, workers, lambda path: path in opened or is_visited(path)),
        )
        if includers == earlier:
            break
    return includers


def inherited_bases(includers: Includers, codes: Mapping[str, Code]) -> dict[str, str]:
    """By file, the <base href> that another part gives to every page that shows it, or computes for one."""
    own = {path: code.base for path, code in codes.items() if code.base and not code.is_base_inherited}
    of_page = {page: base for path, base in own.items() for page in includers.get(path, ())} | own
    inherited = {}
    for path in (of_page.keys() | includers.keys()) - own.keys() if own else ():
        bases = {of_page.get(page, "") for page in includers.get(path, (path,))}
        base, *others = sorted(filter(holds_code, bases))[:1] or bases
        if base and not others and not _is_script(path):
            inherited[path] = base
    return inherited


def _included_by(resolver: CodeResolver, file: CodeFile) -> set[str]:
    included = set()
    for reference in file.code.references:
        if reference.use is Use.INCLUDE or reference.effect is Effect.SHOWN:
            targets = resolver.targets(reference, file)
            if reference.use is not Use.INCLUDE:  # the rest are downloads
                targets = [each for each in targets if is_markup(each.path)]
            # Of what a pattern fits, only a folder of its own, such as pages/, is sure to hold parts.
            top = min((parent_of(each.path) for each in targets), key=len, default="")
            is_apart = bool(top) and not f"{parent_of(file.path)}/".startswith(f"{top}/")
            included |= {
                each.path
                for each in targets
                if each.certainty is not Certainty.POSSIBLE or (is_apart and parent_of(each.path) == top)
            }
    return included - {file.path}


def _fragments_read_by(resolver: CodeResolver, file: CodeFile, codes: Mapping[str, Code]) -> set[str]:
    """Markup that is no page by itself is read in order to be shown, as a template or a menu is."""
    return {
        target.path
        for reference in file.code.references
        if reference.effect is Effect.READ
        for target in resolver.targets(reference, file)
        if target.certainty is Certainty.EXACT and codes.get(target.path, Code()).is_fragment
    }


def _loaded_scripts(
    resolver: CodeResolver,
    codes: Mapping[str, Code],
    linking_to: Callable[[str], Iterable[str]],
    workers: Collection[str],
) -> dict[str, set[str]]:
    """By file, the scripts that it loads. Only those are followed that need to know their page."""
    importers = defaultdict(set)
    waiting = []
    for path, code in codes.items():
        for each in code.references:
            if each.use is Use.MODULE and each.effect is not Effect.WORKER:
                for target in resolver.targets(each, CodeFile(path, code)):
                    importers[target.path].add(path)
        if _is_script(path) and any(
            _needs_page(resolver, each, CodeFile(path, code)) for each in code.references
        ):
            waiting.append(path)
    loaded = defaultdict(set)
    for script in waiting:
        for loader in (script,) if script in workers else importers[script].union(linking_to(script)):
            loaded[loader].add(script)
            if _is_script(loader) and loader not in waiting:
                waiting.append(loader)
    return loaded


def _needs_page(resolver: CodeResolver, reference: Reference, script: CodeFile) -> bool:
    """Whether a script's string is, or may be, an address that starts from the page."""
    first = reference.pieces[0]
    if reference.effect is Effect.READ and is_markup(reference.pieces[-1].text):
        return True
    if reference.use is Use.MODULE or first.text.startswith(("/", "http")):
        return False
    return reference.use is Use.ADDRESS or (
        first.part is Part.TEXT and bool(resolver.targets(reference, script))
    )


def _pages_of(
    parts: Mapping[str, Collection[str]], workers: Collection[str], is_visited: Callable[[str], bool]
) -> Includers:
    included = {part for each in parts.values() for part in each}
    pages = defaultdict(list)
    for page in sorted(included.union(parts)):
        if page in workers or (not _is_script(page) and (page not in included or is_visited(page))):
            seen, waiting = {page}, [page]
            while waiting:
                further = set(parts.get(waiting.pop(), ())) - seen
                seen |= further
                waiting += further
            for part in seen & included:
                pages[part].append(page)
    return {part: tuple(each) for part, each in pages.items()}


def is_markup(path: str) -> bool:
    return media_type_of(path) == HTML or extension_of(path) in ("tpl", "txt")


def _is_script(path: str) -> bool:
    return is_script(media_type_for(path))
