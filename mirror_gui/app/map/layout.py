"""Where cards and lines go. Cards stand in columns and lines stay between them, so nothing covers a label."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mirror_gui.app.map.views import Edge, View

CARD_WIDTH = 232
CARD_HEIGHT = 42
MIDDLE_WIDTH = 168
MIDDLE_HEIGHT = 104
HEADING_HEIGHT = 26
_PITCH = CARD_HEIGHT + 7
TREE_CARD_HEIGHT = 28
_TREE_PITCH = TREE_CARD_HEIGHT + 4
TREE_GAP = 104
_SIDE_GAP = 76
_THINNEST, _THICKEST = 1.1, 5.5

Point = tuple[float, float]
Curve = tuple[Point, Point, Point, Point]  # a cubic Bézier


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


class Line(NamedTuple):
    edge: Edge
    curve: Curve  # from the first card to the second
    width: float


@dataclass(frozen=True, slots=True)
class Drawing:
    view: View
    boxes: Sequence[Box]  # one for each card
    lines: Sequence[Line]
    bounds: Box
    focus: Box  # the part to show if not all of it can be read at once

    def card_at(self, x: float, y: float) -> int | None:
        for position, box in enumerate(self.boxes):
            if 0 <= x - box.x <= box.width and 0 <= y - box.y <= box.height:
                return position
        return None

    def next_card(self, position: int, right: int, down: int) -> int:
        """The card that an arrow key leads to. Up and down stay in the column."""
        x, y = self.boxes[position].centre
        ahead = []
        for other, box in enumerate(self.boxes):
            across, along = box.centre[0] - x, box.centre[1] - y
            in_column = abs(across) < MIDDLE_WIDTH
            if (in_column and along * down > 0) or (not in_column and across * right > 0):
                ahead.append((round(abs(across) / CARD_WIDTH), abs(along), other))
        return min(ahead)[2] if ahead else position


def lay_out(view: View) -> Drawing:
    if view.place.page:
        boxes = _around_page(view)
        top, bottom = min(box.y for box in boxes) - HEADING_HEIGHT, max(box.y + box.height for box in boxes)
        half = CARD_WIDTH + MIDDLE_WIDTH / 2 + _SIDE_GAP
        bounds = Box(-half, top, 2 * half, bottom - top)
        return Drawing(view, boxes, _lines(view, boxes, _to_the_middle), bounds, bounds)
    boxes = _tree(view)
    opened = [box for at, box in enumerate(boxes) if view.chosen in (at, view.parents[at])]
    return Drawing(view, boxes, _lines(view, boxes, _within_the_tree), _around(boxes), _around(opened))


def _around(boxes: Sequence[Box]) -> Box:
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top)


def _rows(count: int, pitch: float) -> list[float]:
    return [(row - (count - 1) / 2) * pitch for row in range(count)]


def _tree(view: View) -> list[Box]:
    """One column for each level. Each stands as near to its parent as the tallest column's height allows."""
    counts = Counter(view.parents)
    reach = max(counts.values()) * _TREE_PITCH / 2
    boxes = [Box(0, -TREE_CARD_HEIGHT / 2, CARD_WIDTH, TREE_CARD_HEIGHT)]
    for parent, count in list(counts.items())[1:]:
        slack = reach - count * _TREE_PITCH / 2
        x, middle = boxes[parent].x + CARD_WIDTH + TREE_GAP, max(-slack, min(slack, boxes[parent].centre[1]))
        boxes += [
            Box(x, middle + y - TREE_CARD_HEIGHT / 2, CARD_WIDTH, TREE_CARD_HEIGHT)
            for y in _rows(count, _TREE_PITCH)
        ]
    return boxes


def _around_page(view: View) -> list[Box]:
    inner = MIDDLE_WIDTH / 2 + _SIDE_GAP
    boxes = [Box(-MIDDLE_WIDTH / 2, -MIDDLE_HEIGHT / 2, MIDDLE_WIDTH, MIDDLE_HEIGHT)]
    outward_cards = len(view.cards) - 1 - view.inward_cards
    for x, count in ((-inner - CARD_WIDTH, view.inward_cards), (inner, outward_cards)):
        boxes += [Box(x, y - CARD_HEIGHT / 2, CARD_WIDTH, CARD_HEIGHT) for y in _rows(count, _PITCH)]
    return boxes


def _lines(
    view: View, boxes: Sequence[Box], curve_of: Callable[[Edge, View, Sequence[Box]], Curve | None]
) -> list[Line]:
    weights = [edge.weight for edge in view.edges]
    heaviest = max(10, sum(weights) / 4, *weights)  # Many equal lines stay thin.
    return [
        Line(
            edge, curve, _THINNEST + (_THICKEST - _THINNEST) * math.sqrt(min(1, (edge.weight - 1) / heaviest))
        )
        for edge in view.edges
        if (curve := curve_of(edge, view, boxes))
    ]


def _between(start: Point, end: Point, turn: float) -> Curve:
    return start, (turn, start[1]), (turn, end[1]), end


def _within_the_tree(edge: Edge, _view: View, boxes: Sequence[Box]) -> Curve | None:
    """An arc within a column, or a line to the one before. None where it would have to cross a column."""
    ours, theirs = boxes[edge.first], boxes[edge.second]
    start, y = (ours.x, ours.centre[1]), theirs.centre[1]
    if theirs.x == ours.x:
        return _between(start, (ours.x, y), ours.x - min(TREE_GAP * 0.8, 30 + abs(y - start[1]) / 6))
    if theirs.x + CARD_WIDTH + TREE_GAP == ours.x:
        return _between(start, (theirs.x + CARD_WIDTH, y), ours.x - TREE_GAP / 2)
    return None


def _to_the_middle(edge: Edge, view: View, boxes: Sequence[Box]) -> Curve:
    """The lines of one side fan out along the middle card, in the order of their cards."""
    far, middle = edge.first or edge.second, boxes[0]
    box, is_inward = boxes[far], bool(edge.first)
    fan = [each.first or each.second for each in view.edges if bool(each.first) == is_inward]
    y = _rows(len(fan), min(10, (middle.height - 10) / len(fan)))[fan.index(far)]
    if is_inward:
        start, end = (box.x + box.width, box.centre[1]), (middle.x, y)
    else:
        start, end = (middle.x + middle.width, y), (box.x, box.centre[1])
    return _between(start, end, (start[0] + end[0]) / 2)
