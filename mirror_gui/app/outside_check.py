"""Adds to a link report what other sites say of the links to them, and remembers their answers."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import msgspec

from mirror_gui.app.app import App
from mirror_gui.app.reports import viewing
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.link_check import Answer, Health, ask_all, checking_client
from mirror_gui.index.outside_links import links_out
from mirror_gui.links.tokens import HIDDEN, has_form_token
from mirror_gui.model.findings import Finding, Problem, Report
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.store.jsonfile import write_json
from mirror_gui.sync.actions import acts

_HOUR = 3600
_KEPT_SECONDS = {Health.ALIVE: 7 * 24 * _HOUR, Health.DEAD: 24 * _HOUR, Health.REFUSED: _HOUR}
_NOT_OPENED = Answer(Health.UNKNOWN, "Opening it may do something, such as unsubscribing.")
_NOT_ASKED = Answer(Health.UNKNOWN, "There is no recent answer from its site.")
_THIS_COMPUTER = re.compile(r"localhost|127(\.\d+){3}|::1")
_Cache = dict[str, tuple[float, Health, str]]  # by the hash of an address, which may hold a token


def with_outside_links(
    app: App, site: Site, report: Report, monitor: Monitor, *, may_ask: bool = True
) -> Report:
    """Without `may_ask` it uses no network, and what has no recent answer counts as not checked."""
    with viewing(app, site) as (public, store):
        links = list(links_out(public, store, monitor))
    answers = _answers(app, site, dict.fromkeys(link.url for link in links), may_ask, monitor)
    findings = list(report.findings)
    for link in links:
        health, cause = answers[link.url]
        if health is Health.DEAD:
            findings.append(Finding(Problem.DEAD_OUTSIDE, *link, cause))
        elif health is not Health.ALIVE:
            findings.append(
                Finding(Problem.NOT_CHECKED, *link, f"Could not check: {cause[0].lower()}{cause[1:]}")
            )
    order = list(Problem)
    findings.sort(key=lambda finding: (order.index(finding.problem), finding))
    return replace(report, findings=tuple(findings), outside=len(answers))


def _answers(
    app: App, site: Site, urls: Collection[str], may_ask: bool, monitor: Monitor
) -> dict[str, Answer]:
    file, now = app.site_folder(site) / "outside-answers.json", app.clock()
    cache = _still_good(file, now)
    answers = {url: Answer(*cache[_key(url)][1:]) for url in urls if _key(url) in cache}
    answers |= {url: _NOT_OPENED for url in urls if acts(url) or has_form_token(url) or HIDDEN in url}
    wanted = [url for url in urls if url not in answers]
    if not may_ask:
        return answers | dict.fromkeys(wanted, _NOT_ASKED)
    try:
        with (
            _clients(app, site, monitor) as client_for,
            closing(ask_all(wanted, client_for, monitor)) as asked,
        ):
            monitor.report("Asking other sites", len(answers), len(urls))
            for url, answer in asked:
                answers[url], cache[_key(url)] = answer, (now, *answer)
                monitor.report("Asking other sites", len(answers), len(urls))
    finally:  # a cancelled check goes on where it stopped
        write_json(file, cache)
    return answers


def _key(url: str) -> str:
    return hashlib.sha256(url.encode(errors="replace")).hexdigest()[:32]


def _still_good(file: Path, now: float) -> _Cache:
    with suppress(OSError, msgspec.DecodeError):
        stored = msgspec.json.decode(file.read_bytes(), type=_Cache)
        return {
            key: each for key, each in stored.items() if 0 <= now - each[0] < _KEPT_SECONDS.get(each[1], 0)
        }
    return {}


@contextmanager
def _clients(app: App, site: Site, monitor: Monitor) -> Iterator[Callable[[str], Client]]:
    """Gives the client for an address. None has the site's password or cookies.

    As in a sync, only a site on a private network may lead there. A folder with no address is on this
    computer, so its own links to this computer are asked, and nothing else that is private.
    """
    with ExitStack() as held:

        def client(site_url: str) -> Client:
            scratch = held.enter_context(TemporaryDirectory(dir=app.home, ignore_cleanup_errors=True))
            made = checking_client(Path(scratch), monitor, site_url, app.limits, app.proxy_sign_ins)
            return held.enter_context(made)

        usual = client(site.address or "https://site.invalid/")
        local = usual if site.address else client("http://127.0.0.1/")
        yield lambda url: local if _THIS_COMPUTER.fullmatch(urlsplit(url).hostname or "") else usual
