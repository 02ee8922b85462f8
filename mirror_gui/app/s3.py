"""The keys to S3 buckets, and places in them. Only trying keys loads boto3."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from mirror_gui.app.app import App
from mirror_gui.app.places import folder_names
from mirror_gui.destinations.backends import parse_place, place_at
from mirror_gui.destinations.s3.keys import Keys, secret_name
from mirror_gui.destinations.s3.place import PREFIX, S3Place
from mirror_gui.errors import MirrorError, OfflineError, UsageError
from mirror_gui.progress import Monitor
from mirror_gui.store.jsonfile import JsonFile

_KEY = re.compile(r"[!-~]+")
_REGION = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?")
_HOST = re.compile(r"(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(?::\d{1,5})?")


@dataclass(frozen=True, slots=True)
class SavedKeys:
    """What may be shown of the keys to a bucket."""

    endpoint: str  # empty for Amazon
    region: str
    private_file: Path | None  # where they are kept, if not in the keyring


def s3_place(bucket: str, folder: str = "") -> str:
    """The place for a folder in a bucket. The bucket may be written as a place itself."""
    bucket = re.sub(r"(?i)^s3:/*", "", bucket.strip())
    return f"{PREFIX}{bucket}/{folder.strip().lstrip('/')}".removesuffix("/")


def s3_parts(place: str) -> tuple[str, str] | None:
    """A place's bucket and folder, or None if it is not in a bucket."""
    found = place_at(place)
    return (found.bucket, found.key_prefix.rstrip("/")) if isinstance(found, S3Place) else None


def suggested_s3_folder(app: App, name: str) -> str:
    """A folder that no site on this computer uses in any bucket, named after the site."""
    taken = {parts[1] for site in app.sites.all() if (parts := s3_parts(site.folder))}
    folders = ("-".join(each.lower().split()) for each in folder_names(name))
    return next(folder for folder in folders if folder not in taken)


def saved_keys(app: App, place: str) -> SavedKeys | None:
    """The keys that were given for a place's bucket. It asks neither the store nor the keyring."""
    if not (parts := s3_parts(place)) or not app.secrets.has(name := secret_name(parts[0])):
        return None
    known = _details(app).get(parts[0]) or {}
    private_file = app.secrets.private_file if app.secrets.is_in_file(name) else None
    return SavedKeys(known.get("endpoint", ""), known.get("region", ""), private_file)


def save_keys(
    app: App,
    place: str,
    key_id: str,
    secret: str,
    endpoint: str,
    region: str,
    monitor: Monitor,
    use_keyring: bool = True,
) -> None:
    """Keeps keys for the place's whole bucket, once the store has let them list the place."""
    from mirror_gui.destinations.s3.bucket import Bucket
    from mirror_gui.destinations.s3.connection import Connection

    found = _parsed(place)
    keys = Keys(key_id.strip(), secret.strip(), _checked_endpoint(endpoint), region.strip())
    if not (_KEY.fullmatch(keys.key_id) and _KEY.fullmatch(keys.secret)):
        raise UsageError(
            "The access key ID or the secret key is missing or mistyped.", "Paste each one whole."
        )
    if keys.region and not _REGION.fullmatch(keys.region):
        raise UsageError("That is not the name of a region.", "Write it as eu-west-1, or leave it out.")
    try:
        Bucket(Connection(found.bucket, lambda: keys, monitor, app.proxy_sign_ins), found.key_prefix).check()
    except OfflineError as error:
        advice = "Check the endpoint’s spelling, and that this computer is online."
        raise MirrorError(error.headline, advice, error.detail) from None
    app.secrets.set(secret_name(found.bucket), msgspec.json.encode(keys).decode(), use_keyring)
    _details(app).set(found.bucket, {"endpoint": keys.endpoint, "region": keys.region})


def forget_keys(app: App, place: str) -> None:
    bucket = _parsed(place).bucket
    app.secrets.delete(secret_name(bucket))
    _details(app).set(bucket, None)


def _parsed(place: str) -> S3Place:
    found = parse_place(s3_place(place))
    assert isinstance(found, S3Place)
    return found


def _checked_endpoint(typed: str) -> str:
    if not (text := typed.strip()):
        return ""
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
        is_sound = parts.scheme in ("http", "https") and _HOST.fullmatch(parts.netloc) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or parts.path.strip("/") or parts.query or parts.fragment:
        advice = "Write it as https://s3.example.com, without the bucket. For Amazon, leave it out."
        raise UsageError("That is not the address of a store.", advice)
    return f"{parts.scheme}://{parts.netloc}"


def _details(app: App) -> JsonFile:
    return JsonFile(app.home / "s3-buckets.json")
