"""Why a file links to another. The values are stored in the shadow index, so they never change."""

from enum import IntFlag


class Role(IntFlag):
    """One link has one role; all the links from one file to one target combine with `|`."""

    NAVIGATE = 1  # the reader follows it: a, area, meta refresh
    EMBED = 2  # the page needs it in order to display: picture, style sheet, script, font, video
    FRAME = 4  # iframe and frame
    DOWNLOAD = 8  # a link with the download attribute
    MENTION = 16  # never a reason to fetch: form action, canonical, alternate, prefetch, cite
    INLINE = 32  # needed, and its bytes go into the fixed page, since file:// will not load it
    NOFOLLOW = 64  # NAVIGATE or DOWNLOAD, but marked nofollow on the link or for the whole page
    CARRIED = 128  # with EMBED: scripts import or fetch it, so the copy also holds it in a carrier
    ACTS = 256  # with NOFOLLOW: following it does something, such as deleting, so it is never asked for
    ORDINARY = 512  # its name is a verb, such as remove, but the links round it show it to be a page
    CODE = 1024  # in a site folder: PHP or a script names it
