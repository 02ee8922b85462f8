"""The rules of the builds. The builds themselves are tried by `run.py wheel` and `run.py package`."""

import re
import sys
import zipfile
from importlib import import_module, metadata

import pytest

import run
from mirror_gui.cli.main import COMMAND_MODULES


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(run.PACKAGING)
    return import_module


def test_modules_that_are_imported_by_name_are_included(script):
    wanted = {f"mirror_gui.cli.commands.{name}" for name in COMMAND_MODULES} | {
        "mirror_gui.browser_helper.helper"
    }
    assert wanted <= set(script("contents").own_modules())


def test_no_qt_module_that_the_app_imports_is_left_out(script):
    source = "".join(file.read_text("utf-8") for file in (run.ROOT / "mirror_gui").rglob("*.py"))
    imported = set(re.findall(r"PySide6\.Qt\w+", source))
    assert "PySide6.QtWebEngineCore" in imported
    assert not imported & set(script("contents").UNUSED_MODULES)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("PySide6/Qt/plugins/platforms/libqoffscreen.so", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6/plugins/imageformats/qico.dll", True),
        ("PySide6/plugins/imageformats/qicns.dll", False),
        ("PySide6/Qt/plugins/position/libqtposition_nmea.so", False),
        ("PySide6/Qt6Pdf.dll", False),
        ("PySide6/Qt/lib/QtPdf.framework/Versions/A/QtPdf", False),
        ("PySide6/Qt/lib/libQt6Quick.so.6", True),
        ("PySide6/Qt/translations/qtbase_de.qm", False),
        ("PySide6/Qt/translations/qtwebengine_locales/de.pak", False),
        ("PySide6/Qt/translations/qtwebengine_locales/en-US.pak", True),
        ("PySide6/Qt/resources/qtwebengine_resources.pak", True),
        ("mirror_gui/resources/icons/app.svg", True),
    ],
)
def test_only_the_used_parts_of_qt_are_kept(script, name, wanted):
    assert script("contents").is_wanted(name, "/venv/" + name) is wanted


def test_system_libraries_stay_with_the_system_unless_desktops_lack_them(script):
    names = ["libssl.so.3", "libstdc++.so.6", "libxcb-cursor.so.0", "libpython3.11.so.1.0"]
    kept = script("contents").pruned([(name, f"/usr/lib/{name}", "BINARY") for name in names])
    assert [entry[0] for entry in kept] == names[2:]


def test_notices_are_found_from_module_and_file_names(script):
    notices = script("notices")
    packages = notices.packages_of(["bs4.element", "lxml/etree.so", "json", "mirror_gui.errors"])
    assert [package.name for package in packages] == ["beautifulsoup4", "lxml"]
    assert "Permission is hereby granted" in notices.package_notice(packages[0])


def test_a_package_without_a_notice_stops_the_build(script, tmp_path):
    (tmp_path / "METADATA").write_text("Name: bare\n")
    with pytest.raises(SystemExit, match="bare comes with no licence file"):
        script("notices").package_notice(metadata.Distribution.at(tmp_path))


def test_a_wheel_without_its_resources_is_noticed(script, tmp_path):
    with zipfile.ZipFile(tmp_path / "some.whl", "w") as wheel:
        wheel.writestr("mirror_gui/__init__.py", "")
    missing = script("check_wheel").left_out_of(tmp_path / "some.whl")
    assert "mirror_gui/resources/icons/app.svg" in missing
    assert "mirror_gui/__init__.py" not in missing


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_the_smoke_test_fails_when_the_app_does(script, tmp_path):
    (tmp_path / "mirror-cli").write_text("""#!/bin/sh\necho '{"outcome": "failed"}'""")
    (tmp_path / "mirror-cli").chmod(0o755)
    with pytest.raises(SystemExit, match="The smoke test failed: the sync gave"):
        script("smoke").check(tmp_path)


@pytest.mark.parametrize("original", [None, "/users/own"])
def test_programs_that_the_app_opens_get_the_users_own_libraries(script, monkeypatch, original):
    frozen_main = script("frozen_main")
    environment = {"LD_LIBRARY_PATH": "/app", "QT_PLUGIN_PATH": "/app/plugins"}
    environment |= {"LD_LIBRARY_PATH_ORIG": original} if original else {}
    monkeypatch.setattr(frozen_main.os, "environ", environment)
    frozen_main.restore_environment()
    assert environment.get("LD_LIBRARY_PATH") == original
    assert "QT_PLUGIN_PATH" not in environment


def test_the_build_tools_are_pinned_and_agree_with_the_lock():
    def pins(file):
        lines = [line for line in file.read_text().splitlines() if not line.startswith("#")]
        return dict(re.fullmatch(r"([\w-]+)==([\w.]+)(?: ; .*)?", line).groups() for line in lines)

    tools, locked = pins(run.PACKAGING / "requirements.lock"), pins(run.LOCK)
    assert "pyinstaller" in tools
    assert {name: locked.get(name, version) for name, version in tools.items()} == tools


@pytest.mark.parametrize("program", ["mirror-cli", "mirror-gui"])
def test_either_packaged_program_is_its_own_browser_helper(script, monkeypatch, program):
    frozen_main = script("frozen_main")
    monkeypatch.setattr(frozen_main, "restore_environment", lambda: None)
    monkeypatch.setattr("sys.executable", f"/opt/site-mirror/{program}")
    monkeypatch.setattr("sys.argv", [program, "--render-pages"])
    monkeypatch.setattr("mirror_gui.browser_helper.helper.main", lambda: sys.exit("the helper ran"))
    with pytest.raises(SystemExit, match="the helper ran"):
        frozen_main.main()
