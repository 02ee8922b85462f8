import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run

ABSENT = run.Need("libabsent.so.1", "libabsent1", "absent-libs")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="system libraries are a matter for Linux")


def test_the_lock_pins_every_dependency_and_names_no_host():
    text = run.LOCK.read_text()
    assert not re.search(r"://|^-", text, re.MULTILINE)
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    versions = {canonicalize_name(pin.name): str(pin.specifier) for pin in pins}
    project = tomllib.loads((run.ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        pinned = versions[canonicalize_name(wanted.name)]
        assert pinned.startswith("==") and pinned[2:] in wanted.specifier, wanted


def test_an_old_python_is_told_what_to_do():
    ast.parse(Path(run.__file__).read_bytes(), feature_version=(3, 6))
    script = "import runpy, sys; sys.version_info = (3, 9, 6); runpy.run_path(sys.argv[1])"
    result = subprocess.run([sys.executable, "-c", script, run.__file__], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Site Mirror needs Python 3.11 or newer")


def test_a_python_without_ensurepip_is_told_what_to_do(clone, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=r"apt-get install python3\.\d+-venv"):
        run.set_up()


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name, path in {"ROOT": "", "VENV": ".venv", "LOCK": "lock", "STAMP": ".venv/stamp"}.items():
        monkeypatch.setattr(run, name, tmp_path / path)
    run.LOCK.write_text("one==1")
    return tmp_path


@pytest.fixture
def steps(clone, monkeypatch):
    """What set-up does, with the slow parts only noted."""
    done = []

    def create():
        done.append("create")
        for name in ("python", "pip"):
            Path(run.tool(name)).parent.mkdir(parents=True, exist_ok=True)
            Path(run.tool(name)).touch()

    monkeypatch.setattr(run, "create_venv", create)
    monkeypatch.setattr(
        run,
        "succeeds",
        lambda command: done.append("compile" if "compileall" in command else command[-1]) or True,
    )
    return done


def test_set_up_works_only_when_something_changed(steps, clone, monkeypatch):
    run.set_up()
    run.set_up()
    assert steps == ["create", ".[dev]", "compile"]
    run.LOCK.write_text("one==2")
    run.set_up()
    assert steps[3:] == [".[dev]", "compile"]
    monkeypatch.setattr(run, "ROOT", clone / "elsewhere")
    run.set_up()
    assert steps[5:] == ["create", ".[dev]", "compile"]


def test_the_tools_are_installed_only_when_they_are_wanted(steps):
    for with_tools in (False, False, True, False, True):
        run.set_up(with_tools)
    assert steps == ["create", ".", "compile", ".[dev]", "compile"]


@pytest.mark.parametrize(("status", "lines"), [(0, 0), (1, run.LINES_OF_A_FAILURE)])
def test_a_step_is_quiet_unless_it_fails(capfd, status, lines):
    talks = f"print(*range(300), sep=chr(10)); raise SystemExit({status})"
    assert run.succeeds([sys.executable, "-c", talks]) == (status == 0)
    assert capfd.readouterr().err.split() == [str(number) for number in range(300 - lines, 300)]


@on_linux
@pytest.mark.parametrize("command", [[run.__file__], ["-m", "mirror_gui.ui"]])
def test_a_missing_display_is_explained(command, monkeypatch):
    for name in run.DISPLAY_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    result = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert result.returncode > 0
    assert result.stderr.startswith("There is no display here")


def test_a_failed_set_up_is_tried_again(steps, monkeypatch):
    with monkeypatch.context() as offline:
        offline.setattr(run, "succeeds", lambda command: False)
        with pytest.raises(SystemExit, match="Set-up failed"):
            run.set_up()
    run.set_up()
    assert steps == ["create", ".[dev]", "compile"]


@on_linux
@pytest.mark.parametrize(
    ("manager", "line"),
    [
        ("apt-get", "sudo apt-get install -y --no-install-recommends libabsent1\n"),
        ("dnf", "sudo dnf install -y absent-libs\n"),
        ("other", "lacks: libabsent.so.1.\nPlease install"),
    ],
)
def test_a_user_who_may_not_install_gets_the_line(tmp_path, monkeypatch, capsys, manager, line):
    (tmp_path / manager).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(run.os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit):
        run.require([ABSENT, run.Need("libc.so.6", "libc6", "glibc")], [])
    assert line in capsys.readouterr().err


@on_linux
def test_a_user_with_sudo_gets_what_is_missing_installed(tmp_path, monkeypatch, capfd):
    (tmp_path / "dnf").touch(0o755)
    (tmp_path / "sudo").write_text(f'#!/bin/sh\necho "$@"; echo "$@" > "{tmp_path}/ran $2"')
    (tmp_path / "sudo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(run.os, "geteuid", lambda: 1000)
    monkeypatch.setattr(run, "is_present", lambda need: (tmp_path / "ran env").exists())
    assert run.provide([ABSENT]) == []
    assert "dnf install -y absent-libs" in (tmp_path / "ran env").read_text()
    assert capfd.readouterr().out == ""
