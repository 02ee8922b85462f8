"""Random sites and plans, judged by a link checker that shares no code with the product."""

import posixpath
import random
from urllib.parse import quote, unquote, urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup

from mirror_gui.model.plan import Delete, Move
from tests.support.site_folder import SiteFolder

TOP = "https://site.test/web/"
FOLDERS = ["doc", "docs", "my book", "café", "a&b", "50%"]
NAMES = ["index.html", "p.html", "q r.htm", "it's.html", "n#1.html"]


def random_path(chance, names):
    return "/".join([*chance.choices(FOLDERS, k=chance.randrange(3)), chance.choice(names)])


def random_link(chance, source, target):
    if target.endswith("index.html") and chance.random() < 0.6:
        target = target.removesuffix("index.html")
    relative = posixpath.relpath("/" + target, "/" + posixpath.dirname(source)) + "/" * (target[-1:] in "/")
    forms = [quote(relative), "./" + quote(relative), "/web/" + quote(target), TOP + quote(target)]
    return chance.choice(forms) + chance.choice(["", "", "#part", "?a=1&amp;b=2#c"])


def random_site(chance):
    paths = sorted({random_path(chance, NAMES) for _ in range(14)})
    files = {}
    for number, path in enumerate(paths):
        targets = [*chance.sample(paths, 2), "doc/missing.html"]
        anchors = "".join(f'<a href="{random_link(chance, path, target)}">x</a>\r\n' for target in targets)
        files[path] = f'<title>{number}</title>{anchors}<a href="#top">x</a>'
    return files


def what_readers_get(root):
    """For each page, by title: the title that each link leads to, and its style, query and fragment."""
    pages = {
        file.relative_to(root).as_posix(): BeautifulSoup(file.read_bytes(), "lxml")
        for file in root.rglob("*")
        if file.is_file()
    }
    seen = {}
    for path, page in pages.items():
        for number, anchor in enumerate(page.find_all("a")):
            url = urlsplit(urljoin(TOP + quote(path), anchor["href"]))
            named = unquote(url.path).removeprefix("/web/")
            target = pages.get(named) or pages.get(posixpath.join(named, "index.html"))
            style = anchor["href"].startswith("https:"), anchor["href"].startswith("/")
            seen[page.title.text, number] = (target and target.title.text, style, url.query, url.fragment)
    return seen


def random_step(chance, root):
    old = chance.choice(sorted(path.relative_to(root).as_posix() for path in root.rglob("*")))
    if chance.random() < 0.1:
        return Delete(old)
    return Move(old, random_path(chance, NAMES if (root / old).is_file() else FOLDERS))


@pytest.mark.parametrize("seed", [*range(24), 250, 291, 321])
def test_no_link_breaks_and_undo_gives_the_same_tree(tmp_path, seed):
    chance = random.Random(seed)
    web = SiteFolder(tmp_path, random_site(chance), TOP)
    pictures = []
    while len(pictures) < 2:
        plan = web.plan(*(random_step(chance, tmp_path) for _ in range(chance.randint(1, 3))))
        if not plan.can_apply:
            continue
        pictures.append(web.picture())
        before = what_readers_get(tmp_path)
        assert web.apply(plan).newly_broken == ()
        after = what_readers_get(tmp_path)
        assert len(before) - len(after) == 4 * len(plan.deleted)
        assert after == {link: before[link] for link in after}
    while pictures:
        assert web.undo().is_done
        assert web.picture() == pictures.pop()
