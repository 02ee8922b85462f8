"""Which pages the browser opens."""

import secrets

from tests.support.mirror import changes, links
from tests.support.scripted import data
from tests.support.server import page, script


def with_script(name, words):
    """A route that makes up new tokens for each request."""

    def route(_):
        token = secrets.token_hex(16)
        head = f'<meta name="csrf-token" content="{token}"><script nonce="{token}" src="/{name}.js"></script>'
        return page(f"<p>{words}</p>", head, validators=False)

    return route


def test_one_page_of_each_kind_and_again_only_for_what_changed(site, mirror, opened):
    articles, charts = [f"/article{n}" for n in range(6)], [f"/chart{n}" for n in range(4)]
    site.routes["/"] = page(links(*articles, *charts))
    site.routes |= {path: with_script("plain", f"The story of {path}") for path in articles}
    site.routes |= {path: with_script("chart", f"The figures of {path}") for path in charts}
    site.routes |= {f"{path}.json": data(path) for path in charts}
    site.routes |= {
        "/plain.js": script("self.a = 1"),
        "/chart.js": script("fetch(location.pathname + '.json')"),
    }
    assert mirror.sync()["problems"] == []
    assert opened() == ["/article0", *charts]
    assert {f"{path[1:]}.json" for path in charts} <= set(mirror.files())

    before = mirror.stamps()
    assert (mirror.sync()["changes"], opened(), mirror.stamps()) == ([], [], before)

    site.routes["/article3"] = with_script("plain", "The story, told anew")
    site.routes["/chart2"] = with_script("chart", "The figures, counted anew")
    assert changes(mirror.sync()) == [("stale", "article3.html"), ("stale", "chart2.html")]
    assert opened() == ["/chart2"]

    site.routes["/plain.js"] = script("self.a = 2")
    assert (changes(mirror.sync()), opened()) == ([("stale", "plain.js")], ["/article0"])


def test_a_loader_that_renumbers_its_modules_once_they_are_used_is_copied_as_it_ends_up(site, mirror):
    used = []

    def module(_):
        used.append(1)
        return script("document.body.append('Loaded')")

    def loader(_):
        tag = f"{{src: '/module?version={2 if used else 1}'}}"
        source = f"document.head.append(Object.assign(document.createElement('script'), {tag}))"
        return script(source, validators=False)

    site.routes["/"] = page("<p>Welcome to the handbook of the works</p><script src='/loader'></script>")
    site.routes |= {"/loader": loader, "/module?version=1": module, "/module?version=2": module}
    assert mirror.sync()["problems"] == []
    before = mirror.stamps()
    assert (mirror.sync()["changes"], mirror.stamps()) == ([], before)
