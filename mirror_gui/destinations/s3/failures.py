"""A store's refusals in plain words. They are told apart by code and status, never by wording."""

from mirror_gui.destinations.protocol import SAVED_MEANWHILE
from mirror_gui.errors import MirrorError, Remedy

# Asking again may be all that these need.
TRANSIENT = frozenset(
    {"SlowDown", "InternalError", "ServiceUnavailable", "RequestTimeout", "IncompleteBody"}
    | {"ConditionalRequestConflict", "OperationAborted"}
)
DAMAGED = frozenset({"BadDigest", "XAmzContentSHA256Mismatch"})

_WRONG_KEYS = (
    "The store does not accept the keys for the bucket “{bucket}”.",
    "Check the access key ID, the secret key and the endpoint.",
    Remedy.S3_KEYS,
)
_EXPIRED = ("The credentials for the bucket “{bucket}” have expired.", "Renew them, then sync again.", None)
_WRONG_REGION = (
    "The bucket “{bucket}” is in another region.",
    "Give its region with the keys.",
    Remedy.S3_KEYS,
)
_FULL = (
    "The bucket “{bucket}” is full.",
    "Free some space, or leave large files out in the site’s settings. Then sync again.",
    None,
)
_DISABLED = ("The bucket “{bucket}”, or its account, has been switched off.", "Ask its administrator.", None)
# Whatever is tried next would meet the same answer.
_STOPPING = {
    "InvalidAccessKeyId": _WRONG_KEYS,
    "SignatureDoesNotMatch": _WRONG_KEYS,
    "InvalidToken": _WRONG_KEYS,
    "Unauthorized": _WRONG_KEYS,
    "ExpiredToken": _EXPIRED,
    "TokenRefreshRequired": _EXPIRED,
    "AuthorizationHeaderMalformed": _WRONG_REGION,
    "IllegalLocationConstraintException": _WRONG_REGION,
    "InvalidRegion": _WRONG_REGION,
    "PermanentRedirect": _WRONG_REGION,
    "NoSuchBucket": (
        "The store has no bucket named “{bucket}”.",
        "Check its name and the endpoint. Site Mirror does not create buckets.",
        None,
    ),
    "RequestTimeTooSkewed": (
        "This computer’s clock is wrong, so the store refuses its requests.",
        "Set the date, the time and the time zone.",
        None,
    ),
    "QuotaExceeded": _FULL,
    "XMinioStorageFull": _FULL,
    "XMinioAdminBucketQuotaExceeded": _FULL,
    "AllAccessDisabled": _DISABLED,
    "AccountProblem": _DISABLED,
}
_WHY_NOT = {
    "AccessDenied": "The keys, or the bucket’s rules, do not allow it to be changed.",
    "EntityTooLarge": "It is larger than the store allows.",
    "KeyTooLongError": "Its name is too long for a bucket.",
    "PreconditionFailed": SAVED_MEANWHILE,
    "NoSuchKey": SAVED_MEANWHILE,  # the answer to a condition on a file that has been deleted
    **dict.fromkeys(DAMAGED, "It did not arrive in the bucket whole."),
}


class Refused(MirrorError):
    """A refusal that may concern one key only. The store's own message is left out: it can quote the keys."""

    def __init__(self, code: str, status: int = 0) -> None:
        self.code, self.status = code, status
        detail = f"{code}, HTTP {status}" if status else code
        super().__init__("The store refused a request.", "Pass the details on to your support.", detail)

    @property
    def why_not(self) -> str:
        """Why one file could not be written or removed."""
        return _WHY_NOT.get(self.code, f"The store refused it ({self.code}).")

    @property
    def is_unsupported(self) -> bool:
        return self.code in ("NotImplemented", "MethodNotAllowed") or self.status == 501


class NotS3(Exception):
    """An answer lacks what a store always sends. boto3 reads a web page as an empty success."""


def stop_if_hopeless(code: str, bucket: str) -> None:
    if code in _STOPPING:
        headline, advice, remedy = _STOPPING[code]
        raise MirrorError(headline.format(bucket=bucket), advice, code, remedy) from None


def not_allowed(what: str, bucket: str, permission: str) -> MirrorError:
    return MirrorError(
        f"These keys may not {what} the bucket “{bucket}”.",
        f"Ask its administrator for the permission {permission}, or use other keys.",
        "AccessDenied",
        Remedy.S3_KEYS,
    )
