"""A copy can be handed to anyone who may read the site, and making it changes nothing there."""

import shutil

import pytest

from mirror_gui.app import sites
from mirror_gui.app.app import App
from mirror_gui.model.cookies import PlainCookie, SignIn, jar_cookie
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.sync.crawl.parameters import ParameterCheck
from tests.support.mirror import changes, dead_links, links, pdf, problems
from tests.support.server import Reply, css, page, png, script

SESSION, TOKEN, KEY = "q81mm0c7e2kk5d9a", "5be0c91f77aa4d02", "Vt7Lp2Xw90Kd"
MAIL = "rosa@home.test"


def holders(folder, text):
    files = (file for file in folder.rglob("*") if file.is_file())
    return [
        file.name
        for file in files
        if text in str(file.relative_to(folder)) or text.encode() in file.read_bytes()
    ]


def sign_in(mirror):
    app = App()
    who = SignIn("", "", cookies=(jar_cookie(PlainCookie("127.0.0.1", "/", "visit", SESSION)),))
    found = sites.look_at(app, mirror.address, Monitor(), who)
    sites.add_site(app, found.choices[0], str(mirror.folder), who, reader_pages=True)


ACTING = [
    "/notes/48/destroy",
    "/notes/48/follow",
    "/remove/48",
    "/shop/notes/first-note/delete",
    "/note_delete.aspx?n=48",
    "/pages/removeattachment.action?pageId=48",
    "/w/index.php?title=Tides&action=unwatch",
    "/w/index.php?title=Special:UserLogout",
    "/index.php?task=user.logout",
    "/basket?remove=3",
    "/basket/add/3",
    "/list.php?a=deleteRow&n=3",
    "/list.php?del_id=3",
    "/jobs/remove-job/3",
    "/sign-out/everywhere",
    "/files/remove/rates.pdf?_csrf=0a1b2c3d4e",
    "/notes?pin=48&_wpnonce=0a1b2c3d4e",
    "/wp-admin/post-new.php",
]
HARMLESS = [
    "/help/notes/delete",
    "/sql/delete",
    "/docs/sessions/logout/",
    "/docs/9/rollback/",
    "/faq.php?topic=unsubscribe",
    "/15/sql-delete.html",
    "/2024/05/remove",
    "/watch?v=48",
    "/library/array/remove/",
    "/view.php?topic=delete",
    "/download.php?id=3&_wpnonce=0a1b2c3d4e",
]


@pytest.mark.parametrize("options", [[], ["--ignore-robots"]])
def test_links_that_act_are_never_asked_for(mirror, options):
    guards = [
        "onclick='if (!confirm(1)) return false'",
        'data-confirm="Sure"',
        'data-method="post"',
        "hx-delete=x",
    ]
    guarded = [f'<a href="/go/{number}" {guard}>x</a>' for number, guard in enumerate(guards)]
    cancel = '<a href="/plain" data-confirm="Discard">Cancel</a>' + links("/plain")
    mirror.routes["/"] = page(links(*ACTING, *HARMLESS) + "".join(guarded) + cancel)
    mirror.routes |= {address: page(f"All about {address}") for address in (*HARMLESS, "/plain")}
    assert set(problems(mirror.sync(*options))) == {("left-out", "action")}
    assert set(mirror.asked) == {"/", "/plain", *HARMLESS}


def beside(folder, *names):
    return [f"{folder}/{name}" for name in names]


METHODS = beside("/lib/vector", "at", "begin", "clear", "front", "insert")
NAMED_AS_VERBS = {  # the address, and the other links of its page
    "among its siblings": ("/lib/vector/erase", [*METHODS, "/lib/vector"]),
    "a word in a glossary": ("/terms/sign-out.html", beside("/terms", *"abcde")),
    "an article": ("/de/wiki/Unsubscribe", []),
    "after a version": ("/api/3/purge", []),
    "in a manual's chapter": ("/fr/python/liste/remove", []),
}
OFFERED_FOR_OBJECTS = {
    "beside its object": ("/en/todo/milk/delete", ["/en/todo/milk"]),
    "for each of a list": ("/en/todo/milk/delete", ["/en/todo/eggs/delete"]),
    "in a collection": ("/en/lists/milk/delete", []),
    "among tools": ("/lib/vector/erase", [*METHODS, "/lib/vector/edit"]),
    "after a number": ("/notes/3/purge", beside("/notes/3", *"abcde")),
    "with an object in its query": ("/api/3/purge?id=7", []),
    "at the top": ("/logout", beside("", *"abcde")),
}


