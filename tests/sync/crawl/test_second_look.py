"""What a server makes up for each reply is no edit, and every real edit is one."""

import base64
import itertools
import random
import time

import pytest

from tests.support.mirror import changes, links
from tests.support.server import Reply, in_turn, page, png, redirect


@pytest.fixture
def chance():
    return random.Random(7)


def serve(mirror, body):
    """A start page, and /a whose body is made anew for each request."""
    mirror.routes |= {"/": page(links("/a")), "/a": lambda _: page(body(), title="A", validators=False)}


NOISE = {
    "hex": lambda chance: f'<input type="hidden" name="anything" value="{chance.randbytes(8).hex()}">',
    "base64": lambda chance: f'<i data-state="{base64.b64encode(chance.randbytes(90)).decode()}"></i>',
    "uuid": lambda chance: f'<i id="{chance.randbytes(4).hex()}-{chance.randbytes(2).hex()}"></i>',
    "counter": lambda chance: f"<p>You are visitor {chance.randrange(10**9)}</p>",
    "link": lambda chance: f'<a rel="nofollow" href="/share?once={chance.randbytes(6).hex()}">Share</a>',
}


@pytest.mark.parametrize("make", NOISE.values(), ids=NOISE)
def test_it_is_learnt_once_and_an_edit_right_beside_it_arrives(mirror, chance, make):
    price = [549]
    serve(mirror, lambda: f"{make(chance)}{price[0]}")
    mirror.sync()
    before = mirror.stamps()
    assert (mirror.sync()["changes"], mirror.asked.count("/a")) == ([], 3)
    assert (mirror.sync()["changes"], mirror.asked.count("/a"), mirror.stamps()) == ([], 1, before)
    price[0] = 560
    assert (changes(mirror.sync()), "560" in mirror.text("a.html")) == ([("stale", "a.html")], True)


@pytest.mark.parametrize(
    "form", ["<p>{token} {price}</p>", '<p id="{token}-{price}">', "<p>访问{token}价格{price}</p>"]
)
@pytest.mark.parametrize("learnt", [False, True])
def test_an_edit_in_the_same_words_as_a_token_arrives(mirror, chance, form, learnt):
    price = [549]
    serve(mirror, lambda: form.format(token=chance.randrange(10**9), price=price[0]))
    for _ in range(1 + learnt):
        mirror.sync()
    price[0] = "560"
    mirror.sync()
    assert "560" in mirror.text("a.html")[-25:]


@pytest.mark.parametrize("prices", [(560, 570), (549, 560), (560, 549, 560)], ids=str)
def test_a_price_that_changes_between_two_replies_arrives(mirror, chance, prices):
    price = in_turn(549)
    serve(mirror, lambda: f'<p id="{chance.randbytes(8).hex()}">Now {price(None)} euros')
    mirror.sync()
    price = in_turn(*prices)
    mirror.sync()
    assert f"Now {prices[-1]} euros" in mirror.text("a.html")


def test_a_value_that_two_replies_share_counts_whatever_it_is_called(mirror):
    nonce = ["a1b2c3d4e5"]
    serve(mirror, lambda: f'<input type="hidden" name="csrf_nonce" value="{nonce[0]}">')
    mirror.sync()
    nonce[0] = "f6e5d4c3b2"
    assert changes(mirror.sync()) == [("stale", "a.html")]


def test_a_counter_that_comes_to_rest_counts_again(mirror):
    stock = itertools.count(100)
    serve(mirror, lambda: f"In stock: {next(stock)}")
    mirror.sync()
    assert mirror.sync()["changes"] == []
    stock = itertools.repeat("none")
    mirror.sync()
    mirror.sync()
    assert "In stock: none" in mirror.text("a.html")


def test_made_up_wording_hides_no_edit_beside_it(mirror):
    sayings, price = (
        itertools.cycle(["Well done", "Good pumps last", "Yes", "We like them a lot", "Aye aye sir"]),
        [549],
    )
    serve(mirror, lambda: f"<p>{next(sayings)}. From {price[0]}</p>")
    mirror.sync()
    assert mirror.sync()["changes"] == []
    price[0] = 560
    mirror.sync()
    assert "From 560" in mirror.text("a.html")


def test_a_clock_is_given_time_to_tick(mirror):
    offset = [-100]
    serve(mirror, lambda: f"<p>Made at {time.strftime('%H:%M:%S', time.gmtime(time.time() + offset[0]))}")
    mirror.sync()
    offset[0] = 0
    assert mirror.sync()["changes"] == []


def test_data_is_judged_in_the_same_way(mirror, chance):
    price = [5]
    mirror.routes["/"] = page('<a href="/rates.json" download>Rates</a>')
    mirror.routes["/rates.json"] = lambda _: Reply(
        f'{{"id":"{chance.randbytes(8).hex()}","price":{price[0]}}}'.encode(), "application/json"
    )
    mirror.sync()
    assert mirror.sync()["changes"] == []
    price[0] = 6
    assert changes(mirror.sync()) == [("stale", "rates.json")]


@pytest.mark.parametrize("form", ["/files/{}/team.png", "/files/team.png?grant={}", "/files/team.{}.png"])
def test_a_signed_picture_on_a_page_with_a_token_is_one_file(mirror, chance, form):
    picture = [png(3)]

    def body():
        mirror.routes[address := form.format(f"7{chance.randbytes(8).hex()}")] = picture[0]
        return f'<img src="{address}" id="{chance.randbytes(8).hex()}">'

    serve(mirror, body)
    mirror.sync()
    before = mirror.contents()
    for _ in range(2):
        for expired in [path for path in mirror.routes if "/files/" in path]:
            mirror.routes[expired] = page("Expired", status=403)
        assert (mirror.sync()["changes"], mirror.contents()) == ([], before)
    picture[0] = png(4)
    mirror.sync()
    assert [(mirror.folder / path).read_bytes() for path in mirror.files() if "team" in path] == [png(4).body]


def test_a_link_to_a_random_page_keeps_its_target_and_a_steady_one_follows(mirror):
    targets = itertools.cycle(["/1", "/2", "/3"])
    mirror.routes |= {f"/{n}": page(f"Story {n}" * 200, title="Story") for n in (1, 2, 3)}
    mirror.routes |= {
        "/": page(links("/1", "/2", "/3", "/any")),
        "/any": lambda _: redirect(next(targets), 302),
    }
    mirror.sync()
    assert [mirror.sync()["changes"] for _ in range(3)] == [[], [], []]
    targets = itertools.repeat("/3")
    mirror.sync()
    assert mirror.follow("index.html", "/any") == "3.html"


@pytest.mark.parametrize("form", ["/s/{id}/{name}", "/{name}?visit={id}", "/(S({id}))/{name}"])
def test_a_session_in_the_address_is_no_part_of_a_page_s_name(mirror, chance, form):
    def answer(seen):
        name = seen.path.partition("?")[0].rpartition("/")[2]
        session = next((each for each in live if each in seen.path), None)
        if not session:
            live.append(session := f"1{chance.randbytes(12).hex()}")
        if name not in ("", "a", "b", "c"):
            return page("No", status=404)
        menu = "".join(f'<a href="{form.format(id=session, name=each)}">{each}</a>' for each in "abc")
        return page(f"Page {name or 'start'} {menu}", title=name)

    live = []
    mirror.site.otherwise = answer
    mirror.sync()
    assert {path.removeprefix("s/") for path in mirror.files()} == {
        "a.html",
        "b.html",
        "c.html",
        "index.html",
    }
    live.clear()
    assert mirror.sync()["changes"] == []
