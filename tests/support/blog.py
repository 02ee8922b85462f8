"""A blog with pages of lists, which tells of its changes by the signals that it is given."""

import itertools
import json
from urllib.parse import parse_qs, urlsplit

from tests.support.mirror import links
from tests.support.server import Reply, page

PER_LIST = 10


class Blog:
    """`signal` is "wordpress", "mediawiki", "dokuwiki", "sitemap", "feed", or empty for none."""

    def __init__(self, site, signal, posts=30):
        self.site, self.signal = site, signal
        self.menu, self.is_signal_off = "Home", False
        self.posts = {}  # name → (id, words, date), the oldest first
        self.log = []  # (name, date, what happened, new name)
        self._ticks = itertools.count(1)
        for number in range(posts):
            self.put(f"post-{number}", f"Story {number}")
        site.otherwise = self._answer

    def put(self, name, words):
        tick = next(self._ticks)
        self.posts[name] = (self.posts.get(name, [tick])[0], words, self._date(tick))
        self.log.append((name, self._date(tick), "", ""))

    def put_silently(self, name, words):
        self.posts[name] = (self.posts[name][0], words, self.posts[name][2])

    def delete(self, name):
        del self.posts[name]
        self.log.append((name, self._date(next(self._ticks)), "delete", ""))

    def rename(self, old, new):
        date = self._date(next(self._ticks))
        self.posts = {
            new if name == old else name: (*post[:2], date) if name == old else post
            for name, post in self.posts.items()
        }
        self.log.append((old, date, "move", new))

    def _date(self, tick):
        return f"2020-01-01T{tick // 3600:02}:{tick // 60 % 60:02}:{tick % 60:02}"

    def _answer(self, seen):
        path, query = urlsplit(seen.path).path, parse_qs(urlsplit(seen.path).query)
        query = {name: values[0] for name, values in query.items()}
        newest = list(reversed(self.posts))
        if path == "/":
            return self._page("Start", links("/news/", "/about", "/contact"))
        if path in ("/about", "/contact"):
            return self._page(path, "We make pumps")
        if path.startswith("/news/"):
            number = int(path.split("/")[3]) if "page" in path else 1
            shown = newest[(number - 1) * PER_LIST : number * PER_LIST]
            onward = [f"/news/page/{number + 1}/"] * (len(newest) > number * PER_LIST)
            if shown:
                return self._page(f"News {number}", links(*(f"/{name}" for name in shown), *onward))
        if path[1:] in self.posts:
            return self._page(path[1:], self.posts[path[1:]][1])
        reply = None if self.is_signal_off else self._signal(path, query)
        return reply or page("Not found", status=404)

    def _page(self, title, body):
        head = {
            "wordpress": '<link rel="https://api.w.org/" href="/wp-json/">',
            "mediawiki": '<link rel="EditURI" href="/api.php?action=rsd">',
            "dokuwiki": '<meta name="generator" content="DokuWiki"><meta class="dokuwiki">'
            '<link rel="alternate" type="application/rss+xml" href="/feed.php">',
            "feed": '<link rel="alternate" type="application/rss+xml" href="/feed/">',
        }.get(self.signal, "")
        return page(f'<nav><a href="/">{self.menu}</a></nav><p>{body}</p>', head, title, validators=False)

    def _signal(self, path, query):
        if (self.signal, path) == ("sitemap", "/robots.txt"):
            return Reply(f"Sitemap: {self.site.url}map.xml".encode(), "text/plain")
        if (self.signal, path) == ("sitemap", "/map.xml"):
            rows = (
                f"<url><loc>{self.site.url}{name}</loc><lastmod>{date}Z</lastmod></url>"
                for name, (_, _, date) in self.posts.items()
            )
            return Reply(f"<urlset>{''.join(rows)}</urlset>".encode(), "text/xml")
        if path in ("/feed/", "/feed.php"):
            return self._feed(100 if path == "/feed.php" else 10)
        if path.startswith("/wp-json/wp/v2/"):
            return self._rest(path.rpartition("/")[2], query)
        return self._recent_changes(int(query.get("rccontinue", 0))) if path == "/api.php" else None

    def _feed(self, most):
        latest = {name: date for old, date, _, new in self.log for name in (old, new) if name}
        items = (
            f"<item><link>{self.site.url}{name}</link><pubDate>{latest[name]}Z</pubDate></item>"
            for name in sorted(latest, key=latest.get, reverse=True)[:most]
        )
        return Reply(f"<rss><channel>{''.join(items)}</channel></rss>".encode(), "application/rss+xml")

    def _rest(self, route, query):
        if route not in ("posts", "pages"):
            return None
        rows = [
            {"id": number, "link": self.site.url + name, "modified_gmt": date}
            for name, (number, _, date) in self.posts.items()
            if route == "posts"
        ]
        if query["orderby"] == "modified":
            rows.sort(key=lambda row: row["modified_gmt"], reverse=True)
        size, number = int(query["per_page"]), int(query.get("page", 1))
        return self._json(
            {"body": rows[(number - 1) * size : number * size], "headers": {"X-WP-Total": len(rows)}}
        )

    def _recent_changes(self, start):
        rows = [
            {"rcid": date_id(date), "title": name, "ns": 0, "timestamp": f"{date}Z"}
            | ({"logtype": what, "logaction": what, "logparams": {"target_title": new}} if what else {})
            for name, date, what, new in reversed(self.log)
        ]
        wiki = {"articlepath": "/$1", "script": "/index.php"}
        more = {"continue": {"rccontinue": str(start + 100)}} if len(rows) > start + 100 else {}
        return self._json({"query": {"general": wiki, "recentchanges": rows[start : start + 100]}, **more})

    def _json(self, value):
        return Reply(json.dumps(value).encode(), "application/json")


def date_id(date):
    return int(date[11:].replace(":", ""))
