"""Runs a proxy auto-configuration (PAC) file in a process of its own, since a script may never end."""

import multiprocessing
import os
import re
import signal
import urllib.request
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

ANSWER_SECONDS = 30.0
_DOWNLOAD_SECONDS = 5
_MOST_BYTES = 4 * 1024 * 1024

# The interpreter offers the environment and modules on the disk. A browser's offers neither.
_CONFINE = """
(function (all, call) {
  all.call_python = function (name) {
    if (typeof name === "string" && name[0] + name[1] + name[2] !== "duk") return call.apply(null, arguments);
  };
  all.process = all.require = undefined;
})(globalThis, call_python);
"""


class ScriptFailed(Exception):
    """The file could not be read or run. The argument says why, in plain words."""


class ProxyScript:
    """One PAC file. Only one thread at a time may ask it."""

    def __init__(self, address: str) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far = context.Pipe()
        self._process = context.Process(target=_serve, args=(address, far), name="pac", daemon=True)
        self._process.start()
        far.close()
        self._failure = ""

    def answer(self, url: str, host: str) -> str:
        """What FindProxyForURL returns, such as "PROXY a:8080; DIRECT"."""
        if not self._failure:
            try:
                self._pipe.send((url, host))
                is_answered = self._pipe.poll(ANSWER_SECONDS)
                answer, failure = self._pipe.recv() if is_answered else ("", "does not finish")
            except (OSError, EOFError):
                is_answered, answer, failure = False, "", "could not be run"
            if not is_answered:
                self._failure = failure
                self.close()
            if failure:
                raise ScriptFailed(failure)
            return str(answer)
        raise ScriptFailed(self._failure)

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(address: str, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    script, failure = None, "has a mistake in it"
    try:
        text = _read(address).decode("utf-8-sig", "replace")
    except Exception:
        failure = "could not be fetched"
    else:
        from pypac.parser import PACFile

        for name in os.environ.keys() - {"SYSTEMROOT", "TZ"}:
            del os.environ[name]
        with suppress(Exception):
            script = PACFile(f"{_CONFINE}{text}\n;void 0;")
    with suppress(EOFError, OSError):
        while question := pipe.recv():
            answer = None
            with suppress(Exception):
                answer = script and script.find_proxy_for_url(*question)
            pipe.send((answer, "") if isinstance(answer, str) else ("", failure))


def _read(address: str) -> bytes:
    if not re.match(r"(?:https?|file|data):", address, re.IGNORECASE):
        address = Path(address).absolute().as_uri()
    from mirror_gui.fetch.tls import tls_context

    direct = urllib.request.ProxyHandler({})
    opener = urllib.request.build_opener(direct, urllib.request.HTTPSHandler(context=tls_context()))
    with opener.open(address, timeout=_DOWNLOAD_SECONDS) as reply:
        return bytes(reply.read(_MOST_BYTES))
