"""The forwarding pages that were put into a site folder after a move, which its undo takes along."""

from collections.abc import Sequence

from mirror_gui.index.folder.walk import Contents
from mirror_gui.links.paths import ancestors_of
from mirror_gui.model.applied import PastPlan
from mirror_gui.model.plan import EditedFile
from mirror_gui.moves.apply.journal import Kind, Operation, UndoStore
from mirror_gui.moves.apply.writing import metadata_of
from mirror_gui.moves.redirects.pages import is_forwarding_page


def in_old_places(past: PastPlan, contents: Contents) -> list[str]:
    """The forwarding pages that stand where files must go back, and then the folders that hold only those."""
    pages = {
        old
        for old, new in past.renames.items()
        if new and old in contents.stamps and is_forwarding_page(contents.root / old)
    }
    pages.difference_update(past.renames.values())
    filled = {folder for path in contents.stamps.keys() - pages for folder in ancestors_of(path)}
    return sorted(pages) + sorted(
        {each for page in pages for each in ancestors_of(page)} - filled, reverse=True
    )


def as_operations(
    in_the_way: Sequence[str], onward: Sequence[EditedFile], contents: Contents, undo_store: UndoStore
) -> list[Operation]:
    """These pages as if the plan had written them. `onward` are earlier moves', edited to lead back."""
    root, operations = contents.root, []
    for path in reversed(in_the_way):
        if path in contents.folders:
            operations.append(Operation(Kind.MAKE_FOLDER, path))
        else:
            operations.append(
                Operation(Kind.WRITE, path, "", undo_store.add_file(root / path), metadata_of(root / path))
            )
    for file in onward:
        data = (root / file.path).read_bytes()
        operations.append(
            Operation(Kind.WRITE, file.path, undo_store.add(file.apply_to(data)), undo_store.add(data))
        )
    return operations
