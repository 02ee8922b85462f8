import argparse
import importlib
import os
import pkgutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QSize, Qt
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QWidget

from mirror_gui.ui.frame.window import MainWindow
from mirror_gui.ui.theme import apply_theme
from tools.screenshots import manual, scenes
from tools.screenshots.stage import USUAL_SIZE, Stage

SMALL_SIZES = {"small": (1024, 640), "zoomed": (960, 480)}  # the second is 1920×1080 at 200%


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(scenes.__path__)]
    parser = argparse.ArgumentParser(prog="python -m tools.screenshots")
    parser.add_argument("out", type=Path, help="the folder for the pictures")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--only", action="append", choices=names, help="one module of scenes")
    which.add_argument("--manual", action="store_true", help="only the pictures in docs/pictures")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    application = QApplication(["screenshots"])
    apply_theme(application, dark=False)
    if options.manual:
        with new_stage() as stage:
            for scene, widget in manual.scenes(stage):
                shoot_once(stage, widget, options.out / f"{scene}.png")
        return
    for name in options.only or names:
        with new_stage() as stage:
            for scene, widget in importlib.import_module(f"{scenes.__name__}.{name}").scenes(stage):
                shoot(application, stage, widget, options.out / scene)


@contextmanager
def new_stage() -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        stage = Stage(Path(folder))
        try:
            yield stage
        finally:
            stage.clear()


def shoot_once(stage: Stage, widget: QWidget, file: Path) -> None:
    if not isinstance(widget, QDialog):
        widget.resize(*manual.SIZE)
    stage.settle()
    if isinstance(widget, MainWindow):
        widget.header.address.setText("example.com")  # in place of a port of this computer
    widget.grab().save(str(file))
    print(file.name, flush=True)


def shoot(application: QApplication, stage: Stage, widget: QWidget, stem: Path) -> None:
    """Light, dark and, unless it is a dialog or a menu that fits anyway, on small screens."""

    def save(ending: str) -> None:
        stage.settle()
        widget.grab().save(f"{stem}{ending}.png")

    top = widget.window()
    keeps_size = isinstance(top, QDialog | QMenu)
    if not keeps_size:
        top.resize(*USUAL_SIZE)
    top.show()
    save("")
    apply_theme(application, dark=True)
    save("-dark")
    apply_theme(application, dark=False)
    size = top.size()
    for name, small in SMALL_SIZES.items():
        if not keeps_size or size != size.boundedTo(QSize(*small)):
            top.resize(size.boundedTo(QSize(*small)))
            save(f"-{name}")
            apply_theme(application, dark=True)
            save(f"-{name}-dark")
            apply_theme(application, dark=False)
    top.resize(size)
    print(stem.name, flush=True)


if __name__ == "__main__":
    main()
