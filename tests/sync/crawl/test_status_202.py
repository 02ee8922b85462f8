"""Status 202 is a waiting room, or a careless server's way to send a page."""

from tests.support.mirror import links, problems
from tests.support.server import page


def test_a_steady_202_is_saved_but_replaces_no_good_page(mirror):
    mirror.routes |= {"/": page(links("/a.html", "/b.html")), "/a.html": page("Prices")}
    mirror.routes["/b.html"] = page("Always accepted", status=202)
    mirror.sync()
    assert "Always accepted" in mirror.text("b.html")
    mirror.routes["/a.html"] = page("You are in the queue", status=202)
    assert problems(mirror.sync(status=1)) == {("copy", "busy"): ["/a.html"]}
    assert "Prices" in mirror.text("a.html")
