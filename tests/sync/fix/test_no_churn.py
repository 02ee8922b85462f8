import itertools

from tests.support.mirror import changes, dead_links, links
from tests.support.server import Reply, css, page, png, redirect, script


class Blog(dict):
    """Like WordPress behind a cache: no validators, and no two replies the same."""

    def __init__(self):
        super().__init__()
        self.words = {"/": "Welcome", "/about/": "Founded in spring", "/contact/": "Write to us"}
        self.colour = "red"
        self.counter = itertools.count(0x5F3A9C10)

    def get(self, path):
        token = f"{next(self.counter):x}a1"
        address = path.partition("?")[0]
        if address.endswith(".css"):
            return css(f"p{{color:{self.colour};background:url(bg.png?ver={token})}}", validators=False)
        if address.endswith(".js"):
            return script("let theme = 1", validators=False)
        if address.endswith(".png"):
            return png(validators=False)
        if path not in self.words:
            return None
        head = (
            f'<link rel="stylesheet" href="/wp-content/style.css?ver={token}">'
            f'<script src="/wp-includes/theme.js?ver={token}" nonce="{token}"></script>'
            f'<script>var settings = {{"url":"/wp-admin/admin-ajax.php","nonce":"{token}"}};</script>'
            '<link rel="alternate" type="application/rss+xml" href="/feed/">'
        )
        form = f'<form action="/comment.php"><input type="hidden" name="_wpnonce" value="{token}"></form>'
        menu = links(*self.words, "/feed/", "/wp-json/", f"{path}?replytocom=3")
        logout = f'<a href="/wp-login.php?action=logout&amp;_wpnonce={token}">Log out</a>'
        body = f"<p>{self.words[path]}</p>{menu}{logout}{form}<!-- Cached page generated in {token} ms -->"
        return page(body, head, validators=False)


def test_a_day_of_syncs_writes_nothing_and_one_word_still_arrives(mirror, data_home):
    blog = mirror.site.routes = Blog()
    mirror.sync()
    before, stored = mirror.stamps(), len(list(data_home.glob("sites/*/content/*/*")))
    for _ in range(24):
        assert mirror.sync()["changes"] == []
    assert mirror.stamps() == before
    assert len(mirror.run("history")["versions"]) == 1
    assert len(list(data_home.glob("sites/*/content/*/*"))) < 2 * stored

    blog.words["/about/"] = "Founded in autumn"
    assert changes(mirror.sync()) == [("stale", "about/index.html")]
    blog.colour = "blue"
    assert changes(mirror.sync()) == [("stale", "wp-content/style.css")]
    assert ("blue" in mirror.text("wp-content/style.css"), dead_links(mirror.folder)) == (True, [])


def test_stamps_on_different_files_are_not_merged(mirror):
    mirror.routes |= {
        "/": page(links("/a.png?v=1", "/a.png?v=2")),
        "/a.png?v=1": png(1),
        "/a.png?v=2": png(2),
    }
    mirror.sync()
    for width in (1, 2):
        assert (mirror.folder / mirror.follow("index.html", f"/a.png?v={width}")).read_bytes() == png(
            width
        ).body


def test_download_behind_a_signed_redirect_keeps_its_file(mirror):
    mirror.routes["/"] = page(links("/card.pdf"))
    stamps = []
    for signature in ("aaa", "bbb"):
        signed = f"/store/card.pdf?Expires=1{len(stamps)}&Signature={signature}"
        mirror.routes |= {"/card.pdf": redirect(signed, 302), signed: Reply(b"%PDF-", "application/pdf")}
        mirror.sync()
        stamps.append(mirror.stamps())
    assert stamps[0] == stamps[1]


def test_identical_reply_under_a_new_etag_leaves_the_file_alone(mirror):
    mirror.routes["/"] = page("same", etag='"k9-gzip"')
    mirror.sync()
    before = mirror.stamps()
    mirror.routes["/"] = page("same", etag='"other"')
    mirror.sync()
    assert (mirror.downloaded, mirror.stamps()) == (["/"], before)