@pytest.mark.parametrize("kind", NAMED_AS_VERBS | OFFERED_FOR_OBJECTS)
def test_the_links_round_a_verb_show_whether_it_is_a_page(mirror, kind):
    address, others = (NAMED_AS_VERBS | OFFERED_FOR_OBJECTS)[kind]
    mirror.routes |= {"/": page(links(address, *others)), address: page("What the word means")}
    mirror.sync()
    is_page = kind in NAMED_AS_VERBS
    assert (address in mirror.asked, bool(holders(mirror.folder, "the word means"))) == (is_page, is_page)


def test_a_sign_in_takes_that_trust_back(mirror, monkeypatch):
    mirror.routes |= {path: page(path) for path in (*METHODS, "/lib/vector/erase")}
    mirror.routes["/"] = page(links(*mirror.routes))
    mirror.sync()
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", "unused")
    mirror.sync("--user", "rosa")
    assert mirror.asked == ["/", *METHODS]


def test_a_sitemap_shows_that_an_address_is_a_page(mirror):
    listing = f"<urlset><url><loc>{mirror.address}manual/15/delete</loc></url></urlset>"
    mirror.routes |= {"/": page(links("/manual/15/delete")), "/manual/15/delete": page("DELETE FROM")}
    mirror.routes["/map.xml"] = Reply(listing.encode(), "text/xml")
    mirror.routes["/robots.txt"] = Reply(f"Sitemap: {mirror.address}map.xml".encode(), "text/plain")
    mirror.sync()
    assert "manual/15/delete.html" in mirror.files()


def test_with_a_sign_in_less_is_risked(mirror):
    risky = ["/membership/delete", "/doku.php?id=tides&do=edit", f"/pin?n=4&t={TOKEN}"]
    mirror.routes["/"] = page(links(*risky), f'<meta name="csrf-token" content="{TOKEN}">')
    sign_in(mirror)
    mirror.sync()
    assert (mirror.asked, holders(mirror.folder, TOKEN)) == (["/"], [])


PERSONAL = {
    "menu": f'<div id="account-bar"><li><a href="/inbox">{MAIL}</a><li><a href="/signout">Out</a></div>',
    "greeting": f'<p>Signed in as {MAIL}. <a href="/?do=logout">Leave</a></p>',
    "form to sign out": f'<div class="user-menu">{MAIL}<form action="/logout" method="post"></form></div>',
    "drop-down": f'<li class="dropdown"><a href="#">{MAIL}</a><div><a href="/logout">Out</a></div></li>',
    "page state": f'<script>state = {{"user": {{"id": 4, "mail": "{MAIL}"}}}}</script>',
    "filled field": f'<form action="/comment"><input name="from" value="{MAIL}"></form>',
    "script settings": f'<script>app = {{currentUserEmail: "{MAIL}", "editToken":"{TOKEN}+\\\\"}}</script>',
    "data attribute": f'<div data-props="{{&quot;csrf&quot;:&quot;{TOKEN}&quot;}}" data-x="{TOKEN}"></div>',
    "hidden field": f'<input type="hidden" name="authenticity_token" value="{TOKEN}">',
    "session id": f'<script>start("{SESSION}")</script><a href="/tides?s={SESSION}">x</a>',
    "live link": f'<a href="http://partner.test/in?access_token={TOKEN}">x</a>',
    "picture": f'<img src="/chart?token={TOKEN}">',
    "account page": links("/my-account", "/settings/security"),
    "fetched data": '<script>fetch("/api/me"); fetch("/api/tides")</script>',
}


