import plistlib
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from mirror_gui.app import autostart
from mirror_gui.errors import MirrorError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="written with POSIX paths")


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A user's usual folders, with no MIRROR_GUI_HOME."""
    monkeypatch.delenv("MIRROR_GUI_HOME")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def installed(monkeypatch):
    def on(platform, executable="/opt/app/mirror-gui", frozen=True):
        monkeypatch.setattr(
            autostart, "sys", SimpleNamespace(platform=platform, executable=executable, frozen=frozen)
        )

    return on


def written(folder):
    (file,) = (each for each in folder.rglob("*") if each.is_file())
    return file


@pytest.mark.parametrize(
    ("platform", "folder"), [("linux", ".config/autostart"), ("darwin", "Library/LaunchAgents")]
)
def test_it_is_switched_on_and_off(user, installed, platform, folder):
    installed(platform)
    assert not autostart.is_enabled()
    autostart.set_enabled(True)
    assert autostart.is_enabled()
    assert written(user).parent == user / folder
    autostart.set_enabled(False)
    autostart.set_enabled(False)
    assert not autostart.is_enabled()


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("/opt/app/mirror-cli", "/opt/app/mirror-gui"),
        ("/My Apps/100%/mirror-gui", '"/My Apps/100%%/mirror-gui"'),
        ('/a"$b\\c/mirror-gui', r'"/a\\"\\$b\\\\c/mirror-gui"'),
    ],
)
def test_the_desktop_entry_is_quoted(user, installed, program, expected):
    installed("linux", program)
    autostart.set_enabled(True)
    assert f"\nExec={expected} --tray\n" in written(user).read_text()


def test_the_launch_agent_runs_the_script_of_this_environment(user, installed):
    installed("darwin", sys.executable, frozen=False)
    autostart.set_enabled(True)
    agent = plistlib.loads(written(user).read_bytes())
    assert agent["ProgramArguments"] == [str(Path(sys.executable).with_name("mirror-gui")), "--tray"]
    assert agent["RunAtLoad"] and "KeepAlive" not in agent


def test_switching_it_off_in_the_desktops_settings_is_noticed(user, installed, monkeypatch):
    installed("linux")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(user / "settings"))
    autostart.set_enabled(True)
    with written(user / "settings").open("a") as entry:
        entry.write("Hidden=true\n")
    assert not autostart.is_enabled()


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_a_chosen_data_folder_keeps_the_usual_ones_untouched(
    tmp_path, data_home, installed, monkeypatch, platform
):
    installed(platform)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    autostart.set_enabled(True)
    assert autostart.is_enabled()
    assert "--tray" in written(data_home).read_text()
    assert not list(tmp_path.iterdir())


def test_the_windows_command_is_quoted_and_bounded(data_home, installed):
    installed("win32", "/Program Files/mirror-gui.exe")
    autostart.set_enabled(True)
    assert written(data_home).read_text() == '"/Program Files/mirror-gui.exe" --tray'
    installed("win32", "/deep" * 60 + "/mirror-gui.exe")
    with pytest.raises(MirrorError, match="so long a path"):
        autostart.set_enabled(True)


def test_an_unwritable_folder_is_explained(user, installed):
    installed("linux")
    (user / ".config").touch()
    with pytest.raises(MirrorError, match="could not be changed"):
        autostart.set_enabled(True)
