import itertools
import random
from collections import Counter

import pytest

from mirror_gui.app.app import App
from mirror_gui.app.map import link_map as link_maps
from mirror_gui.app.map.layout import Box
from mirror_gui.app.map.link_map import LinkMapCache
from mirror_gui.app.map.neighbours import MOST_ROWS
from mirror_gui.app.map.outline import MOST_PARTS, Kind
from mirror_gui.app.map.views import Place
from mirror_gui.app.reports import site_report
from mirror_gui.index.graph import shared_affixes
from mirror_gui.model.findings import Problem
from mirror_gui.progress import Monitor
from mirror_gui.words import one_line
from tests.support.server import page, redirect
from tests.support.surveys import linking, mirrored, shop, site_folder


@pytest.fixture
def app(data_home):
    return App(data_home)


@pytest.fixture
def mapped(app, tmp_path):
    return lambda files: LinkMapCache(app).get(site_folder(app, tmp_path / "site", files), Monitor())


def paths(graph, numbers):
    return {graph.addresses[n] if n in graph.addresses else graph.files[n].path for n in numbers}


def view_at(link_map, place=None, with_menus=False):
    return link_map.drawing(place or Place(), with_menus, Monitor()).view


def weights(view):
    names = [card.name or card.kind for card in view.cards]
    forth = {(names[edge.first], names[edge.second]): edge.forth for edge in view.edges if edge.forth}
    return forth | {(names[edge.second], names[edge.first]): edge.back for edge in view.edges if edge.back}


def random_site(seed):
    chance = random.Random(seed)
    folders = [[""], ["", "a/", "a/b/", "a.b/", "c/d/e/"], [f"f{n}/" for n in range(40)]][seed % 3]
    if seed == 5:
        folders = [f"f{n // 2}/" for n in range(500)]
        names = ["index.html", *(f"{folder}p{n}.html" for n, folder in enumerate(folders))]
    else:
        endings = ("html", "html", "html", "png")
        names = [
            "index.html",
            *(f"{chance.choice(folders)}p{n}.{chance.choice(endings)}" for n in range(180)),
        ]
    targets = [*names, *(f"gone{n}.html" for n in range(20))]
    return {
        name: linking(
            name, *(f"/{each}" for each in chance.sample(targets, chance.choice((0, 2, 5, 60)))), "/"
        )
        for name in names
    }


def test_links_are_counted_once_for_each_pair(mapped):
    graph = mapped(shop()).graph
    green, mug = graph.numbers["tea/green.html"], graph.numbers["cups/mug.html"]
    assert paths(graph, graph.targets[green]) == {
        "index.html",
        "contact.html",
        "cups/mug.html",
        "/tea/gone.pdf",
    }
    assert paths(graph, graph.sources[mug]) == {"index.html", "tea/green.html", "tea/black.html"}
    assert {number: paths(graph, each) for number, each in graph.broken.items()} == {green: {"/tea/gone.pdf"}}
    assert paths(graph, graph.orphans) == {"old/sale.html", "old/terms.html"}
    assert paths(graph, graph.menu) == {"index.html", "contact.html"}
    assert graph.files[green].name == "Green"


def test_a_redirect_counts_for_where_it_ends(app, site, tmp_path):
    site.routes.update(
        {
            "/": page('<a href="was">a</a>\n<a href="lost">b</a>\n<a href="round">c</a>'),
            "/was": redirect("/now.html"),
            "/now.html": page("Here", title="Now"),
            "/lost": redirect("/nowhere"),
            "/round": redirect("/about"),
            "/about": redirect("/round"),
        }
    )
    link_map = LinkMapCache(app).get(mirrored(app, site.url, tmp_path / "copy"), Monitor())
    graph = link_map.graph
    assert paths(graph, graph.sources[graph.numbers["now.html"]]) == {"index.html"}
    assert paths(graph, graph.broken[graph.start]) == {site.url + "lost", site.url + "round"}
    assert link_map.lines_to("now.html", ["index.html"], Monitor()) == {"index.html": (1,)}


