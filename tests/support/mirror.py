"""A loopback site and its copy, driven through the command line, with checks that do not use the product."""

import hashlib
import re
from urllib.parse import unquote, urljoin, urlsplit

import lxml.html
import pytest

from tests.support.server import Reply, page

MADE_UP = re.compile("no-such-page-|=404404404")


def links(*addresses):
    return "".join(f'<a href="{address}">{address}</a>' for address in addresses)


def pdf(words):
    return Reply(b"%PDF-1.4 " + words.encode(), "application/pdf")


def dead_links(folder):
    """Local links that lead to no file, among the pages that can be reached from the start page."""
    start = folder / "index.html"
    waiting, seen, dead = [start], {start}, []
    while waiting:
        file = waiting.pop()
        for _, _, written, _ in lxml.html.fromstring(file.read_bytes()).iterlinks():
            parts = urlsplit(urljoin(f"file:///{file.relative_to(folder).as_posix()}", written))
            target = folder / unquote(parts.path).lstrip("/")
            if parts.scheme == "file" and (written.startswith("/") or not target.is_file()):
                dead.append((file.name, written))
            elif parts.scheme == "file" and target.suffix == ".html" and target not in seen:
                seen.add(target)
                waiting.append(target)
    return dead


class Mirror:
    def __init__(self, cli, site, folder):
        self.cli, self.site, self.folder = cli, site, folder
        self.routes = site.routes
        self.address = site.url
        self.listed = {}  # id → (path, date)
        self.template_date = "2026-01-01 00:00:00.0"

    def use_castlist(self, **pages):
        """Lists and serves /NAME.html for each NAME=body."""
        self.address = self.site.url + "castlist.xml"
        self.routes["/castlist.xml"] = lambda _: Reply(self.castlist(), "text/xml")
        for name, body in pages.items():
            self.put(name, body)

    def put(self, name, body, path=None):
        """Serves a page and lists it under a new date."""
        path = path or f"/{name}.html"
        self.routes[path] = page(body, title=name)
        self.touch(name, path)

    def touch(self, name, path=None):
        old_path, date = self.listed.get(name, (None, 0))
        self.listed[name] = (path or old_path, date + 1)

    def castlist(self):
        assets = "".join(
            f'<asset content_type="{path.rpartition(".")[2] if "." in path else "html"}" id="{name}" '
            f'updated_at="2026-02-{day:02} 10:00:00.0" path="{urljoin(self.site.url, path)}"/>\n'
            for name, (path, day) in self.listed.items()
        )
        templates = f'<template id="1" updated_at="{self.template_date}" name="layout"/>'
        return (
            f"<castlist><templates>{templates}</templates>\n<assets>\n{assets}</assets></castlist>".encode()
        )

    def sync(self, *options, status=0):
        return self._run("sync", self.address, self.folder, *options, status=status)

    def run(self, command, *options, status=0):
        return self._run(command, self.folder, *options, status=status)

    def _run(self, *words, status):
        self.site.take()
        ran = self.cli(*words)
        assert ran.status == status, ran.output
        return ran.json

    @property
    def asked(self):
        """Paths requested by the last command, but for robots.txt and made-up addresses."""
        paths = (seen.path for seen in self.site.requests)
        return sorted(path for path in paths if path != "/robots.txt" and not MADE_UP.search(path))

    @property
    def downloaded(self):
        listings = ("/castlist.xml", "/sitemap.xml", "/robots.txt")
        return sorted(
            seen.path for seen in self.site.requests if seen.status == 200 and seen.path not in listings
        )

    def text(self, path):
        return (self.folder / path).read_text("utf-8")

    def follow(self, start, words):
        """The file behind the link with these words, or the live address if it leads out of the copy."""
        (link,) = lxml.html.fromstring((self.folder / start).read_bytes()).xpath("//a[.=$words]", words=words)
        url = urljoin(f"file:///{start}", link.get("href"))
        return unquote(urlsplit(url).path)[1:] if url.startswith("file:") else url

    def _files(self):
        return {
            each.relative_to(self.folder).as_posix(): each
            for each in self.folder.rglob("*")
            if each.is_file()
        }

    def files(self):
        return sorted(path for path in self._files() if not path.startswith((".~", ".site-mirror")))

    def contents(self):
        return {path: hashlib.sha256(self._files()[path].read_bytes()).digest() for path in self.files()}

    def stamps(self):
        """Differs after any write, the manifest's included."""
        return {path: (file.stat().st_mtime_ns, file.stat().st_ino) for path, file in self._files().items()}


def changes(result):
    return sorted((change["kind"], change["path"]) for change in result["changes"])


def problems(result):
    return {
        (problem["side"], problem["cause"]): [urlsplit(item["address"]).path for item in problem["items"]]
        for problem in result["problems"]
    }


@pytest.fixture
def mirror(cli, site, tmp_path):
    return Mirror(cli, site, tmp_path / "copy")
