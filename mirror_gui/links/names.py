"""File names for a copy: one rule on every system, since a copy travels between them."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, unquote, unquote_to_bytes

from mirror_gui.links.addresses import host_of, origin_of, path_of, query_of
from mirror_gui.links.charsets import decode, guess_encoding
from mirror_gui.links.media import (
    extension_of,
    extensions_for,
    is_page,
    media_type_for,
    plain_type,
)

LONGEST_PART = 240  # bytes of UTF-8
LONGEST_PATH = 200  # characters as Windows counts them, out of its 260
EXTERNAL = "_external"

_LONGEST_SHORTENED_NAME = 80
_FORBIDDEN = r'<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff'
_REFUSED = re.compile(
    r"(?:con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]|conin\$|conout\$) *(?:\.|\Z)"  # Windows devices
    r"|(?:desktop\.ini|thumbs\.db|\.ds_store|\.dropbox(?:\.attr|\.cache)?|~.*\.tmp)\Z|~\$|\.~",  # Dropbox
    re.I,
)
_UNPORTABLE = re.compile(rf"[{_FORBIDDEN}]|[.\s]\Z")
# Also invisible marks that disguise a name, and emoji, which Dropbox may refuse.
_UNWANTED = re.compile(
    rf"[{_FORBIDDEN}\x80-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff"
    r"\U00010000-\U0010ffff]|[.\s]\Z|^\s"
)
_PLAIN_PART = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*[A-Za-z0-9]")
_OURS = re.compile(rf"[._]site-mirror|{EXTERNAL}\Z", re.I)
_EXTENSION = re.compile(r"(?<=.)(?:\.tar)?\.[A-Za-z0-9]{1,12}\Z")
# Servers send these for many formats, so the address knows the extension better.
_BROAD_TYPES = re.compile(
    r"text/plain|font/.*|image/x-icon|application/(?:xml|json|g?zip|x-tar|msword|vnd\.ms-.*)"
)


def fold(path: str) -> str:
    """A key that is equal for two paths that some disk would merge."""
    if path.isascii():
        return path.lower()
    # Windows compares in upper case, which merges the dotless ı with i.
    folded = unicodedata.normalize("NFD", path).casefold().replace("ı", "i")
    return unicodedata.normalize("NFC", folded)


def is_portable(path: str) -> bool:
    return _length(path) <= LONGEST_PATH and all(map(_is_portable_part, path.split("/")))


@lru_cache(maxsize=1024)
def _is_portable_part(part: str) -> bool:
    is_clean = _PLAIN_PART.fullmatch(part) or (part and not _UNPORTABLE.search(part))
    return bool(is_clean) and not _REFUSED.match(part) and _fits(part)


def suits(path: str, media_type: str) -> bool:
    """Whether a browser, which goes by the extension, will open this file as what it is."""
    extension, usual = extension_of(path), extensions_for(media_type)
    if not usual or extension in usual:
        return True
    is_broad = _BROAD_TYPES.fullmatch(plain_type(media_type)) is not None
    return is_broad and bool(extension) and not is_page(media_type_for(path))


def natural_name(key: str, media_type: str, filename: str = "", *, home_origin: str) -> str:
    """The path that an address gets when nothing is in its way. `filename` is Content-Disposition's."""
    *written_folders, written_name = path_of(key).removeprefix("/").split("/")
    is_home = origin_of(key) == home_origin
    folders = [_folder(part, is_home and not depth) for depth, part in enumerate(written_folders)]
    if not is_home:
        folders[:0] = EXTERNAL, _folder(host_of(key).replace(":", "_"), at_top=False)

    name, exact = _cleaned(written_name or "index", at_top=not folders)
    offered = re.split(r"[/\\]", filename)[-1].strip(". ")
    says_its_type = media_type_for(name) and not is_page(media_type_for(name))
    if offered and offered != name and not is_page(media_type) and not says_its_type:
        name, exact = _cleaned(quote(offered, errors="replace"), at_top=not folders)[0], False
    if not suits(name, media_type):
        name += "." + extensions_for(media_type)[0]

    query = query_of(key)
    if query and is_page(media_type):
        hint = "-".join(re.findall(r"[A-Za-z0-9]+", unquote(query)))[:32]
        name = _with_suffix(name, f"{hint}-{_mark(key)}".lstrip("-").replace("--", "-"))
    elif query or not exact:
        name = _with_suffix(name, _mark(key))
    return _fitted(folders, _accepted(name))


