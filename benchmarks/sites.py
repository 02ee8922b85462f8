"""The sites that are measured: two manuals from Debian's packages, and generated ones of any size."""

import random
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import platformdirs

CACHE = platformdirs.user_cache_path("SiteMirrorBenchmarks")
# The first package holds the manual; the others hold what its symbolic links point at.
MANUALS = {
    "postgres": ("usr/share/doc/postgresql-doc-15/html", ["postgresql-doc-15"]),
    "jdk": (
        "usr/share/doc/openjdk-17-jre-headless/api",
        ["openjdk-17-doc", "libjs-jquery", "libjs-jquery-ui"],
    ),
}
PAGES_IN_A_FOLDER = 100


def manual(name: str) -> Path:
    inner, packages = MANUALS[name]
    return cached(name, packages, inner)


def cached(name: str, packages: Sequence[str], inner: str) -> Path:
    """A folder out of Debian's packages, which are downloaded once and not installed."""
    site = CACHE / name
    if not site.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            subprocess.run(["apt-get", "download", *packages], cwd=scratch, check=True, capture_output=True)
            for package in Path(scratch).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", package, Path(scratch, "root")], check=True)
            shutil.copytree(Path(scratch, "root", inner), Path(scratch, "site"), ignore=_dangling)
            Path(scratch, "site").rename(site)
    return site


def _dangling(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not Path(folder, name).exists()]


def generate(folder: Path, pages: int) -> None:
    """Pages of about 3 KB, each with a menu, a style sheet and ten links. All links are root-absolute."""
    chance = random.Random(pages)
    sections = pages // PAGES_IN_A_FOLDER

    def write(path: str, targets: list[str]) -> None:
        links = "".join(f'<li><a href="{target}">{target}</a></li>\n' for target in ["/", *targets])
        words = " ".join(f"word{chance.randrange(5000)}" for _ in range(250))
        head = f'<meta charset="utf-8"><title>{path}</title><link rel="stylesheet" href="/style.css">'
        (folder / path).write_text(f"<!doctype html>{head}<ul>{links}</ul><p>{words}</p>", "utf-8")

    def any_page() -> str:
        return f"/s{chance.randrange(sections)}/p{chance.randrange(1, PAGES_IN_A_FOLDER)}.html"

    folder.mkdir(parents=True)
    (folder / "style.css").write_text("body { font-family: sans-serif }")
    write("index.html", [f"/s{section}/" for section in range(sections)])
    for section in range(sections):
        (folder / f"s{section}").mkdir()
        write(f"s{section}/index.html", [f"/s{section}/p{page}.html" for page in range(1, PAGES_IN_A_FOLDER)])
        for page in range(1, PAGES_IN_A_FOLDER):
            write(f"s{section}/p{page}.html", [any_page() for _ in range(10)])
