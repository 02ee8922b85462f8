"""A site that moves keeps its copy, the names of its files and its history."""

from dataclasses import replace

import pytest

from mirror_gui.model.site import Scope
from tests.support.mirror import changes, dead_links, links
from tests.support.server import page, png, redirect

NAMES = ("a", "b", "c", "secret")


def pages(price=5):
    routes = {f"/{name}.html": page(f'All about {name} <img src="/logo.png">', title=name) for name in NAMES}
    routes["/a.html"] = page(f"Price {price}", title="a")
    return routes | {"/": page(links(*routes), title="Home"), "/logo.png": png()}


def move(mirror, other_site, status=301):
    other_site.routes |= pages(price=6)
    mirror.routes |= {path: redirect(other_site.origin + path, status) for path in pages()}


@pytest.fixture
def copied(mirror):
    mirror.routes |= pages()
    mirror.sync()
    return mirror


@pytest.mark.parametrize("agreement", ["accept", "set", "sync"])
def test_it_is_held_until_the_user_agrees_and_then_only_the_edit_is_a_change(
    copied, other_site, cli, agreement
):
    before = copied.contents()
    move(copied, other_site)
    held = copied.sync(status=1)
    assert (held["outcome"], held["moved_to"], copied.contents()) == ("held", other_site.url, before)

    if agreement == "set":
        copied.run("set", "--address", other_site.url)
    words = {"accept": ["accept"], "set": ["sync"], "sync": ["sync", other_site.url]}[agreement]
    result = cli(*words, copied.folder).json
    assert (changes(result), result["site"]["address"]) == ([("stale", "a.html")], other_site.url)
    assert (sorted(before), dead_links(copied.folder)) == (copied.files(), [])
    assert (copied.sync()["changes"], copied.asked) == ([], [])  # the old command works, at the new host

    first = copied.run("history")["versions"][0]["version"]
    copied.run("restore", first)
    assert changes(copied.run("sync", "--resume")) == [("stale", "a.html")]


def test_a_temporary_redirect_is_never_followed_for_good(copied, other_site):
    move(copied, other_site, status=302)
    assert copied.sync(status=1)["moved_to"] is None
    before = copied.contents()
    copied.cli("accept", copied.folder)
    assert (copied.contents(), copied.run("set")["site"]["address"]) == (before, copied.site.url)


def test_what_was_removed_for_good_stays_out(copied, other_site):
    copied.run("remove-for-good", "secret.html")
    move(copied, other_site)
    copied.run("set", "--address", other_site.url)
    copied.run("sync")
    assert "secret.html" not in copied.files()
    assert "/secret.html" not in [seen.path for seen in other_site.requests]


def test_a_castlist_stays_the_source_when_only_the_host_is_given(mirror, other_site):
    mirror.use_castlist(index="Start", rates="Rates")
    mirror.sync()
    other_site.routes |= mirror.routes
    mirror.site.routes, mirror.site = {}, other_site
    other_site.routes["/"] = page("Start")
    assert (
        mirror.run("set", "--address", other_site.url)["site"]["address"] == other_site.url + "castlist.xml"
    )
    assert (mirror.run("sync")["changes"], mirror.files()) == ([], ["index.html", "rates.html"])


def test_an_address_that_does_not_answer_changes_nothing(copied, other_site):
    assert other_site.host in copied.run("set", "--address", other_site.url, status=3)["error"]["headline"]
    assert copied.sync()["changes"] == []


def test_addresses_follow_a_section_and_a_second_move():
    first = Scope("http://old.test", section="/docs/")
    second = first.moved_to(Scope("https://docs.test"))
    third = second.moved_to(replace(second, section="/v2/"))
    assert second.as_it_is_now("http://old.test/docs/a") == "https://docs.test/a"
    assert third.as_it_is_now("http://old.test/docs/a") == "https://docs.test/v2/a"
    assert third.as_it_is_now("https://docs.test/v2/a") == "https://docs.test/v2/a"
    assert "http://old.test/docs/a" in third.as_it_has_been("https://docs.test/v2/a")
