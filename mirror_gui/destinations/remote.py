"""What the backends that talk to a service have in common: waiting, Cancel and network errors."""

import random
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from mirror_gui.disk import write_atomically
from mirror_gui.errors import MirrorError, OfflineError, Remedy
from mirror_gui.fetch.errors import FetchError
from mirror_gui.model.reasons import Fault
from mirror_gui.progress import Monitor

T = TypeVar("T")
ATTEMPTS = 6
FIRST_WAIT = 1.0  # seconds, doubled each time
TIMEOUT = 100  # seconds, for each read and write
TRY_LATER = "Try again in a few minutes. What is already there is not sent again."


def attempts(monitor: Monitor) -> Iterator[int]:
    """Counts attempts, and waits a little longer before each but the first."""
    for attempt in range(ATTEMPTS):
        if attempt:
            monitor.sleep(FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(0.5, 1))
        yield attempt


def wait_to_poll(monitor: Monitor, polls_so_far: int) -> None:
    monitor.sleep(FIRST_WAIT * min(3, (polls_so_far + 1) / 4))


def unless_cancelled(work: Callable[[], T], monitor: Monitor) -> T:
    """Runs a request on a thread that Cancel can leave behind, since it cannot be interrupted."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    monitor.check()
    threading.Thread(target=run, name="request", daemon=True).start()
    return monitor.wait_for(future)


def network_error(service: str, error: Exception) -> MirrorError:
    """What to say if a connection goes on failing. Raises at once what asking again cannot mend.

    Details never quote a library's message, which could hold a token.
    """
    failure = error.__cause__
    if not isinstance(failure, FetchError):
        return MirrorError(f"The connection to {service} keeps failing.", TRY_LATER, type(error).__name__)
    if failure.fault is Fault.PROXY_SIGN_IN:  # asking again could lock the account
        if said := failure.explanation:
            raise MirrorError(said.headline, said.advice) from None
        advice = f"Sign in to it, so that Site Mirror can reach {service}."
        raise MirrorError(f"{failure.detail}.", advice, remedy=Remedy.PROXY_SIGN_IN) from None
    if failure.fault is Fault.PROXY:
        advice = f"Check this computer’s proxy settings, or ask for {service} to be allowed."
        return MirrorError(f"{failure.detail}.", advice)
    if failure.fault in (Fault.CERTIFICATE, Fault.CERTIFICATE_EXPIRED):
        advice = "Check this computer’s date, and whether the network wants you to sign in first."
        headline = f"The security certificate of {service} could not be verified."
        raise MirrorError(headline, advice, failure.detail) from None
    if failure.fault is Fault.UNKNOWN_HOST:  # also the answer of Windows and macOS when they are offline
        advice = "This computer seems to be offline, or does not know that name."
        return OfflineError(f"{service} cannot be reached.", advice, failure.detail)
    if failure.fault is Fault.NO_NETWORK:
        return OfflineError(
            f"{service} cannot be reached.", "This computer seems to be offline.", failure.detail
        )
    return MirrorError(f"No connection to {service} could be made.", TRY_LATER, failure.detail)


def impostor(service: str, detail: str) -> MirrorError:
    """The error for an answer that the service would not give, such as a web page."""
    advice = "If this network has a sign-in page, open a browser and sign in. A firewall may also do this."
    return MirrorError(f"Something other than {service} answered.", advice, detail)


def keep_record(file: Path, data: bytes) -> None:
    """Writes a cache file. It only saves calls, so a failure is no error."""
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, data)