class NameBook:
    """The paths in use in one copy. A folder keeps the spelling in which it was first seen."""

    def __init__(self, taken: Iterable[str] = ()):
        self._files: set[str] = set()
        self._folders: dict[str, str] = {}  # folded path -> spelling of its last part
        for path in taken:
            self.reserve(path)

    def reserve(self, path: str) -> None:
        self._files.add(fold(path))
        folder = path.rpartition("/")[0]
        while folder and (folded := fold(folder)) not in self._folders:
            folder, _, self._folders[folded] = folder.rpartition("/")

    def is_free(self, path: str) -> bool:
        folded = fold(path)
        folders = path.split("/")[:-1]
        return folded not in self._files and folded not in self._folders and self._usable(folders) == folders

    def claim(self, wanted: str, key: str) -> str:
        *wanted_folders, name = wanted.split("/")
        folders = self._usable(wanted_folders)
        path, mark = _fitted(folders, name), key
        while not self.is_free(path):
            mark = _mark(mark)
            path = _fitted(folders, _with_suffix(name, mark))
            if self._usable(shortened := path.split("/")[:-1]) != shortened:
                folders = folders[:-1]  # the folder made up for a long path is itself in the way
        self.reserve(path)
        return path

    def _usable(self, folders: list[str]) -> list[str]:
        """These folders in their known spelling, each renamed if a file has its name."""
        usable, above = [], ""
        for part in folders:
            while (folded := above + fold(part)) in self._files:
                part = f"{part[:40]}-{_mark(fold(part))}"
            usable.append(self._folders.get(folded, part))
            above = folded + "/"
        return usable


def relative_link(from_path: str, to_path: str) -> str:
    """The link from one file of a copy to another; it needs no further escaping anywhere."""
    here, there = from_path.split("/")[:-1], to_path.split("/")
    shared, most = 0, min(len(here), len(there) - 1)
    while shared < most and here[shared] == there[shared]:
        shared += 1
    return "../" * (len(here) - shared) + quote("/".join(there[shared:]), errors="surrogateescape")


def _mark(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def _length(path: str) -> int:
    return len(path) if path.isascii() else len(path.encode("utf-16le", "replace")) // 2


def _fits(part: str) -> bool:
    return len(part.encode(errors="replace")) <= LONGEST_PART


def _cleaned(written: str, at_top: bool) -> tuple[str, bool]:
    """One part of an address as a name, and whether that name spells it exactly."""
    if _PLAIN_PART.fullmatch(written) and not _REFUSED.match(written):
        return written, True
    raw = unquote_to_bytes(written)
    name = _accepted(
        _UNWANTED.sub("_", unicodedata.normalize("NFC", decode(raw, guess_encoding(raw)))) or "_"
    )
    if at_top and _OURS.match(name):
        name = "_" + name
    return name, name.encode() == raw


def _accepted(name: str) -> str:
    return "_" + name if _REFUSED.match(name) else name


@lru_cache(maxsize=4096)
def _folder(written: str, at_top: bool) -> str:
    name, exact = _cleaned(written, at_top)
    return name if exact and _fits(name) else f"{name[:60]}-{_mark(written)}"


def _split_extension(name: str) -> tuple[str, str]:
    found = _EXTENSION.search(name)
    return (name[: found.start()], found[0]) if found else (name, "")


def _with_suffix(name: str, suffix: str) -> str:
    stem, extension = _split_extension(name)
    return f"{stem}-{suffix}{extension}"


def _fitted(folders: list[str], name: str) -> str:
    """The path within the limits: the name is shortened first, then the deepest folders become one."""
    path = "/".join([*folders, name])
    if _fits(name) and _length(path) <= LONGEST_PATH:
        return path
    if _length(name) > _LONGEST_SHORTENED_NAME or not _fits(name):
        stem, extension = _split_extension(name)
        name = f"{stem[:50]}-{_mark(name)}{extension}"
        path = "/".join([*folders, name])
        if _length(path) <= LONGEST_PATH:
            return path
    kept, room = [], LONGEST_PATH - _LONGEST_SHORTENED_NAME - len("12345678/")
    for part in folders:
        room -= _length(part) + 1
        if room < 0:
            break
        kept.append(part)
    return "/".join([*kept, _mark("/".join(folders)), name])


START_PAGE = "index.html"


def name_for_disk(site_name: str, longest: int, otherwise: str) -> str:
    """A site's name as every system accepts it for a file or folder."""
    words = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', " ", site_name).split()
    name = " ".join(words)[:longest].strip(". ")
    return name if is_portable(name) else otherwise
