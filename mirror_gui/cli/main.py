"""mirror-cli: parses a command, runs it, and prints what it returns."""

import errno
import io
import json
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from mirror_gui import __version__
from mirror_gui.app.app import App
from mirror_gui.app.logs import start_logging, unexpected
from mirror_gui.cli.command import Commands, Parser, Result, result_of_error
from mirror_gui.errors import Cancelled, MirrorError
from mirror_gui.progress import Monitor, Progress

COMMAND_MODULES = [
    "syncing",
    "sites",
    "history",
    "changes",
    "travel",
    "folders",
    "moving",
    "reports",
    "outside",
    "outbox",
    "dropbox",
    "proxy",
    "s3",
]
_WITHOUT_THE_ENGINE = {"status": ["sites"], "--version": []}  # the command modules that each needs
JSON_FORMAT = 1
_PIPE_CLOSED = (errno.EPIPE, errno.EINVAL)  # the second is Windows's
# Titles and addresses come from strangers, and a terminal obeys control characters.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    _prepare_output()
    result = _run([word for word in words if word != "--json"], "--json" in words)
    failed = "error" in result.data
    stream = sys.stderr if failed and "--json" not in words else sys.stdout
    try:
        if "--json" in words:
            print(json.dumps({"format": JSON_FORMAT, "outcome": result.outcome, **result.data}), file=stream)
        else:
            for line in result.lines:
                print(_CONTROL.sub("\ufffd", line), file=stream)
        stream.flush()
    except OSError as error:
        if error.errno not in _PIPE_CLOSED:
            raise
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), stream.fileno()
        )  # the reader, such as `head`, has had enough
    return result.exit_status


def build_parser(command: str = "") -> Parser:
    """The parser of all commands or, to start faster, of those up to `command`."""
    parser = Parser(prog="mirror-cli", description="Keeps a working offline copy of a website up to date.")
    parser.add_argument("--version", action="version", version=f"Site Mirror {__version__}")
    commands = Commands(parser)
    for name in _WITHOUT_THE_ENGINE.get(command, COMMAND_MODULES):
        import_module(f"mirror_gui.cli.commands.{name}").register(commands)
        if command in commands:
            break
    return parser


def _prepare_output() -> None:
    """Windows would write to a pipe in a code page that lacks most letters. Cron's locale may be ASCII."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="replace")


def _run(words: list[str], as_json: bool) -> Result:
    try:
        arguments = build_parser(words[0] if words else "").parse_args(words)
        arguments.json = as_json
        app = App(allows_ambient_credentials=True)
        start_logging(app.home, "mirror-cli")
        with _monitor() as monitor:
            result: Result = arguments.handler(app, arguments, monitor)
        return result
    except MirrorError as error:
        return result_of_error(error)
    except (Cancelled, KeyboardInterrupt):
        return result_of_error(MirrorError("Stopped.", "Nothing is lost. Run the command again to finish."))
    except Exception as bug:
        return result_of_error(unexpected(bug))


@contextmanager
def _monitor() -> Iterator[Monitor]:
    """Shows progress on a terminal. Ctrl+C and SIGTERM stop the job at its next safe point."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    monitor = Monitor(_show if on_terminal else None)

    def stop(number: int, _frame: object) -> None:
        if monitor.cancelled.is_set():
            raise KeyboardInterrupt
        monitor.cancel()

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield monitor
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
        if on_terminal:
            _show(Progress(""))


def _show(progress: Progress) -> None:
    width = shutil.get_terminal_size().columns - 1
    counts = f": {progress.done:,} of {progress.total:,}" if progress.total else ""
    sys.stderr.write(f"\r{_CONTROL.sub('', progress.step + counts):<{width}.{width}}\r")
    sys.stderr.flush()
