"""Where cards and lines go. Cards stand in columns and lines stay between them, so nothing covers a label."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mirror_gui.app.map.outline import Kind
from mirror_gui.app.map.views import Edge, View

CARD_WIDTH = 232
CARD_HEIGHT = 42
MIDDLE_WIDTH = 168
MIDDLE_HEIGHT = 104
HEADING_HEIGHT = 26
_PITCH = CARD_HEIGHT + 7
_RING_GAP = 320
_RING_BOW = 34
_SIDE_GAP = 76
_THINNEST, _THICKEST = 1.1, 5.5

Point = tuple[float, float]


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
    curve: tuple[Point, Point, Point, Point]  # a cubic Bézier from the first card to the second
    width: float


@dataclass(frozen=True, slots=True)
class Drawing:
    view: View
    boxes: Sequence[Box]  # one for each card
    lines: Sequence[Line]
    bounds: Box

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
    boxes = _around_page(view) if view.place.page else _ring(len(view.cards))
    top = min((box.y for box in boxes), default=0) - (HEADING_HEIGHT if view.place.page else 0)
    bottom = max((box.y + box.height for box in boxes), default=0)
    half = CARD_WIDTH + (MIDDLE_WIDTH / 2 + _SIDE_GAP if view.place.page else _RING_GAP / 2)
    return Drawing(view, boxes, _lines(view, boxes), Box(-half, top, 2 * half, bottom - top))


def _rows(count: int, pitch: float) -> list[float]:
    return [(row - (count - 1) / 2) * pitch for row in range(count)]


def _ring(count: int) -> list[Box]:
    """Two columns, bowed like brackets, to be read down the left and then down the right."""
    if count == 1:
        return [Box(-CARD_WIDTH / 2, 0, CARD_WIDTH, CARD_HEIGHT)]
    longer = math.ceil(count / 2)
    pitch = max(_PITCH, min(76, 7 * _PITCH / max(1, longer - 1)))
    boxes = []
    for side, rows in ((-1, longer), (1, count - longer)):
        for y in _rows(rows, pitch):
            inner = _RING_GAP / 2 - _RING_BOW * (y / (3.5 * _PITCH)) ** 2
            x = inner if side > 0 else -inner - CARD_WIDTH
            boxes.append(Box(x, y - CARD_HEIGHT / 2, CARD_WIDTH, CARD_HEIGHT))
    return boxes


def _around_page(view: View) -> list[Box]:
    inner = MIDDLE_WIDTH / 2 + _SIDE_GAP
    boxes = [Box(-MIDDLE_WIDTH / 2, -MIDDLE_HEIGHT / 2, MIDDLE_WIDTH, MIDDLE_HEIGHT)]
    outward_cards = len(view.cards) - 1 - view.inward_cards
    for x, count in ((-inner - CARD_WIDTH, view.inward_cards), (inner, outward_cards)):
        boxes += [Box(x, y - CARD_HEIGHT / 2, CARD_WIDTH, CARD_HEIGHT) for y in _rows(count, _PITCH)]
    return boxes


def _lines(view: View, boxes: Sequence[Box]) -> list[Line]:
    edges = view.edges
    within = [edge.weight for edge in edges if view.cards[edge.second].kind is not Kind.REST_OF_SITE]
    heaviest = max(10, sum(within) / 4, *within)  # Many equal lines stay thin.
    lines = []
    for edge in edges:
        (start, heading), (end, arriving) = (_port(*ends, edges, boxes) for ends in (edge[:2], edge[1::-1]))
        if heading == arriving:  # In one column: the further apart, the wider the arc.
            turn = heading * max(heading * start[0], heading * end[0]) + heading * (
                34 + abs(end[1] - start[1]) / 3
            )
        else:
            turn = (start[0] + end[0]) / 2
        width = _THINNEST + (_THICKEST - _THINNEST) * math.sqrt(min(1, (edge.weight - 1) / heaviest))
        lines.append(Line(edge, (start, (turn, start[1]), (turn, end[1]), end), width))
    return lines


def _port(card: int, other: int, edges: Sequence[Edge], boxes: Sequence[Box]) -> tuple[Point, int]:
    """Where a line meets a card, and whether it leaves to the right (1) or the left (-1).

    A card's main lines fan out along its side, in the order of where they lead.
    """
    box = boxes[card]
    x, y = box.centre

    def heading_for(far: int) -> int:
        return 1 if (x or -boxes[far].centre[0]) < 0 else -1

    def turn_for(far: int) -> tuple[float, float]:
        far_x, far_y = boxes[far].centre
        return (math.copysign(1, far_y - y), -far_y) if far_x * x > 0 else (0, far_y)

    heading = heading_for(other)
    tied = [edge.first + edge.second - card for edge in edges if edge.is_main and card in edge[:2]]
    fan = sorted((far for far in tied if heading_for(far) == heading), key=turn_for)
    if other in fan:
        y += _rows(len(fan), min(10, (box.height - 10) / len(fan)))[fan.index(other)]
    return (x + heading * box.width / 2, y), heading
