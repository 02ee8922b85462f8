"""How long, how often and how much. Each default lies above real use."""

from dataclasses import dataclass

from mirror_gui.store.site import MEGABYTE

KILOBYTE = 1024


@dataclass(frozen=True, slots=True)
class Limits:
    connect_seconds: float = 10  # for each of a host's addresses
    answer_seconds: float = 30  # from the request to the first byte of the reply
    stall_seconds: float = 15  # silence in the middle of a reply
    # A reply drips when `drip_seconds` pass without `drip_bytes` arriving. A slow video does not.
    drip_seconds: float = 60
    drip_bytes: int = 32 * KILOBYTE
    endless_seconds: float = 15 * 60  # for a reply of no stated length, such as a radio stream

    attempts: int = 3  # a timeout counts as two
    backoff_seconds: float = 0.2  # doubles with each attempt
    retry_after_seconds: float = 60  # a server that asks for a longer wait is left for the next run
    redirects: int = 20

    host_failures: int = 6  # in a row, before a host's remaining requests fail at once
    site_failures: int = 30  # the same for the site's own host
    host_patience_seconds: float = 90  # or this long with nothing but failures
    host_rest_seconds: float = 30  # then one request may try again

    decompressed_bytes: int = 256 * MEGABYTE  # growth by decompression, where no size limit is set
    resume_bytes: int = MEGABYTE  # smaller downloads simply start again
    partial_days: float = 14  # how long an unfinished download is kept
