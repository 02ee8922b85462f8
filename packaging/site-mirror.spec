"""PyInstaller's recipe: two executables that share one folder of libraries. make.py runs it."""

import os
import sys

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

import contents
import notices
from product import APP, BUNDLE_ID, HERE, ICON, NAME, NOTICES, PACKAGE, PROGRAMS, ROOT, VERSION

found = Analysis(
    [str(HERE / "frozen_main.py")],
    pathex=[str(ROOT)],
    # filelock and compiled modules import these by name.
    hiddenimports=[*contents.own_modules(), *collect_submodules("filelock"), "_cffi_backend"],
    # keyring finds its back ends through its entry points. dukpy runs PAC files.
    datas=contents.own_data() + copy_metadata("keyring") + collect_data_files("dukpy", subdir="jsruntime"),
    excludes=contents.UNUSED_MODULES,
)
binaries, datas = contents.pruned(found.binaries), contents.pruned(found.datas)
notices.gather(NOTICES, [entry[0] for entry in found.pure], [entry[:2] for entry in binaries])
if sys.platform == "darwin":  # Nothing can be added to a bundle once it is signed.
    datas += [(os.path.join(NOTICES.name, file.name), str(file), "DATA") for file in NOTICES.iterdir()]

modules = PYZ(found.pure)
executables = [
    EXE(
        modules,
        found.scripts,
        exclude_binaries=True,
        name=program,
        console=program == "mirror-cli",
        icon=None if sys.platform == "linux" else str(ICON),
    )
    for program in PROGRAMS
]
folder = COLLECT(*executables, binaries, datas, name=PACKAGE)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=APP.name,
        icon=str(ICON),
        bundle_identifier=BUNDLE_ID,
        version=VERSION,
        info_plist={
            "CFBundleDisplayName": NAME,
            "CFBundleExecutable": "mirror-gui",
            "LSBackgroundOnly": False,  # PyInstaller would set it, because of mirror-cli
            "LSApplicationCategoryType": "public.app-category.productivity",
            "NSHighResolutionCapable": True,
        },
    )
