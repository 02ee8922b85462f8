"""How a file looks in a list: an icon for its type, and its name over its path."""

from functools import cache

from mirror_gui.links.media import CSS, is_page


@cache
def icon_for(media_type: str) -> str:
    if is_page(media_type):
        return "page"
    if media_type == CSS:
        return "style"
    if "javascript" in media_type:
        return "script"
    if any(word in media_type for word in ("pdf", "document", "msword", "ms-excel", "ms-powerpoint")):
        return "document"
    return {"image": "picture", "video": "video", "audio": "video"}.get(media_type.partition("/")[0], "file")


def name_over(name: str, note: str) -> str:
    """The text of a two-line cell. A file at the top with no title needs only one."""
    return name if note == name else f"{name}\n{note}"
