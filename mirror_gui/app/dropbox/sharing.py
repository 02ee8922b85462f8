"""Getting a copy that is in Dropbox onto colleagues' laptops."""

import re

from mirror_gui.app.app import App
from mirror_gui.app.credentials import secret_names
from mirror_gui.app.dropbox.account import account
from mirror_gui.app.dropbox.places import places_in_dropbox
from mirror_gui.app.places import local_folder
from mirror_gui.app.sites import file_to_open
from mirror_gui.destinations.backends import place_at
from mirror_gui.destinations.dropbox_api.place import DropboxPlace, TeamSpacePlace
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.model.dropbox import SharedLink
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.sync.manifest import read_manifest

# Dropbox's own rule, which its SDK enforces.
_EMAIL = re.compile(r"['#&A-Za-z0-9._%+-]+@[A-Za-z0-9-][A-Za-z0-9.-]*\.[A-Za-z]{2,15}")
_LONGEST_EMAIL = 255
_NAME_AND_ADDRESS = re.compile(r'(?:"[^"]*")?[^,;<>@\n]*<([^<>]*)>')


def can_share(site: Site) -> bool:
    """Whether the copy has a folder of its own in Dropbox: the very top cannot be shared."""
    return site.is_mirrored and any(each.path != "/" for each in places_in_dropbox(site.folder))


def can_invite(app: App, site: Site) -> bool:
    """Whether Dropbox can be asked to do it. If not, the user follows `steps_by_hand`."""
    return can_share(site) and account(app) is not None


def is_in_team_space(site: Site) -> bool:
    """Whether the copy is known to lie in a team folder, whose members need no invitation."""
    return [type(each) for each in places_in_dropbox(site.folder)] == [TeamSpacePlace]


def steps_by_hand(site: Site) -> list[str]:
    name = _folder_name(site)
    if local_folder(site.folder):
        first = f"Right-click the folder “{name}” in your Dropbox, and choose Share."
    else:
        first = f"On dropbox.com, open the folder “{name}” and choose Share."
    return [first, "Enter your colleagues’ e-mail addresses, choose “Can view”, and share."]


def message_for_colleagues(app: App, site: Site) -> str:
    name = _folder_name(site)
    return (
        f"I have shared a copy of “{site.name}” that works without the internet and keeps itself "
        "up to date.\n\n"
        f"1. Accept the invitation, and add “{name}” to your Dropbox.\n"
        "2. Right-click that folder and choose “Make available offline”.\n"
        f"3. Once it has a solid green tick, open “{file_to_open(app, site)}” in it."
    )


def link_warning(app: App, site: Site) -> str:
    """What the user must read before a link is made."""
    words = (
        "Anyone who has the link can open and download the whole copy without signing in, unless your "
        "Dropbox team restricts links. What they download does not stay up to date."
    )
    if any(map(app.secrets.has, secret_names(site))):
        words += " This site needs a sign-in, so the link would give its private pages away."
    return words


def invitees_in(text: str) -> list[str]:
    """The e-mail addresses in a list as it is pasted from a mail program, names and all."""
    words = re.findall(r"[^\s,;]+", _NAME_AND_ADDRESS.sub(r" \1 ", text))
    if not words:
        raise UsageError("No e-mail address was given.", "Say whom to invite.")
    for word in words:
        if len(word) > _LONGEST_EMAIL or not _EMAIL.fullmatch(word):
            raise UsageError(f"“{word}” is not an e-mail address.", "Write it as name@example.com.")
    return list(dict.fromkeys(word.lower() for word in words))


def invite(app: App, site: Site, addresses: str, monitor: Monitor) -> list[str]:
    """Invites to view only, with `message_for_colleagues`. Returns who was invited."""
    from mirror_gui.destinations.dropbox_api.sharing import invite_viewers

    emails = invitees_in(addresses)
    place = _proven_place(app, site, monitor)
    invite_viewers(place.connect(app.secrets, monitor), place.path, emails, message_for_colleagues(app, site))
    return emails


def make_link(app: App, site: Site, monitor: Monitor) -> SharedLink:
    from mirror_gui.destinations.dropbox_api.sharing import link_to

    place = _proven_place(app, site, monitor)
    return link_to(place.connect(app.secrets, monitor), place.path)


def refuse_unless_shareable(site: Site) -> None:
    if not can_share(site):
        advice = "Keep its copy in a folder of its own in Dropbox, and it can be shared."
        raise UsageError(f"“{site.name}” has no copy in a Dropbox folder.", advice)


def _proven_place(app: App, site: Site, monitor: Monitor) -> DropboxPlace:
    """Where the API has the copy, once it is seen there: the client may serve another account."""
    from mirror_gui.destinations.dropbox_api.failures import NoTeamSpace

    refuse_unless_shareable(site)
    places = places_in_dropbox(site.folder)
    place = places[0]
    try:
        manifest = read_manifest(place.open(app.secrets, monitor), site)
    except NoTeamSpace:
        if len(places) == 1:
            raise
        place = places[1]
        manifest = read_manifest(place.open(app.secrets, monitor), site)
    if not (manifest and manifest.is_of(site.address)):
        raise MirrorError(
            f"The Dropbox account that is signed in has no copy of “{site.name}” at {place.label}.",
            "Sync the site and let Dropbox finish uploading, or check that it is the right account.",
        )
    return place


def _folder_name(site: Site) -> str:
    return place_at(site.folder).name
