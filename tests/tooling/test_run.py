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
    ast.parse(Path(run.__file__).read_text(), feature_version=(3, 6))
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
    monkeypatch.setattr(run, "succeeds", lambda command: done.append(command[-2]) or True)
    return done


def test_set_up_works_only_when_something_changed(steps, clone, monkeypatch):
    run.set_up()
    run.set_up()
    assert steps == ["create", "-r", "-e", "-q"]
    run.LOCK.write_text("one==2")
    run.set_up()
    assert steps[4:] == ["-r", "-e", "-q"]
    monkeypatch.setattr(run, "ROOT", clone / "elsewhere")
    run.set_up()
    assert steps[7:] == ["create", "-r", "-e", "-q"]


def test_a_failed_set_up_is_tried_again(steps, monkeypatch):
    with monkeypatch.context() as offline:
        offline.setattr(run, "succeeds", lambda command: False)
        with pytest.raises(SystemExit, match="Set-up failed"):
            run.set_up()
    run.set_up()
    assert steps == ["create", "-r", "-e", "-q"]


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
    (tmp_path / "sudo").write_text(f'#!/bin/sh\necho "$@"; : > "{tmp_path}/ran $2"')
    (tmp_path / "sudo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(run.os, "geteuid", lambda: 1000)
    monkeypatch.setattr(run, "is_present", lambda need: (tmp_path / "ran env").exists())
    assert run.provide([ABSENT]) == []
    printed = capfd.readouterr()
    assert "dnf install -y absent-libs" in printed.err
    assert printed.out == ""
