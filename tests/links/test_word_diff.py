import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror_gui.links.diff.words import LONGEST_LINE, Mark, Readable, compare_readables, compare_texts


def words(lines, *marks):
    return [piece.text.strip() for line in lines for piece in line if piece.mark in marks]


def edits(lines):
    return words(lines, Mark.REMOVED), words(lines, Mark.ADDED)


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("A page costs $4,900.", "A page costs $4,950.", ["$4,900"], ["$4,950"]),
        ("Call us", "Call us today", [], ["today"]),
        ("one\ntwo\nthree", "one\nthree", ["two"], []),
        ("Yes, please", "Yes; please", [","], [";"]),
        ("价格是一百元", "价格是二百元", ["一"], ["二"]),
        ("same", "same", [], []),
    ],
)
def test_only_the_words_that_differ_are_marked(old, new, removed, added):
    assert edits(compare_texts(old, new)) == (removed, added)


TEXTS = st.lists(st.sampled_from(["a", "b", "cat", "1.5", ",", "\n", "\n", "é"]), max_size=400).map(" ".join)


@given(TEXTS, TEXTS)
def test_both_texts_can_be_read_from_the_comparison(old, new):
    lines = compare_texts(old, new)
    for text, mark in ((old, Mark.REMOVED), (new, Mark.ADDED)):
        assert "".join("".join(words(lines, Mark.SAME, mark)).split()) == "".join(text.split())


@pytest.mark.parametrize("separator", ["\n", " "])
def test_scattered_edits_in_a_huge_text_are_found_exactly(separator):
    rng = random.Random(1)
    old = [f"entry{rng.randrange(9000)} yes" for _ in range(30_000)]
    new = [line.replace("yes", "no") if number % 3000 == 7 else line for number, line in enumerate(old)]
    lines = compare_texts(separator.join(old), separator.join(new))
    assert edits(lines) == (["yes"] * 10, ["no"] * 10)
    assert max(sum(len(piece.text) for piece in line) for line in lines) < 2 * LONGEST_LINE


def test_a_text_that_only_repeats_itself_is_compared_too():
    old = "row\n" * 20_000
    assert edits(compare_texts(f"a\n{old}b", f"c\n{old}d")) == (["a", "b"], ["c", "d"])


def test_pages_are_compared_by_wording_and_title_and_other_files_as_written():
    def file(data, media_type="text/html", title=""):
        return Readable(data, media_type, "", title)

    assert edits(compare_readables((file(b"<p>Hi"), file(b"<h1 class=x>Hi</h1>")))) == ([], [])
    assert edits(compare_readables((file(b"Hi", title="Old"), file(b"Hi", title="New")))) == (
        ["Old"],
        ["New"],
    )
    sheets = file(b"p { color: red }", "text/css"), file(b"p { color: blue }", "text/css")
    assert edits(compare_readables(sheets)) == (["red"], ["blue"])
