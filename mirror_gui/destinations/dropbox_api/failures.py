"""Dropbox's refusals in plain words. They are told apart by tag wherever they have one."""

import re
from collections.abc import Collection
from typing import Any

from mirror_gui.destinations.protocol import SAVED_MEANWHILE
from mirror_gui.errors import MirrorError, Remedy

# Asking again may be all that these need.
TRANSIENT = frozenset({"too_many_write_operations", "internal_error", "content_hash_mismatch"})

_FULL = (
    "The Dropbox account is full.",
    "Free some space in Dropbox, or leave large files out in the site’s settings. Then sync again.",
)
_NOT_ALLOWED = (
    "This Dropbox account may not change that folder.",
    "Ask the folder’s owner for permission to edit, or choose another folder. "
    "In a team space, choose one inside a team folder.",
)
# Whatever is tried next would meet the same answer.
_STOPPING = {
    "insufficient_space": _FULL,
    "insufficient_quota": _FULL,
    "team_folder_insufficient_space": _FULL,
    "team_folder_insufficient_quota": _FULL,
    "member_folder_insufficient_space": _FULL,
    "member_folder_insufficient_quota": _FULL,
    "upload_traffic_limit_reached": (
        "The Dropbox account has uploaded as much as Dropbox allows for now.",
        "Sync again later. What is already there is not sent again.",
    ),
    "no_write_permission": _NOT_ALLOWED,
    "operation_suppressed": _NOT_ALLOWED,
    "access_restricted": _NOT_ALLOWED,
}
_SCOPE = re.compile(r"required scope '([a-z_.]+)'")
_APP_FOLDER = re.compile(r'"App Folder" app|sandbox app', re.IGNORECASE)
_TOKEN = re.compile(r"(?<=Bearer )\S+|[\w.-]{40,}")  # a complaint about a header quotes it
_BAD_NAME = "Dropbox does not accept its name."
_WHY_NOT = {
    "folder": "A folder of that name is in the way.",
    "not_file": "A folder of that name is in the way.",
    "file_ancestor": "A file stands where it needs a folder.",
    "conflict": SAVED_MEANWHILE,
    "disallowed_name": _BAD_NAME,
    "malformed_path": _BAD_NAME,
    "team_folder": "It is a team folder, which only an administrator can move or delete.",
    "locked": "Someone has locked it in Dropbox.",
    "too_many_write_operations": "Dropbox was too busy with other changes.",
    "content_hash_mismatch": "It did not arrive in Dropbox whole.",
}


class Refused(MirrorError):
    """A refusal by Dropbox that a caller may know how to handle. `error` is the SDK's record of it."""

    def __init__(self, error: Any, user_message: str = "", detail: str = "") -> None:
        self.error = error
        self.tags = tags_of(error)
        advice = f"It says: {user_message}" if user_message else "Pass the details on to your support."
        super().__init__("Dropbox refused a request.", advice, detail or "/".join(self.tags))


class JobLost(Refused):
    """A job in the background has no result. Any part of it may have been done."""


class NoTeamSpace(MirrorError):
    """The account has none, or the app key cannot reach it."""


def tags_of(error: Any) -> list[str]:
    """An error's nested tags, such as ["path", "conflict", "file"]. The SDK has no way to list them."""
    tags = []
    while error is not None:
        if tag := getattr(error, "_tag", None):
            tags.append(tag)
            error = error._value
        else:
            error = getattr(error, "reason", None)
    return tags


def stop_if_hopeless(tags: Collection[str]) -> None:
    for tag in tags:
        if tag in _STOPPING:
            raise MirrorError(*_STOPPING[tag], "/".join(tags))


def why_not(tags: Collection[str]) -> str:
    """Why one file could not be written or removed."""
    known = (words for tag, words in _WHY_NOT.items() if tag in tags)
    return next(known, f"Dropbox refused it ({'/'.join(tags)}).")


class SignedOut(MirrorError):
    def __init__(self, headline: str, detail: str = "") -> None:
        super().__init__(headline, "Sign in to Dropbox, then try again.", detail, Remedy.DROPBOX_SIGN_IN)


def sign_in_error(error: Any) -> MirrorError:
    detail = "/".join(tags := tags_of(error))
    if "missing_scope" in tags:
        advice = "Sign in again. If that does not help, have it switched on in Dropbox’s App Console."
        headline = f"The sign-in to Dropbox lacks the permission {error.get_missing_scope().required_scope}."
        return MirrorError(headline, advice, detail, Remedy.DROPBOX_SIGN_IN)
    if "user_suspended" in tags:
        return MirrorError("This Dropbox account is suspended.", "Ask its administrator.", detail)
    if "route_access_denied" in tags:
        return forbidden(detail)
    return SignedOut("The sign-in to Dropbox has expired or was withdrawn.", detail)


def bad_request(text: str) -> MirrorError:
    """The error for HTTP 400, by which Dropbox also reports an app that is set up wrongly. It has no tag."""
    said = "" if text.lstrip().startswith("<") else _TOKEN.sub("…", " ".join(text.split()))[:300]
    detail = f"HTTP 400 {said}".strip()
    if scope := _SCOPE.search(text):
        advice = "Ask your administrator to switch it on in Dropbox’s App Console. Then sign in again."
        headline = f"The Dropbox app key lacks the permission {scope[1]}."
        return MirrorError(headline, advice, detail, Remedy.DROPBOX_SIGN_IN)
    if _APP_FOLDER.search(text):
        headline = "This app key is limited to an app folder, so it cannot invite or reach a team space."
        return NoTeamSpace(headline, "Ask your administrator for a key with “Full Dropbox” access.", detail)
    if "invalid_client" in text:
        advice = "Ask your administrator for the key that is in use, and sign in with that."
        return MirrorError("Dropbox does not accept the app key.", advice, detail, Remedy.DROPBOX_SIGN_IN)
    return Refused(None, detail=detail)


def forbidden(detail: str) -> MirrorError:
    return MirrorError("Dropbox does not allow this account to do that.", "Ask its administrator.", detail)


def plan_limit(is_upload: bool, message: str) -> MirrorError:
    if not is_upload:
        return MirrorError("This Dropbox plan does not include that.", "Ask its administrator.", message)
    return MirrorError(
        "Your Dropbox team has used up this month’s allowance of uploads by apps.",
        "It is renewed on the 1st. Until then, keep the copy in the Dropbox folder of a computer "
        "that has the Dropbox app, which the allowance does not cover.",
        message,
    )
