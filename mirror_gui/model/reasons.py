"""Why an address is not in a copy: it could not be fetched, or a rule leaves it out."""

from enum import StrEnum


class Fault(StrEnum):
    """Why a request failed.

    The values are stored in the catalog and printed in JSON, so they never change.
    """

    NOT_FOUND = "not-found"  # 404, 410
    SIGN_IN = "sign-in"  # 401
    FORBIDDEN = "forbidden"  # any other 4xx that trying again will not mend
    BUSY = "busy"  # 408, 429, 503
    SERVER_ERROR = "server-error"
    UNKNOWN_HOST = "unknown-host"  # the name does not exist
    NO_NETWORK = "no-network"  # no route, or no name server answers
    UNREACHABLE = "unreachable"  # the same for another host, while the site itself answers
    CONNECTION_REFUSED = "connection-refused"
    PROXY = "proxy"
    PROXY_SIGN_IN = "proxy-sign-in"  # 407 from a proxy
    BOT_PROTECTION = "bot-protection"
    TIMEOUT = "timeout"
    NEVER_ENDS = "never-ends"  # a live stream, or a reply of no stated length that goes on for too long
    CUT_SHORT = "cut-short"  # no reply, or part of one
    UNREADABLE = "unreadable"  # a coding that cannot be undone, or a redirect to nowhere
    CERTIFICATE_EXPIRED = "certificate-expired"
    CERTIFICATE = "certificate"
    TOO_LARGE = "too-large"
    ROBOTS = "robots"
    PRIVATE_ADDRESS = "private-address"
    UNWANTED_PAGE = "unwanted-page"
    REDIRECT_LOOP = "redirect-loop"
    ACCOUNT = "account"  # it is about the account that is signed in
    WRONG_REPLY = "wrong-reply"  # the status says that all is well, and the evidence that it is not the file


class Verdict(StrEnum):
    """What the rules say of an address. All but the first two leave it out, and are stored as the reason."""

    FETCH = "fetch"
    FETCH_UNLESS_PAGE = "fetch-unless-page"
    OUTSIDE = "outside"
    MENTIONED = "mentioned"
    OTHER_HOST = "other-host"
    EXCLUDED = "excluded"
    REMOVED_FOR_GOOD = "removed-for-good"
    NOFOLLOW = "nofollow"
    ACTION = "action"
    MACHINE = "machine"
    TRACKER = "tracker"
    TOO_DEEP = "too-deep"
    ENDLESS = "endless"
    TOO_MANY = "too-many"
    EDITING = "editing"
    HISTORY = "history"
    PRINT = "print"
    TOOLS = "tools"
    REPLIES = "replies"
    SORTING = "sorting"
    CALENDAR = "calendar"


# The kinds of page that a site makes for editors and machines. The user can have each copied after all.
VIEWS = (
    Verdict.EDITING,
    Verdict.HISTORY,
    Verdict.PRINT,
    Verdict.TOOLS,
    Verdict.REPLIES,
    Verdict.SORTING,
    Verdict.CALENDAR,
)
SURPLUS = "surplus"  # the cause of the problem that lists such pages in a copy which already holds them
