import pytest

from mirror_gui.app import credentials, sites, syncing
from mirror_gui.app.app import App
from mirror_gui.app.syncing import SyncOptions
from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.model.cookies import PlainCookie, SignIn, cookies_for, jar_cookie
from mirror_gui.progress import Monitor
from mirror_gui.ui.browser.sign_in import open_sign_in
from tests.support.scripted import site_of
from tests.support.server import Reply, page, redirect
from tests.support.window import PATIENCE_MS, settle

FORM = page('<form action="/enter"><input name="word" type="password"><button>Go</button></form>')
REFUSALS = {
    "401": page("No", status=401),
    "redirect": redirect("/login?next=x", 302),
    "redirect to a form": redirect("/door", 302),
    "form": FORM,
}


class Members:
    """Puts pages behind a cookie."""

    def __init__(self, site, refusal=FORM):
        self.site, self.refusal, self.word = site, refusal, "s3cret-1"
        site.routes |= {"/door": FORM, "/login?next=x": FORM}
        self.protect("/", page('Start <a href="/a">a</a> <a href="/logout">out</a>'))
        self.protect("/a", page("Members only"))

    def protect(self, path, reply):
        self.site.routes[path] = lambda seen: (
            reply if f"pass={self.word}" in seen.headers.get("Cookie", "") else self.refusal
        )

    def cookies(self):
        return (jar_cookie(PlainCookie("127.0.0.1", "/", "pass", self.word)),)

    def add(self, mirror, path="/"):
        app, who = App(), SignIn("", "", cookies=self.cookies())
        found = sites.look_at(app, self.site.origin + path, Monitor(), who)
        sites.add_site(app, found.choices[0], str(mirror.folder), found.sign_in)


def sync(mirror):
    return syncing.sync_site(App(), site_of(mirror), Monitor(), SyncOptions(thorough=True))


def assert_asks_to_sign_in(mirror):
    before = mirror.contents()
    with pytest.raises(MirrorError, match="no longer accepts") as raised:
        sync(mirror)
    assert raised.value.remedy is Remedy.SIGN_IN
    assert mirror.contents() == before


@pytest.mark.parametrize("refusal", REFUSALS)
@pytest.mark.parametrize("start", ["private", "public", "castlist"])
def test_an_expired_sign_in_stops_the_run_until_the_user_signs_in_again(site, mirror, refusal, start):
    members = Members(site, REFUSALS[refusal])
    if start == "public":
        site.routes["/"] = page('<a href="/a">a</a>')
    listing = f"<urlset><url><loc>{site.url}a</loc></url></urlset>"
    members.protect("/sitemap.xml", Reply(listing.encode(), "application/xml"))
    members.add(mirror, "/sitemap.xml" if start == "castlist" else "/")
    sync(mirror)
    assert "Members only" in mirror.text("a.html")
    assert "/logout" not in set(mirror.asked)
    members.word = "s3cret-2"
    members.protect("/a", page("News"))
    assert_asks_to_sign_in(mirror)
    assert_asks_to_sign_in(mirror)
    credentials.keep_cookies(site_of(mirror), App().secrets, members.cookies())
    sync(mirror)
    assert "News" in mirror.text("a.html")


def test_a_sign_in_that_ends_during_the_first_run_saves_no_forms(site, mirror):
    members = Members(site)
    members.add(mirror)
    site.routes["/a"] = lambda _: setattr(members, "word", "other") or FORM
    assert_asks_to_sign_in(mirror)


def test_one_closed_page_does_not_ask_for_ever(site, mirror):
    members = Members(site)
    members.add(mirror)
    sync(mirror)
    site.routes["/a"] = FORM
    assert_asks_to_sign_in(mirror)
    credentials.keep_cookies(site_of(mirror), App().secrets, members.cookies())
    assert sync(mirror).problems[0].cause == "sign-in"
    assert "Members only" in mirror.text("a.html")


def test_renewed_cookies_are_kept_in_secret_and_forgotten_on_signing_out(site, mirror, data_home, caplog):
    caplog.set_level("DEBUG")
    members = Members(site)
    members.protect("/a", page("Members only", headers={"Set-Cookie": "pass=s3cret-2; Path=/"}))
    members.add(mirror)
    sync(mirror)
    members.word = "s3cret-2"
    assert sync(mirror).outcome == "done"

    def holders():
        files = [*data_home.rglob("*"), *mirror.folder.rglob("*")]
        return [file.name for file in files if file.is_file() and b"s3cret" in file.read_bytes()]

    assert holders() == ["secrets.json"]
    assert "s3cret" not in caplog.text + repr(credentials.cookies_of(site_of(mirror), App().secrets))
    credentials.sign_out(site_of(mirror), App().secrets)
    assert (holders(), credentials.is_signed_in(site_of(mirror), App().secrets)) == ([], False)


def test_only_the_sites_own_cookies_are_kept():
    domains = [".site.test", "www.site.test", "files.site.test", "id.test", "not-site.test", ".te.test"]
    kept = cookies_for("https://www.site.test/", [PlainCookie(each, "/", "a", "b") for each in domains])
    assert {cookie.domain for cookie in kept} == set(domains[:3])


@pytest.mark.qt_log_ignore(".*")  # Chromium reports on the graphics card that it does not find
@pytest.mark.parametrize("is_added", [False, True])
def test_signing_in_through_the_window(site, mirror, workspace, qtbot, is_added):
    members, done = Members(site), []
    site.routes["/enter?word=right"] = redirect("/", 302, **{"Set-Cookie": f"pass={members.word}; HttpOnly"})
    if is_added:
        mirror.sync()
    window = open_sign_in(workspace, site.url, site_of(mirror), None, done.append)
    with qtbot.waitSignal(window.view.loadFinished, timeout=PATIENCE_MS):
        pass
    assert site.host in window.place.text()
    window.done_button.click()
    assert window.banner.isVisible()
    with qtbot.waitSignal(window.view.loadFinished, timeout=PATIENCE_MS):
        window.view.page().runJavaScript("document.forms[0].word.value = 'right'; document.forms[0].submit()")
    window.done_button.click()
    settle(qtbot, workspace)
    assert [cookie.value for cookie in done[0].cookies] == [members.word]
    if is_added:
        sync(mirror)
        assert "Members only" in mirror.text("a.html")
