"""View-only invitations to a folder in Dropbox, and links to it."""

from collections.abc import Sequence
from typing import Any

from dropbox import sharing

from mirror_gui.destinations.dropbox_api.connection import Connection
from mirror_gui.destinations.dropbox_api.failures import JobLost, Refused, tags_of
from mirror_gui.destinations.remote import attempts
from mirror_gui.errors import MirrorError
from mirror_gui.model.dropbox import SharedLink

_INSTEAD = "Offer a link instead, or share the folder on dropbox.com."
_UNVERIFIED = ("This Dropbox account’s e-mail address is not verified.", "Verify it on dropbox.com first.")
_APP_FOLDER = ("This app key is limited to an app folder, which Dropbox cannot share.", _INSTEAD)
_TOO_MANY = ("Dropbox will send no more invitations for now.", "Invite fewer people, or try again tomorrow.")
_CANNOT = {
    "insufficient_plan": ("This Dropbox plan does not allow view-only invitations from apps.", _INSTEAD),
    "email_unverified": _UNVERIFIED,
    "email_not_verified": _UNVERIFIED,
    "is_app_folder": _APP_FOLDER,
    "inside_app_folder": _APP_FOLDER,
    "inside_shared_folder": (
        "The copy lies inside a folder that is already shared.",
        "Its members have the copy already. To invite others, share it on dropbox.com.",
    ),
    "contains_shared_folder": ("A folder inside the copy is already shared.", "Stop sharing that one first."),
    "team_folder": (
        "The copy’s folder is a team folder, whose members an administrator chooses.",
        "Ask your Dropbox administrator, or keep the copy in a folder inside it.",
    ),
    "team_policy_disallows_member_policy": (
        "Your team’s rules do not allow this folder to be shared.",
        "Ask your Dropbox administrator.",
    ),
    "cant_share_outside_team": (
        "Your team does not allow sharing with people outside it.",
        "Invite only team members, or ask your Dropbox administrator.",
    ),
    "bad_member": ("Dropbox did not accept one of the e-mail addresses.", "Check them, and try again."),
    "rate_limit": _TOO_MANY,
    "too_many_invitees": _TOO_MANY,
    "too_many_members": _TOO_MANY,
    "too_many_pending_invites": _TOO_MANY,
    "no_permission": ("This Dropbox account may not share that folder.", "Ask the folder’s owner."),
    "access_denied": ("This Dropbox account may not make a link to that folder.", "Ask its administrator."),
}
_AUDIENCES = {
    "public": "Anyone who has the link can open the copy.",
    "team_only": "Members of your Dropbox team who have the link can open the copy.",
    "password": "Anyone who has the link and its password can open the copy.",
    "team_and_password": "Members of your Dropbox team who have the link and its password can open the copy.",
    "shared_folder_only": "Only people who were invited to the folder can open the link.",
}


def invite_viewers(connection: Connection, path: str, emails: Sequence[str], message: str) -> None:
    viewer = sharing.AccessLevel.viewer
    members = [sharing.AddMember(sharing.MemberSelector.email(email), viewer) for email in emails]
    try:
        folder = _shared_folder(connection, path).shared_folder_id
        connection.call(lambda api: api.sharing_add_folder_member(folder, members, custom_message=message))
    except Refused as refusal:
        raise _explained(refusal) from None


def link_to(connection: Connection, path: str) -> SharedLink:
    try:
        link = connection.call(lambda api: api.sharing_create_shared_link_with_settings(path))
    except Refused as refusal:
        if "shared_link_already_exists" not in refusal.tags:
            raise _explained(refusal) from None
        # Without direct_only, a link to a folder further up could come back and give away far more.
        known = connection.call(lambda api: api.sharing_list_shared_links(path, direct_only=True)).links
        if not known:
            raise
        link = known[0]
    visibility = "".join(tags_of(link.link_permissions.resolved_visibility))
    return SharedLink(link.url, _AUDIENCES.get(visibility, "See on dropbox.com who can open the link."))


def _shared_folder(connection: Connection, path: str) -> Any:
    """Makes the folder a shared one, unless it is one already, as it may be after a job that was lost."""
    for _ in attempts(connection.monitor):
        try:
            launch = connection.call(lambda api: api.sharing_share_folder(path))
            status = connection.outcome_of(launch, lambda api, job: api.sharing_check_share_job_status(job))
            if not status.is_complete():
                raise Refused(status.get_failed())
            return status.get_complete()
        except JobLost:
            continue
        except Refused as refusal:
            if "already_shared" not in refusal.tags:
                raise
            return refusal.error.get_bad_path().get_already_shared()
    raise MirrorError("Dropbox could not finish sharing the folder.", "Try again in a few minutes.")


def _explained(refusal: Refused) -> MirrorError:
    words = next((_CANNOT[tag] for tag in refusal.tags if tag in _CANNOT), None)
    return MirrorError(*words, refusal.detail) if words else refusal
