"""From two versions of some pages to edits."""

import random

import pytest

from mirror_gui.edits.grouping import wording_edits
from mirror_gui.links.diff.differences import Line, differences
from mirror_gui.links.diff.text import visible_text
from mirror_gui.model.edits import Spot


def edits_of(flows=False, **pages):
    found = [
        (
            Spot(name, name, None),
            differences(*([Line(each) for each in text.split("\n") if each] for text in pair), flows),
        )
        for name, pair in pages.items()
    ]
    return [(each.removed, each.added, [spot.path for spot in each.spots]) for each in wording_edits(found)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("The pump costs $549.", "The pump costs $560.", [("$549", "$560")]),
        ("Pay 1,200.50 now", "Pay 1,250.50 now", [("1,200.50", "1,250.50")]),
        ("30 days or $549", "35 days or $560", [("30", "35"), ("$549", "$560")]),
        (
            "We ship to all the countries of Europe",
            "We deliver to most countries of Europe",
            [("ship to all the", "deliver to most")],
        ),
        ("A\nB", "A\nOne new line\nAnd another\nB", [("", "One new line\nAnd another")]),
        ("A\nGone for good\nB", "A\nB", [("Gone for good", "")]),
        ("Small\n$5\n$7\nEnd", "Small\n$6\n$9\nEnd", [("$5", "$6"), ("$7", "$9")]),
        (
            "Call us",
            "Call us on any weekday between nine and five",
            [("", "on any weekday between nine and five")],
        ),
        ("価格は五百円です", "価格は六百円です", [("五", "六")]),
        ("", "All new", [("", "All new")]),
        ("All gone", "", [("All gone", "")]),
    ],
)
def test_one_page(old, new, expected):
    assert [each[:2] for each in edits_of(a=(old, new))] == expected


def test_a_shared_edit_stays_apart_from_its_neighbours():
    assert edits_of(
        a=("Home\nNews\nText", "Home\nNewsroom\nCareers\nOur sale ends today\nText"),
        b=("Home\nNews\nOther", "Home\nNewsroom\nCareers\nOther"),
    ) == [("News", "Newsroom", ["a", "b"]), ("", "Careers", ["a", "b"]), ("", "Our sale ends today", ["a"])]


def test_lines_that_break_elsewhere_are_no_edit_in_text_that_flows():
    old, new = (
        "Pay within 30\ndays of the invoice\nor sooner",
        "Please pay within\n30 days of the\ninvoice or sooner",
    )
    assert edits_of(flows=True, a=(old, new)) == [("Pay", "Please pay", ["a"])]


@pytest.mark.parametrize("flows", [False, True])
def test_each_difference_stands_in_the_new_text_between_its_neighbours(flows):
    chance, words = random.Random(1), ["pump", "seal", "$5", "30", "days", "and", "\n", "\n"]
    for _ in range(300):
        old = chance.choices(words, k=30)
        new = [chance.choice(words) if chance.random() < 0.15 else each for each in old]
        sides = [
            [Line(" ".join(each.split())) for each in " ".join(side).split("\n") if each.strip()]
            for side in (old, new)
        ]
        found, whole = differences(*sides, flows), "".join("".join(line.text.split()) for line in sides[1])
        assert all("".join(f"{each.before}{each.added}{each.after}".split()) in whole for each in found)
        if [each for each in old if each != "\n"] != [each for each in new if each != "\n"]:
            assert found


def test_what_counts_as_seen():
    page = b"""<nav><a>Home</a><a>News</a></nav><p><span>W</span>elcome<p hidden>No
    <div role=tabpanel hidden>Second tab</div><input type=submit value=Order><script>no</script>"""
    assert visible_text(page) == "Home News\nWelcome\nSecond tab\nOrder"
