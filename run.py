#!/usr/bin/env python3
"""Set up Site Mirror in .venv when needed, then run it.

python3 run.py [ARGUMENTS]        open the app
python3 run.py cli [ARGUMENTS]    run mirror-cli
python3 run.py test [ARGUMENTS]   run the tests with no display; arguments go to pytest
python3 run.py lint               check style, types and layers
python3 run.py bench [PARTS]      measure speed and memory (Linux)
python3 run.py wheel              build the wheel in dist/, and try it outside the checkout
python3 run.py package [--quick]  build the self-contained app for this system in dist/, and try it
python3 run.py wine test|installer  run the tests, or build and try the installer, under Wine (Linux)
"""

# Old Pythons must be able to parse this file and reach the check below, so it uses no new syntax.
import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"Site Mirror needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
        "Install a newer one from python.org or your package manager, and run this command with it."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
STAMP = VENV / "installed-from.txt"
PACKAGING = ROOT / "packaging"
DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
LINES_OF_A_FAILURE = 15
MOST_TEST_PROCESSES = 4  # Each may hold a browser.


class Need(NamedTuple):
    """A library, program or font from the system, and its package for each package manager."""

    name: str
    apt: str
    dnf: str


QT = [
    Need("libEGL.so.1", "libegl1", "libglvnd-egl"),
    Need("libGL.so.1", "libgl1", "libglvnd-glx"),
    Need("libX11.so.6", "libx11-6", "libX11"),
    Need("libbrotlidec.so.1", "libbrotli1", "libbrotli"),
    Need("libdbus-1.so.3", "libdbus-1-3", "dbus-libs"),
    Need("libfontconfig.so.1", "libfontconfig1", "fontconfig"),
    Need("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    Need("libgssapi_krb5.so.2", "libgssapi-krb5-2", "krb5-libs"),
    Need("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon"),
    Need("libzstd.so.1", "libzstd1", "libzstd"),
]
X11_WINDOWS = [
    Need("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb"),
    Need("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
    Need("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
    Need("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
    Need("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
    Need("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
    Need("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
    Need("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
    Need("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
    Need("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
    Need("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
]
PAGE_PREVIEWS = [
    Need("libXcomposite.so.1", "libxcomposite1", "libXcomposite"),
    Need("libXdamage.so.1", "libxdamage1", "libXdamage"),
    Need("libXfixes.so.3", "libxfixes3", "libXfixes"),
    Need("libXrandr.so.2", "libxrandr2", "libXrandr"),
    Need("libXtst.so.6", "libxtst6", "libXtst"),
    Need("libasound.so.2", "libasound2", "alsa-lib"),
    Need("libgbm.so.1", "libgbm1", "mesa-libgbm"),
    Need("libnss3.so", "libnss3", "nss"),
    Need("libudev.so.1", "libudev1", "systemd-libs"),
    Need("libxcb-dri3.so.0", "libxcb-dri3-0", "libxcb"),
    Need("libxkbfile.so.1", "libxkbfile1", "libxkbfile"),
]
FONT = Need("a font", "fonts-dejavu-core", "dejavu-sans-fonts")
CHROMIUM = Need("chromium", "chromium", "chromium")
TEST_PROGRAMS = [
    CHROMIUM,
    Need("nginx", "nginx-light", "nginx"),
    Need("apache2", "apache2-bin", "httpd"),
    Need("php", "php-cli", "php-cli"),
]
DEB_PROGRAMS = [
    Need("appstreamcli", "appstream", "appstream"),
    Need("desktop-file-validate", "desktop-file-utils", "desktop-file-utils"),
    Need("dpkg-shlibdeps", "dpkg-dev", "dpkg-dev"),
    Need("objdump", "binutils", "binutils"),
    Need("patchelf", "patchelf", "patchelf"),
    Need("xz", "xz-utils", "xz"),
]
WINE_PROGRAMS = [
    Need("wine", "wine", "wine"),
    Need("/usr/lib/wine/wine64", "wine64", "wine"),
    Need("/usr/share/fonts/truetype/liberation", "fonts-liberation", "liberation-fonts"),
    Need("ip", "iproute2", "iproute"),
    Need("makensis", "nsis", "mingw32-nsis"),
    Need("x86_64-w64-mingw32-ld", "binutils-mingw-w64-x86-64", "mingw64-binutils"),
    Need("xauth", "xauth", "xorg-x11-xauth"),
    Need("xdotool", "xdotool", "xdotool"),
    Need("xvfb-run", "xvfb", "xorg-x11-server-Xvfb"),
]
WAYLAND_WINDOWS = [
    Need("libwayland-client.so.0", "libwayland-client0", "libwayland-client"),
    Need("libwayland-cursor.so.0", "libwayland-cursor0", "libwayland-cursor"),
    Need("libwayland-egl.so.1", "libwayland-egl1", "libwayland-egl"),
]
OTHER_PLACES = {
    "chromium": [
        "chromium-browser",
        "google-chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
        r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
    ],
    "nginx": ["/usr/sbin/nginx"],
    "apache2": ["/usr/sbin/apache2", "/usr/sbin/httpd"],
}


def say(message: str) -> None:
    """Set-up talks on standard error, so that `cli --json` stays pure JSON."""
    print(message, file=sys.stderr, flush=True)


def succeeds(command: list[str]) -> bool:
    """Runs a step of the set-up. A terminal shows its latest line; its last lines are kept if it fails."""
    lines = []
    width = shutil.get_terminal_size().columns - 1 if sys.stderr.isatty() else 0
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=ROOT, text=True, errors="replace", **pipes) as process:
        for line in process.stdout:
            lines.append(line.strip())
            if width:
                print(lines[-1][:width].ljust(width), end="\r", file=sys.stderr, flush=True)
    if width:
        print(" " * width, end="\r", file=sys.stderr, flush=True)
    if process.returncode:
        say("\n".join(lines[-LINES_OF_A_FAILURE:]))
    return process.returncode == 0


def output_of(command: list[str]) -> str:
    """What a command prints; nothing if it fails or does not exist."""
    try:
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True, errors="replace")
    except (OSError, subprocess.CalledProcessError):
        return ""


def find_program(name: str) -> str | None:
    return next(filter(None, map(shutil.which, [name, *OTHER_PLACES.get(name, [])])), None)


def is_present(need: Need) -> bool:
    if need == FONT:
        return any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")) or bool(output_of(["fc-list"]))
    if need.name.startswith("/"):
        return Path(need.name).exists()
    if need in TEST_PROGRAMS + DEB_PROGRAMS + WINE_PROGRAMS:
        return find_program(need.name) is not None
    try:
        ctypes.CDLL(need.name)
    except OSError:
        return False
    return True


def apt_package(need: Need) -> str:
    """Newer Debian and Ubuntu renamed some libraries, and the old name may be ambiguous there."""
    renamed = need.apt + "t64"
    return renamed if output_of(["apt-cache", "show", renamed]) else need.apt


def install_command(missing: list[Need]) -> list[str]:
    """The command that installs these; empty where the package manager is neither apt nor dnf."""
    if sys.platform == "linux" and shutil.which("apt-get"):
        return [
            "apt-get",
            "install",
            "-y",
            "--no-install-recommends",
            *sorted(set(map(apt_package, missing))),
        ]
    if sys.platform == "linux" and shutil.which("dnf"):
        return ["dnf", "install", "-y", *sorted({need.dnf for need in missing})]
    return []


def as_root() -> list[str] | None:
    """What to put before a command to run it as root without a password; None if nothing will do."""
    if os.geteuid() == 0:
        return []
    return ["sudo", "-n"] if output_of(["sudo", "-n", "id"]) else None


def names(needs: list[Need]) -> str:
    return ", ".join(need.name for need in needs)


def provide(needs: list[Need]) -> list[Need]:
    """Install what the system lacks if we may, else say how. Returns what is still missing."""
    if sys.platform != "linux":
        needs = [need for need in needs if need in TEST_PROGRAMS]
    missing = [need for need in needs if not is_present(need)]
    root = as_root() if missing and install_command(missing) else None
    if root is not None:
        say(f"Installing from the system's packages: {names(missing)}")
        if shutil.which("apt-get"):
            succeeds([*root, "apt-get", "update"])
        succeeds([*root, "env", "DEBIAN_FRONTEND=noninteractive", *install_command(missing)])
        missing = [need for need in missing if not is_present(need)]
    if missing:
        command = install_command(missing)
        say(f"This computer lacks: {names(missing)}.")
        say(f"To install, run:\n  sudo {' '.join(command)}" if command else "Please install these.")
    return missing


def require(essential: list[Need], optional: list[Need]) -> None:
    missing = provide(essential + optional)
    if set(missing) & set(essential):
        sys.exit("Then run this command again.")
    if missing:
        say("Carrying on without them. What needs them is left out.")


def tool(name: str) -> str:
    return str(VENV / "Scripts" / f"{name}.exe" if os.name == "nt" else VENV / "bin" / name)


def create_venv() -> None:
    try:
        import ensurepip  # noqa: F401
        import venv
    except ImportError:
        sys.exit(
            "This Python lacks its venv or ensurepip module. On Debian and Ubuntu, run:\n"
            f"  sudo apt-get install python3.{sys.version_info[1]}-venv\nThen run this command again."
        )
    try:
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not create {VENV}: {error}")


def wanted_stamp() -> list[str]:
    return [str(ROOT), hashlib.sha256(LOCK.read_bytes()).hexdigest()]


def pip_installs(*arguments: str) -> bool:
    return succeeds([tool("python"), "-m", "pip", "install", "--disable-pip-version-check", *arguments])


def set_up(with_tools: bool = True) -> None:
    """Bring .venv into line with the lock. The stamp is written last, so a cut-off set-up is resumed."""
    wanted = wanted_stamp() + (["tools"] if with_tools else [])
    stamp = STAMP.read_text(encoding="utf-8").splitlines() if STAMP.exists() else []
    usable = Path(tool("python")).exists() and Path(tool("pip")).exists()
    if usable and stamp[: len(wanted)] == wanted:
        return
    say("Setting up Site Mirror in .venv. The first time, this takes a few minutes.")
    moved = bool(stamp) and stamp[0] != wanted[0]  # The scripts in a venv hold its absolute path.
    if moved or not usable:
        create_venv()
    say("Installing the app and the development tools." if with_tools else "Installing the app.")
    if not pip_installs("-c", LOCK.name, "-e", ".[dev]" if with_tools else "."):
        sys.exit("Set-up failed; pip gives the reason above. Check the connection and run this again.")
    # Where PYTHONDONTWRITEBYTECODE is set, every start would otherwise compile the package again.
    succeeds([tool("python"), "-m", "compileall", "-q", str(ROOT / "mirror_gui")])
    STAMP.write_text("\n".join(wanted), encoding="utf-8")
    say("Set-up is done.")


def become(name: str, arguments: list[str]) -> int:
    """Run a program from .venv in our place, so that signals and the exit status are its own."""
    command = [tool(name), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


def test(arguments: list[str]) -> int:
    require(QT, [FONT, *PAGE_PREVIEWS, *TEST_PROGRAMS])
    set_up()
    os.chdir(ROOT)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return become(
        "python", ["-m", "pytest", "-n", "auto", f"--maxprocesses={MOST_TEST_PROCESSES}", *arguments]
    )


def lint() -> int:
    set_up()
    failed = []
    for name, *arguments in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]):
        title = " ".join([name, *arguments])
        say(f"== {title}")
        if subprocess.call([tool(name), *arguments], cwd=ROOT):
            failed.append(title)
    if failed:
        say(f"Failed: {', '.join(failed)}")
    return 1 if failed else 0


def wheel() -> int:
    require(QT + PAGE_PREVIEWS + (X11_WINDOWS if os.environ.get("DISPLAY") else []), [FONT])
    set_up()
    return become("python", [str(PACKAGING / "check_wheel.py")])


def package(arguments: list[str]) -> int:
    if sys.platform == "linux" and not shutil.which("apt-get"):
        sys.exit("Build the Linux packages on Debian or Ubuntu. The archive also runs on other systems.")
    require([*QT, *X11_WINDOWS, *WAYLAND_WINDOWS, *PAGE_PREVIEWS, *DEB_PROGRAMS, CHROMIUM], [FONT])
    set_up()
    if not pip_installs("-r", str(PACKAGING / "requirements.lock")):
        sys.exit("The build tools could not be installed; pip gives the reason above.")
    return become("python", [str(PACKAGING / "make.py"), f"--browser={find_program('chromium')}", *arguments])


def wine(arguments: list[str]) -> int:
    if not shutil.which("apt-get") or not shutil.which("micromamba"):
        sys.exit("This needs Debian or Ubuntu, and micromamba, which fetches Python for Windows.")
    require([*QT, *PAGE_PREVIEWS, *WINE_PROGRAMS, CHROMIUM], [])
    set_up()
    os.chdir(ROOT)
    return become("python", ["-m", "tools.wine", *arguments])


def open_app(arguments: list[str]) -> int:
    has_display = sys.platform != "linux" or any(map(os.environ.get, DISPLAY_VARIABLES))
    if not has_display and "--version" not in arguments:
        sys.exit(
            "There is no display here to open the window on. Run this on a desktop, or over “ssh -X”.\n"
            "To work without a window, run: python3 run.py cli --help"
        )
    uses_x11 = not (os.environ.get("WAYLAND_DISPLAY") or os.environ.get("QT_QPA_PLATFORM") == "offscreen")
    require(QT + X11_WINDOWS if uses_x11 else QT, [FONT, *PAGE_PREVIEWS])
    set_up(with_tools=False)
    return become("mirror-gui", arguments)


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    if command in ("-h", "--help"):
        print(__doc__)
        return 0
    if command == "test":
        return test(arguments[1:])
    if command == "lint":
        return lint()
    if command == "bench":
        set_up()
        os.chdir(ROOT)
        return become("python", ["-m", "benchmarks", *arguments[1:]])
    if command == "wheel":
        return wheel()
    if command == "package":
        return package(arguments[1:])
    if command == "wine":
        return wine(arguments[1:])
    if command == "cli":
        set_up(with_tools=False)
        return become("mirror-cli", arguments[1:])
    return open_app(arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
