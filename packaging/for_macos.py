"""The disk image, from which the app is dragged to Applications."""

import shutil
import subprocess
from pathlib import Path

from product import NAME, NOTICES, WORK, download


def disk_image(app: Path, quick: bool) -> Path:
    folder, file = WORK / "dmg", download("macos", ".dmg")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(NOTICES, folder / "Licences")
    subprocess.run(["ditto", app, folder / app.name], check=True)  # it keeps links and signatures
    (folder / "Applications").symlink_to("/Applications")
    options = ["-volname", NAME, "-fs", "HFS+", "-format", "UDZO" if quick else "ULMO"]
    subprocess.run(["hdiutil", "create", "-ov", *options, "-srcfolder", folder, file], check=True)
    return file
