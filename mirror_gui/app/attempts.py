"""The syncs that failed, were held or fell short. They make no version, so History lists them from here."""

from typing import NamedTuple

import msgspec

from mirror_gui.app.app import App
from mirror_gui.app.status import Time
from mirror_gui.errors import Outcome
from mirror_gui.model.site import Site
from mirror_gui.store.jsonfile import JsonFile

MOST_ATTEMPTS = 200


class Attempt(NamedTuple):
    """One sync, or several in a row that ended alike."""

    outcome: Outcome
    reason: str
    time: Time
    until: Time
    times: int = 1


def attempts_of(app: App, site: Site) -> list[Attempt]:
    """Oldest first."""
    try:
        return msgspec.convert(_file(app, site).get("attempts", []), list[Attempt])
    except msgspec.ValidationError:
        return []


def note_attempt(app: App, site: Site, outcome: Outcome, reason: str, previous_at: float, now: float) -> None:
    """`previous_at`: when the sync before it ended, however that went."""
    attempts, attempt = attempts_of(app, site), Attempt(outcome, reason, now, now)
    if attempts and attempts[-1][:2] == attempt[:2] and attempts[-1].until == previous_at:
        earlier = attempts.pop()
        attempt = earlier._replace(until=now, times=earlier.times + 1)
    _file(app, site).set("attempts", [*attempts, attempt][-MOST_ATTEMPTS:])


def _file(app: App, site: Site) -> JsonFile:
    return JsonFile(app.site_folder(site) / "attempts.json")
