"""Publishes a site through the Dropbox stand-in, counts the calls, and compares it with a local copy."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.sync.manifest import MANIFEST
from tests.support.dropbox_stand_in.server import Server, StandIn
from tests.support.dropbox_stand_in.signing_in import sign_in


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.dropbox_calls", description=__doc__)
    parser.add_argument("address", help="a site that is served on this computer")
    parser.add_argument("page", type=Path, help="the file of one of its pages, to edit and put back")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Server() as server:
        authority = Path(scratch, "authority.pem")
        os.environ.update(server.environment, MIRROR_GUI_HOME=f"{scratch}/data", SSL_CERT_FILE=str(authority))
        server.start(authority)
        sign_in(App(), server.stand_in, use_keyring=False)
        original = options.page.read_bytes()
        try:
            for run in ("First run", "Unchanged", "Unchanged again", "One page changed"):
                if run == "One page changed":
                    options.page.write_bytes(original + b"<p>Changed.</p>")
                _measure(run, options.address, server.stand_in, Path(scratch, "copy"))
        finally:
            options.page.write_bytes(original)
            server.shutdown()


def _measure(run: str, address: str, stand_in: StandIn, folder: Path) -> None:
    stand_in.take_calls()
    for place in ("dropbox:/Copy", str(folder)):
        command = [sys.executable, "-m", "mirror_gui.cli", "sync", address, place, "--this-host-only"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    files = (file for file in folder.rglob("*") if file.is_file())
    local = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
    remote = stand_in.tree.files("/Copy")
    del local[MANIFEST], remote[MANIFEST]  # each names its own site
    if local != remote:
        sys.exit(f"{run}: the copies differ.")
    calls, sent = stand_in.calls, stand_in.bytes_received
    print(f"{run}: {calls.total()} calls, {sent:,} bytes sent; {len(local):,} files identical")
    for route, count in calls.items():
        print(f"  {count:3} {route}")


if __name__ == "__main__":
    main()
