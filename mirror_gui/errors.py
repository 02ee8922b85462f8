"""Errors that a user can act on. Anything else that is raised is a bug."""

from enum import StrEnum

from mirror_gui.redaction import redacted


class Outcome(StrEnum):
    DONE = "done"
    PARTIAL = "partial"  # some files could not be brought up to date
    HELD = "held"
    OFFLINE = "offline"
    BUSY = "busy"
    FAILED = "failed"


class Remedy(StrEnum):
    """A way out that the window offers as a button and the command line as an option."""

    ADOPT = "adopt"
    TAKE_OVER = "take-over"
    REBUILD = "rebuild"
    OVERWRITE = "overwrite"
    SIGN_IN = "sign-in"
    DROPBOX_SIGN_IN = "dropbox-sign-in"
    PROXY_SIGN_IN = "proxy-sign-in"
    S3_KEYS = "s3-keys"
    IGNORE_ROBOTS = "ignore-robots"
    BROWSER = "browser"
    ACCEPT_REPLIES = "accept-replies"
    FOLLOW_COPY = "follow-copy"
    CLEAN_UP = "clean-up"


class MirrorError(Exception):
    """What happened and what to do, in plain words. Codes and library messages go in `detail`."""

    outcome = Outcome.FAILED

    def __init__(self, headline: str, advice: str = "", detail: str = "", remedy: Remedy | None = None):
        headline, advice, detail = map(redacted, (headline, advice, detail))
        super().__init__(headline, advice, detail, remedy)
        self.headline = headline
        self.advice = advice
        self.detail = detail
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.headline} {self.advice}".strip()


class UsageError(MirrorError):
    """The request itself is wrong, such as a name that no site has."""


class OfflineError(MirrorError):
    """The network is down, which is normal for people who travel."""

    outcome = Outcome.OFFLINE


class UnknownHostError(MirrorError):
    """A mistyped name, or no network: Windows and macOS give the same answer for both."""


class BusyError(MirrorError):
    """Another window or command is working on this site."""

    outcome = Outcome.BUSY


class Cancelled(Exception):
    """The user stopped the job."""