@pytest.mark.parametrize("kind", PERSONAL)
def test_a_signed_in_copy_holds_nothing_of_the_account(mirror, kind):
    mirror.routes |= {"/": page(f"<h1>Club</h1>{PERSONAL[kind]}<nav>{links('/tides')}</nav>")}
    mirror.routes |= {"/tides": page("High water"), "/inbox": page(MAIL), f"/chart?token={TOKEN}": png()}
    mirror.routes["/my-account"] = page(f"Your address is {MAIL}")
    mirror.routes["/settings/security"] = page(f"{MAIL}<input type=password><input type=password>")
    mirror.routes["/api/me"] = Reply(f'{{"mail": "{MAIL}"}}'.encode(), "application/json")
    mirror.routes["/api/tides"] = Reply(f'{{"next": 6, "nonce": "{TOKEN}"}}'.encode(), "application/json")
    sign_in(mirror)
    mirror.sync()
    assert [holders(mirror.folder, each) for each in (MAIL, TOKEN, SESSION)] == [[], [], []]
    assert (mirror.follow("index.html", "/tides"), dead_links(mirror.folder)) == ("tides.html", [])
    assert (kind == "picture") == any(path.endswith(".png") for path in mirror.files())
    assert mirror.sync()["written"] == 0


def test_what_readers_came_for_stays_in_a_signed_in_copy(mirror):
    code = 'parser = {tokenType: "string_16bit"}'
    manual = (
        '<pre>api_key = "EXAMPLE12345"</pre><p>Write to desk@club.test</p><script src="/user.js"></script>'
    )
    manual += '<script>club = {secretary: "room2041"}</script>'
    menu = f"<div class=toolbar><h2>Door code</h2><p>4471</p>{links('/profile', '/manual', '/logout')}</div>"
    dialog = "<dialog><input type=password><input type=password></dialog>"
    mirror.routes |= {
        "/": page(menu),
        "/profile": page("The club was founded in 1902. Ask info@club.test"),
        "/manual": page(manual + dialog),
    }
    mirror.routes["/user.js"] = script(f"/* by ann@lib.test */ {code}")
    sign_in(mirror)
    mirror.sync()
    assert manual.replace('"/user.js"', '"user.js"') in mirror.text("manual.html")
    assert (code in mirror.text("user.js"), mirror.follow("index.html", "/profile")) == (True, "profile.html")


def test_the_name_goes_from_a_greeting_and_a_plain_password_blots_out_no_word(mirror, monkeypatch):
    mirror.routes["/"] = page("<p>Hello, <b>rosa</b></p><p>Notes on navigation, by rosa</p>")
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", "navigation")
    mirror.sync("--user", "rosa")
    assert "<p>Hello, <b></b></p><p>Notes on navigation, by rosa</p>" in mirror.text("index.html")


@pytest.mark.parametrize(("tail", "secret"), [(f"share/{KEY}", KEY), ("?door_key=opensesame", "opensesame")])
def test_other_forms_of_token_stay_out_too(mirror, tail, secret):
    mirror.routes[f"/{tail}"] = page("Preview")
    mirror.address += tail
    mirror.sync()
    assert (holders(mirror.folder, secret), bool(holders(mirror.folder, "Preview"))) == ([], True)


def test_a_copy_that_holds_the_account_is_cleaned_and_so_are_its_versions(mirror, monkeypatch):
    mirror.routes["/"] = page(links("/account") + PERSONAL["hidden field"])
    mirror.routes["/account"] = page(MAIL)
    mirror.sync()
    assert (holders(mirror.folder, TOKEN), holders(mirror.folder, MAIL)) == (["index.html"], ["account.html"])
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", "unused")
    mirror.sync("--user", "rosa")
    assert holders(mirror.folder, TOKEN) + holders(mirror.folder, MAIL) == []
    mirror.run("restore", 1)
    assert holders(mirror.folder, TOKEN) + holders(mirror.folder, MAIL) == []


