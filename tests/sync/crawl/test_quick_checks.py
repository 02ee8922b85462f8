"""What a quick check must ask about, although the listing does not name it."""

from tests.support.mirror import changes, links, pdf
from tests.support.server import Reply, page


def test_a_new_template_reaches_what_only_an_unchanged_file_leads_to(mirror):
    mirror.use_castlist(index="Start")
    mirror.touch("plan", "/plan.svg")
    plan = b'<svg xmlns="http://www.w3.org/2000/svg"><a href="/room.html"><text>Room</text></a></svg>'
    mirror.routes |= {"/plan.svg": Reply(plan, "image/svg+xml"), "/room.html": page("Old look")}
    mirror.sync()
    mirror.routes |= {"/index.html": page("New look", title="index"), "/room.html": page("New look")}
    mirror.template_date = "2026-03-01 00:00:00.0"
    mirror.sync()
    assert "New look" in mirror.text("room.html")


def test_an_edited_page_has_a_file_checked_that_another_page_brought_into_the_copy(mirror):
    unfollowed = '<a rel="nofollow" href="/prices.pdf">Prices</a>'
    mirror.use_castlist(index="old" + unfollowed, a=links("/prices.pdf"))
    mirror.routes["/prices.pdf"] = pdf("old")
    mirror.sync()
    mirror.put("index", "new" + unfollowed)
    mirror.routes["/prices.pdf"] = pdf("new")
    assert changes(mirror.sync()) == [("stale", "index.html"), ("stale", "prices.pdf")]
