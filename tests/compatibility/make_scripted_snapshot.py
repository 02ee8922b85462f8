"""Writes first_release_scripted.json: copies of sites with scripts, one of them made with --browser.

That file is never made again with newer code. It was made on Linux, from the top of this clone, with

    PYTHONPATH=CHECKOUT_OF_ca5eed6 python tests/compatibility/make_scripted_snapshot.py
"""

import os
import tempfile
from pathlib import Path

from make_snapshot import HERE, LoopbackSite, pack, run

from tests.compatibility.scripted_site import BUILT, SCRIPTED, routes

with tempfile.TemporaryDirectory() as temporary, LoopbackSite() as server:
    root = Path(temporary).resolve()
    os.chdir(root)
    os.environ |= {"MIRROR_GUI_HOME": str(root / "home"), "http_proxy": server.url, "no_proxy": ""}
    for month in (1, 2):
        server.routes |= routes(price=month * 10)
        run(f"sync {SCRIPTED} copy", month)
        run(f"sync {BUILT} built --browser", month)
    pack(root, HERE / "first_release_scripted.json")
