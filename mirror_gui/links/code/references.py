"""What reading code yields. A site folder's index stores these, so raise its version when they change."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple


class Part(IntEnum):
    TEXT = 0
    UNKNOWN = 1  # known only when the code runs
    FILE = 2  # __FILE__
    ROOT = 3  # the document root
    NAME = 4  # a constant, or a variable that is set once
    UP = 5  # dirname() of all that came before
    TRIM = 6  # all that came before, less its final slash
    TOP = 7  # the site's top folder


class Piece(NamedTuple):
    """One operand of a concatenation."""

    part: Part
    text: str = ""
    start: int = 0  # of a text that stands in the file just as it reads
    end: int = 0

    @property
    def is_editable(self) -> bool:
        return self.end > self.start


UNKNOWN = Piece(Part.UNKNOWN)


class Use(IntEnum):
    """What the code does with a string, which decides where a relative path starts."""

    INCLUDE = 0  # PHP runs the file
    FILE = 1  # PHP opens it
    MODULE = 2  # an address that starts from the script itself
    ADDRESS = 3  # an address that starts from the page
    PRINTED = 4  # an address that a function prints, on whichever page calls it
    VALUE = 5  # kept in a variable or a list
    OTHER = 6


class Effect(IntEnum):
    """What becomes of the named file, where that decides what a move means for it."""

    NONE = 0
    SHOWN = 1  # PHP prints it as a part of the page
    READ = 2  # code takes in its text, and may put that into the page
    WORKER = 3  # it runs apart from the page, so its addresses start from itself
    NAMED = 4  # code takes the last name of its path, as in basename(__DIR__)
    PAGE_FOLDER_NAMED = 5  # likewise of the running page's folder, as in basename(getcwd())


class Reference(NamedTuple):
    """An expression that names a file, or may."""

    use: Use
    start: int
    end: int
    pieces: tuple[Piece, ...]
    is_needed: bool = False  # the page is at fault if the file is missing
    name: str = ""  # of the constant or variable that it defines
    effect: Effect = Effect.NONE


class Code(NamedTuple):
    references: Sequence[Reference] = ()  # in file order
    base: str = ""  # the page's <base href>
    is_page: bool = False  # it prints a whole page
    is_base_inherited: bool = False  # another part of its page holds the <base>
    is_fragment: bool = False  # its markup has links, and nothing that begins a page
