"""What commands have in common: how one is declared, its usual arguments, and what it returns."""

import argparse
import math
import re
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NoReturn

from mirror_gui.app.app import App
from mirror_gui.errors import MirrorError, Outcome, Remedy, UsageError
from mirror_gui.model.exports import Export
from mirror_gui.progress import Monitor
from mirror_gui.redaction import redacted_input
from mirror_gui.words import counted

EXIT_STATUS = {
    Outcome.DONE: 0,
    Outcome.PARTIAL: 1,
    Outcome.HELD: 1,
    Outcome.OFFLINE: 3,
    Outcome.BUSY: 3,
    Outcome.FAILED: 3,
}
WRONG_USAGE = 2
_HOW_TO_ASK = {
    "rebuild": "Run: mirror-cli sync SITE --rebuild",
    "take-over": "Run sync with --take-over",
    "sign-in": "Option: --user NAME",
    "proxy-sign-in": "Run: mirror-cli proxy login --user NAME",
    "dropbox-sign-in": "Run: mirror-cli dropbox login",
    "s3-keys": "Run: mirror-cli s3 keys PLACE ACCESS_KEY_ID",
}


@dataclass(frozen=True, slots=True)
class Result:
    data: dict[str, Any] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    outcome: Outcome = Outcome.DONE
    status: int | None = None  # where it does not follow from the outcome

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.outcome] if self.status is None else self.status


Handler = Callable[[App, argparse.Namespace, Monitor], Result]


class Parser(argparse.ArgumentParser):
    """A parser that raises UsageError, so that --json covers wrong usage too."""

    def error(self, message: str) -> NoReturn:
        message = " ".join(map(redacted_input, message.split(" ")))
        raise UsageError(f"{message[:1].upper()}{message[1:]}.", f"See “{self.prog} --help”.")


class Commands:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._choices = parser.add_subparsers(metavar="COMMAND", required=True)

    def __contains__(self, name: str) -> bool:
        return name in self._choices.choices

    def add(self, name: str, handler: Handler, help: str) -> argparse.ArgumentParser:
        parser = self._choices.add_parser(name, help=help, description=help, allow_abbrev=False)
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.set_defaults(handler=handler)
        return parser

    def group(self, name: str, help: str) -> "Commands":
        return Commands(self._choices.add_parser(name, help=help, description=help))


def with_remedy(advice: str, remedy: Remedy | None) -> str:
    """The advice, followed by how to ask for its remedy."""
    return f"{advice} ({_HOW_TO_ASK.get(remedy, f'Option: --{remedy}')})" if remedy else advice


def result_of_error(error: MirrorError) -> Result:
    remedy = error.remedy and error.remedy.value
    data = {"headline": error.headline, "advice": error.advice, "detail": error.detail, "remedy": remedy}
    lines = [error.headline, with_remedy(error.advice, error.remedy)]
    lines.append(error.detail and f"Details: {error.detail}")
    status = WRONG_USAGE if isinstance(error, UsageError) else None
    return Result({"error": data}, [line for line in lines if line], error.outcome, status)


def number(kind: type[int] | type[float], least: float, most: float = math.inf) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if least <= (value := kind(text)) <= most and math.isfinite(value):
                return value
        except ValueError:
            pass
        limits = f"from {least:g} to {most:g}" if most < math.inf else f"of {least:g} or more"
        raise argparse.ArgumentTypeError(f"“{text}” is not a number {limits}")

    return parse


def byte_size(text: str) -> int:
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([kmg]?)b?", text.strip().lower())):
        raise argparse.ArgumentTypeError(f"“{text}” is not a size such as 500KB, 20MB or 2GB")
    return int(float(found[1]) * 1024 ** " kmg".index(found[2] or " "))


def iso_time(moment: float) -> str | None:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


def local_time(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M") if moment else "never"


def add_site_argument(parser: ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="a site's name or its folder")


def add_overwrite_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files that Site Mirror did not write"
    )


def exported(export: Export, noun: str) -> Result:
    data = {
        "place": str(export.place),
        "files": export.files,
        "entries": export.entries,
        "notes": export.notes,
    }
    return Result(data, [f"Wrote {counted(export.entries, noun)} to {export.place}.", *export.notes])