def test_a_token_that_the_site_repeats_stays_out_of_the_copy_and_the_log(mirror, data_home):
    def guarded(reply):
        return lambda seen: reply if KEY in seen.path else page("No", status=403)

    onward = links(f"/a?pass={KEY}", f"/b?back=%2F%3Fpass%3D{KEY}", f"/gone?pass={KEY}", f"/r.pdf?pass={KEY}")
    extras = f'<form></form><form action=""></form><script>fetch("/d.json?pass={KEY}")</script>'
    mirror.routes[f"/?pass={KEY}"] = guarded(page(onward + extras, title=f"Preview {KEY}"))
    mirror.routes |= {f"/a?pass={KEY}": page("Aye"), f"/b?back=%2F%3Fpass%3D{KEY}": page("Bee")}
    mirror.routes |= {f"/r.pdf?pass={KEY}": pdf("rates")}
    mirror.routes[f"/d.json?pass={KEY}"] = Reply(f'["{KEY}"]'.encode(), "application/json")
    mirror.address += f"?pass={KEY}"
    assert mirror.sync("--reader-pages")["pages"] == 3
    assert (holders(mirror.folder, KEY), holders(data_home / "logs", KEY)) == ([], [])
    assert {"index.html", "a.html", "r.pdf", "d.json"} <= set(mirror.files())
    assert (mirror.sync()["written"], dead_links(mirror.folder)) == (0, [])


def test_a_secret_folder_stays_out_and_another_computer_can_take_over(mirror, data_home):
    mirror.routes |= {f"/s/{KEY}/": page(links("a", "gone")), f"/s/{KEY}/a": page(links(f"/s/{KEY}/"))}
    mirror.address += f"s/{KEY}/"
    mirror.sync()
    assert (holders(mirror.folder, KEY), dead_links(mirror.folder)) == ([], [])
    before = mirror.contents()
    shutil.rmtree(data_home)
    assert (changes(mirror.sync()), mirror.contents()) == ([], before)


@pytest.mark.parametrize("only_one_file", [False, True])
def test_a_version_that_was_named_after_the_token_comes_back_without_it(mirror, monkeypatch, only_one_file):
    top, stamped = f"/s/{KEY}/", f"/s/{KEY}/list?sorted_by_the_name=1&s={KEY}"
    sheet = f'<link rel="stylesheet" href="{top}s.css">'
    mirror.routes |= {
        top: page(links("a#end", stamped), sheet),
        f"{top}a": page("Old" + links(top), sheet, KEY),
    }
    mirror.routes |= {stamped: page("List"), f"{top}s.css": css(f"p {{ content: '{KEY}' }}")}
    mirror.address += top[1:]
    with monkeypatch.context() as first_release:
        first_release.setattr(Site, "address_tokens", ())
        mirror.sync()
    assert f"s/{KEY}/a.html" in mirror.files()
    mirror.routes[f"{top}a"] = page("New" + links(top), sheet, KEY)
    mirror.sync()
    today = mirror.files()
    mirror.run("restore", 1, *[f"s/{KEY}/a.html"] * only_one_file)
    assert (holders(mirror.folder, KEY[:8]), dead_links(mirror.folder), mirror.files()) == ([], [], today)
    assert "Old" in mirror.text(mirror.follow("s/_hidden_/index.html", "a#end"))


def test_a_copy_with_the_token_in_its_names_loses_it_at_the_next_sync(mirror, monkeypatch):
    key = KEY * 3  # a name has room only for its start
    inner = [f"/a?pass={key}", f"/c?pass={key}", f"/b?back=%3Fpass%3D{key}"]
    mirror.routes |= {f"/?pass={key}": page(links(*inner))} | {each: page(each[:2]) for each in inner}
    mirror.address += f"?pass={key}"
    with monkeypatch.context() as first_release:
        first_release.setattr(Site, "address_tokens", ())
        first_release.setattr(ParameterCheck, "pasted_address", lambda _: None)
        mirror.sync("--reader-pages")
    assert sum(KEY in name for name in mirror.files()) >= len(inner)
    mirror.sync()
    assert (holders(mirror.folder, KEY), dead_links(mirror.folder)) == ([], [])
    mirror.run("restore", 1)
    assert (holders(mirror.folder, KEY), dead_links(mirror.folder)) == ([], [])


@pytest.mark.parametrize("query", ["key=pumps", "id=AP2000X45B", "token=pumps", "for=Mac14x64Air"])
def test_a_word_or_a_product_code_in_the_address_is_not_blotted_out(mirror, query):
    word = query.partition("=")[2]
    mirror.routes[f"/?{query}"] = page(f"All about {word}")
    mirror.address += f"?{query}"
    mirror.sync()
    assert holders(mirror.folder, f"All about {word}")