def test_a_link_map_is_kept_until_the_site_changes(app, tmp_path):
    site, cache = site_folder(app, tmp_path / "site", shop()), LinkMapCache(app)
    first = cache.get(site, Monitor())
    first.targets("index.html")
    assert cache.get(site, Monitor()) is first
    site_folder(app, tmp_path / "site", {"tea/gone.pdf": ""})
    assert cache.get(site, Monitor()).graph.broken == {}


def test_in_a_hurry_a_large_site_gives_its_files_first(app, tmp_path, monkeypatch):
    monkeypatch.setattr(link_maps, "LARGE_SITE_FILES", 5)
    site, cache = site_folder(app, tmp_path / "site", shop()), LinkMapCache(app)
    first = cache.get(site, Monitor(), hurry=True)
    assert (len(first.graph.files), first.graph.is_counted, view_at(first).edges) == (10, False, [])
    whole = cache.get(site, Monitor())
    assert {card.name for card in view_at(whole).cards} <= {card.name for card in view_at(first).cards}
    assert whole.graph.is_counted
    assert cache.get(site, Monitor(), hurry=True) is whole


def test_the_menu_is_drawn_only_from_the_start_page_unless_asked_for(mapped):
    link_map = mapped(shop())
    tea = Place(("folder:tea/",))
    assert weights(view_at(link_map)) == {}
    assert weights(view_at(link_map, tea)) == {("Home", "tea"): 1, ("tea", "cups"): 2}
    assert weights(view_at(link_map, tea, with_menus=True))["tea", "Contact"] == 3
    contact = Place(page="contact.html")
    sides = [(card.kind, card.count) for card in view_at(link_map, contact).cards[1:]]
    assert sides == [(Kind.FILE, 1), (Kind.BY_MENU, 5), (Kind.MENU, 1)]
    assert view_at(link_map, contact, with_menus=True).inward_cards == 6


def test_a_flat_manual_is_divided_by_its_pages_of_contents(mapped):
    parts = {f"part{part}.html": [f"{page}-{part}.html" for page in range(20)] for part in (1, 2, 10)}
    everything = list(itertools.chain(*parts.values()))
    files = {"index.html": linking("Manual", *parts, "a-z.html"), "a-z.html": linking("A to Z", *everything)}
    for part, pages in parts.items():
        files[part] = linking(f"Part {part[4:-5]}", *pages)
        files |= {name: linking(name, part, everything[0]) for name in pages}
    files["part1.html"] += '<a href="part2.html">Mentioned, yet a part of its own</a>'
    link_map = mapped(files)
    cards = view_at(link_map).cards
    assert [card.name for card in cards] == ["Manual", "Part 1", "Part 2", "Part 10"]
    inside = link_map.outline.follow(cards[2].goal.trail)[-1]
    assert paths(link_map.graph, inside.files) == {"part2.html", *parts["part2.html"]}


def test_a_place_that_is_gone_gives_the_nearest_above(mapped):
    link_map = mapped(shop())
    assert view_at(link_map, Place(("folder:tea/", "folder:tea/gone/"))).place == Place(("folder:tea/",))
    assert view_at(link_map, Place(page="gone.html")).place == Place()


def assert_readable(drawing):
    def overlap(a, b):
        return a.x < b.x + b.width and b.x < a.x + a.width and a.y < b.y + b.height and b.y < a.y + a.height

    assert not any(overlap(a, b) for a, b in itertools.combinations(drawing.boxes, 2))
    assert drawing.focus.width <= 800 and drawing.bounds.height <= 480
    words = [Box(box.x + 10, box.y + 4, box.width - 20, box.height - 8) for box in drawing.boxes]
    for line, step in itertools.product(drawing.lines, (0.1, 0.25, 0.5, 0.75, 0.9)):
        shares = [(1 - step) ** 3, 3 * step * (1 - step) ** 2, 3 * step**2 * (1 - step), step**3]
        x, y = (sum(s * point[axis] for s, point in zip(shares, line.curve, strict=True)) for axis in (0, 1))
        assert not any(overlap(Box(x, y, 0, 0), box) for box in words)


