"""python3 run.py wine test [ARGUMENTS]      run the tests; arguments go to pytest
python3 run.py wine installer            build the installer, install, use, upgrade and remove the app
python3 run.py wine python [ARGUMENTS]    run Python for Windows
"""

import os
import subprocess
import sys

from tools.wine import desktop, prefix

_INSIDE = "--inside"
_PYTEST = ["-m", "pytest", "-p", "tools.wine.pytest_plugin"]


def main(arguments: list[str]) -> int:
    match arguments:
        case ["test" | "installer" | "python", *_]:
            prefix.provide()
            return _on_a_screen_with_no_network([sys.executable, "-m", "tools.wine", _INSIDE, *arguments])
        case [flag, command, *rest] if flag == _INSIDE:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            with desktop.started():
                return _do(command, rest)
    sys.exit(__doc__)


def _on_a_screen_with_no_network(command: list[str]) -> int:
    """Whatever the command leaves running ends with it."""
    namespace = [
        "unshare",
        "--net",
        "--pid",
        "--kill-child",
        "--mount-proc",
        *(["--map-root-user"] if os.geteuid() else []),
    ]
    screen = ["xvfb-run", "--auto-servernum", f"--server-args=-screen 0 {desktop.SCREEN}x24"]
    return subprocess.call([*screen, *namespace, *command])


def _do(command: str, arguments: list[str]) -> int:
    if command == "installer":
        from tools.wine.installer import build_and_try

        build_and_try()
        return 0
    return desktop.run("python", *(_PYTEST if command == "test" else []), *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
