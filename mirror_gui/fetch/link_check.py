"""Asks other sites whether addresses still exist: one request at a time for each host, and no download."""

import queue
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from mirror_gui.fetch.auth import ProxyPasswords
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.errors import FetchError, describe
from mirror_gui.fetch.messages import Crashed, Downloaded, Failed, Limits, Request
from mirror_gui.links.addresses import host_of
from mirror_gui.model.reasons import Fault
from mirror_gui.progress import Monitor

PAUSE_SECONDS = 0.25  # between two requests to one host
_HOSTS_AT_ONCE = 8
_MOST_SETBACKS = 3  # in a row, after which a host is left alone
_SETBACKS = (Fault.BUSY, Fault.TIMEOUT)
_REFUSALS = (Fault.FORBIDDEN, Fault.SIGN_IN, Fault.BUSY, Fault.ROBOTS)
_HAS_A_BODY = (Fault.TOO_LARGE, Fault.NEVER_ENDS)


class Health(StrEnum):
    ALIVE = "alive"
    DEAD = "dead"
    REFUSED = "refused"  # the server answered, but would not say
    UNKNOWN = "unknown"


class Answer(NamedTuple):
    health: Health
    cause: str = ""  # a sentence


def checking_client(
    folder: Path, monitor: Monitor, site_url: str, usual: Limits, proxy_passwords: ProxyPasswords
) -> Client:
    """A client that waits less than a sync's, tries once, and signs in to nothing but a proxy."""
    answer_seconds = min(usual.answer_seconds, 15)
    limits = replace(
        usual, attempts=1, answer_seconds=answer_seconds, retry_after_seconds=10, crawl_delay_seconds=10
    )
    return Client(
        folder,
        monitor,
        site_url=site_url,
        limits=limits,
        proxy_passwords=proxy_passwords,
        before_own_account=_stay_anonymous,
    )


def _stay_anonymous(_account: str) -> None:
    raise FetchError(Fault.SIGN_IN, "HTTP 401")


def ask_all(
    urls: Iterable[str], client_for: Callable[[str], Client], monitor: Monitor
) -> Generator[tuple[str, Answer], None, None]:
    """Gives each address with its answer, as they arrive."""
    by_host: dict[str, list[str]] = defaultdict(list)
    for url in urls:
        by_host[host_of(url)].append(url)
    replies: queue.SimpleQueue[tuple[str, Failed | None] | BaseException] = queue.SimpleQueue()
    stop = threading.Event()

    def visit(addresses: list[str]) -> None:
        try:
            for reply in _in_turn(addresses, client_for(addresses[0]), stop):
                replies.put(reply)
        except BaseException as error:
            replies.put(error)

    nameless, is_online = [], False
    pool = ThreadPoolExecutor(_HOSTS_AT_ONCE, "link-check")
    try:
        for addresses in sorted(by_host.values(), key=len, reverse=True):
            pool.submit(visit, addresses)
        for _ in range(sum(map(len, by_host.values()))):
            if isinstance(reply := monitor.next_from(replies), BaseException):
                raise reply
            url, failure = reply
            if failure and failure.fault is Fault.UNKNOWN_HOST:
                nameless.append((url, failure))
                continue
            answer = _answer(failure)
            is_online |= answer.health is not Health.UNKNOWN and _is_on_the_internet(url)
            yield url, answer
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    # With no network, some systems call every name unknown. So may all do with a name on an intranet.
    for url, failure in nameless:
        is_gone = is_online and _is_on_the_internet(failure.request.url)
        yield url, Answer(Health.DEAD, "There is no site of that name.") if is_gone else _answer(failure)


def _in_turn(urls: list[str], client: Client, stop: threading.Event) -> Iterator[tuple[str, Failed | None]]:
    setbacks: list[Failed] = []
    with client.on_this_thread(stop):
        for number, url in enumerate(urls):
            if len(setbacks) >= _MOST_SETBACKS:
                yield url, replace(setbacks[-1], detail="for earlier links")
                continue
            if number and stop.wait(PAUSE_SECONDS):
                return
            # Not HEAD, which many servers answer wrongly. The reply is dropped at its first byte.
            _, reply = client.follow(Request(url, max_bytes=0, obey_robots=True))
            if isinstance(reply, Crashed):
                raise reply.error
            if isinstance(reply, Downloaded):
                reply.file.unlink()
            failure = reply if isinstance(reply, Failed) and reply.fault not in _HAS_A_BODY else None
            setbacks = [*setbacks, failure] if failure and failure.fault in _SETBACKS else []
            yield url, failure


def _answer(failure: Failed | None) -> Answer:
    if failure is None:
        return Answer(Health.ALIVE)
    if failure.fault is Fault.NOT_FOUND:
        return Answer(Health.DEAD, f"The other site has no such page ({failure.detail}).")
    detail = f" ({failure.detail})" if failure.detail.startswith(("HTTP", "for ")) else ""
    health = Health.REFUSED if failure.fault in _REFUSALS else Health.UNKNOWN
    return Answer(health, f"{describe(failure.fault)[0]}{detail}.")


def _is_on_the_internet(url: str) -> bool:
    """Whether its host is a name that public name servers would know."""
    *labels, last = (urlsplit(url).hostname or "").split(".")
    return bool(labels) and not last.isdigit() and last not in ("local", "lan", "internal", "corp", "home")
