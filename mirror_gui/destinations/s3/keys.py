"""The keys that the user has given for a bucket, and the store that they are for."""

from dataclasses import dataclass, field

import msgspec

from mirror_gui.destinations.protocol import SecretStore
from mirror_gui.errors import MirrorError, Remedy


@dataclass(frozen=True, slots=True)
class Keys:
    """One secret holds all of this, so that no edit of a settings file sends the keys elsewhere."""

    key_id: str = field(repr=False)
    secret: str = field(repr=False)
    endpoint: str = ""  # empty for Amazon
    region: str = ""


def secret_name(bucket: str) -> str:
    return f"s3 {bucket}"


def keys_for(bucket: str, secrets: SecretStore) -> Keys | None:
    """The keys given for a bucket, or None if boto3 may look for some. Raises if it may not."""
    try:
        stored = secrets.get(secret_name(bucket))
    except MirrorError as locked:
        headline = (
            f"The keyring that holds the keys to the bucket “{bucket}” is locked, or cannot be reached."
        )
        advice = (
            "Unlock it and try again. For a scheduled command, run: "
            "mirror-cli s3 keys PLACE ACCESS_KEY_ID --no-keyring"
        )
        raise MirrorError(headline, advice, locked.detail) from None
    # Keys that have gone from the keyring may have been for another store than boto3 would choose.
    if secrets.allows_ambient_credentials and not secrets.has(secret_name(bucket)):
        return None
    try:
        return msgspec.json.decode(stored or "", type=Keys)
    except msgspec.DecodeError:
        headline = f"Site Mirror has no keys for the bucket “{bucket}”."
        raise MirrorError(headline, "Enter its access keys.", remedy=Remedy.S3_KEYS) from None