@pytest.mark.parametrize("seed", range(6))
def test_every_file_is_reached_once_through_readable_views(app, mapped, seed):
    link_map = mapped(random_site(seed))
    graph, waiting = link_map.graph, [Place()]
    reached = Counter([graph.files[graph.start].path])
    while waiting:
        drawing = link_map.drawing(waiting.pop(), True, Monitor())
        assert_readable(drawing)
        view = drawing.view
        cards = [card for card, parent in zip(view.cards, view.parents, strict=True) if parent == view.chosen]
        assert len(cards) <= MOST_PARTS and len(view.crumbs) <= 6
        reached.update(card.file.path for card in cards if card.file)
        waiting += [card.goal for card in cards if not card.file]
    assert reached == Counter(list(graph.numbers))
    again = LinkMapCache(app).get(link_map.site, Monitor())
    assert again.drawing(Place(), False, Monitor()) == link_map.drawing(Place(), False, Monitor())


@pytest.mark.parametrize("seed", range(3))
def test_opening_a_side_of_a_page_finds_each_of_its_links_once(mapped, seed):
    link_map = mapped(random_site(seed))
    graph = link_map.graph
    busiest = max(graph.files, key=lambda file: len(graph.targets[file.number])).number
    for number, is_inward in ((graph.start, True), (busiest, False)):
        reached, waiting = Counter(), [Place(page=graph.files[number].path)]
        while waiting:
            drawing = link_map.drawing(waiting.pop(), False, Monitor())
            assert_readable(drawing)
            cards, edge = drawing.view.cards, drawing.view.inward_cards + 1
            side = cards[1:edge] if is_inward else cards[edge:]
            assert len(side) <= MOST_ROWS
            for card in side:
                if card.file or card.goal is None:
                    reached[card.file.path if card.file else card.name] += 1
                elif card.kind is not Kind.SHOW_ALL:
                    waiting.append(card.goal)
        assert reached == Counter(paths(graph, (graph.sources if is_inward else graph.targets)[number]))


@pytest.mark.parametrize("seed", range(3))
def test_orphans_and_broken_links_agree_with_the_report(app, mapped, seed):
    files = random_site(seed) | {"robots.txt": "", "alone.html": linking("Alone")}
    if seed == 2:
        del files["index.html"]
    link_map = mapped(files)
    graph, report = link_map.graph, site_report(app, link_map.site, Monitor())
    assert paths(graph, graph.orphans) == {finding.path for finding in report.of(Problem.ORPHAN)} != set()
    assert paths(graph, graph.broken) == {finding.path for finding in report.of(Problem.BROKEN)}


def test_finding_prefers_the_very_name(mapped):
    graph = mapped(shop()).graph
    assert [file.path for file in graph.find("MUG", 5, Monitor())] == ["cups/mug.html", "cups/mug.png"]
    assert [file.name for file in graph.find("tea", 2, Monitor())] == ["Teas", "Black"]


@pytest.mark.parametrize(
    ("titles", "shared"),
    [
        (["A | Acme", "B - C | Acme", "D | Acme", "Acme"], ("", " | Acme")),
        (["Acme :: A", "Acme :: B", "Acme :: C"], ("Acme :: ", "")),
        (["A (Java 17)", "B (Java 17)", "C (Java 17)"], ("", " (Java 17)")),
        (["A | Acme", "B | Acme"], ("", "")),
        ([], ("", "")),
    ],
)
def test_what_titles_share(titles, shared):
    assert shared_affixes(titles) == shared


def test_a_label_is_one_harmless_line():
    assert one_line(" a\r\n\tb\x01\u202ec ") == "a b c"
