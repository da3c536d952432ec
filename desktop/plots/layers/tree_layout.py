"""Where the boxes of a tree diagram stand, in pixels at full size. It grows to the right, so words stay level."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSizeF

from desktop.plots.lettering import Face
from engine.core.charts import Branches

BOX_HEIGHT, ROW_GAP, COLUMN_GAP = 38, 6, 30
NARROWEST, WIDEST, PADDING = 70, 230, 6
EDGE = 2
# Beside a folded box, for the count of its leaves.
BADGE_ROOM = 44
TEXT_PIXELS = 12
SMALLEST_READABLE = 0.8


@dataclass(frozen=True)
class Layout:
    """`boxes` has the nodes on show, and `unfolded` those of them whose branches are on show too."""

    boxes: dict[int, QRectF]
    unfolded: frozenset[int]
    size: QSizeF

    def scale_to_fit(self, room: QSizeF) -> float:
        return min(room.width() / self.size.width(), room.height() / self.size.height())


class Planner:
    def __init__(self, layer: Branches, font: str) -> None:
        self.layer = layer
        self.face, self.bold = Face(TEXT_PIXELS, family=font), Face(TEXT_PIXELS, bold=True, family=font)
        self.branches: list[list[int]] = [[] for _ in layer.parents]
        for node, parent in enumerate(layer.parents.tolist()[1:], 1):
            self.branches[parent].append(node)
        self._widths: dict[int, float] = {}

    def layout(self, folded: Iterable[int]) -> Layout:
        return self._layout(frozenset(node for node, own in enumerate(self.branches) if own).difference(folded))

    def folded_to_fit(self, room: QSizeF) -> frozenset[int]:
        """Unfolds the root, and then the boxes with most rows for as long as the words stay readable."""
        unfolded, waiting = frozenset[int](), [(0.0, 0)]
        while waiting:
            _, node = heapq.heappop(waiting)
            if self.branches[node] and (
                node == 0 or self._layout(unfolded | {node}).scale_to_fit(room) >= SMALLEST_READABLE
            ):
                unfolded |= {node}
                for branch in self.branches[node]:
                    heapq.heappush(waiting, (-self.layer.rows[branch], branch))
        return frozenset(range(len(self.branches))) - unfolded

    def _layout(self, unfolded: frozenset[int]) -> Layout:
        depths: dict[int, int] = {}
        tops: dict[int, float] = {}
        widths: list[float] = []
        waiting, right = [(0, 0)], 0.0
        while waiting:
            node, depth = waiting.pop()
            depths[node] = depth
            widths += [NARROWEST] if depth == len(widths) else []
            widths[depth] = max(widths[depth], self._width(node))
            if node in unfolded:
                waiting += [(branch, depth + 1) for branch in reversed(self.branches[node])]
            else:
                tops[node] = EDGE + len(tops) * (BOX_HEIGHT + ROW_GAP)
        height, lefts = len(tops) * (BOX_HEIGHT + ROW_GAP) - ROW_GAP + 2 * EDGE, [float(EDGE)]
        for width in widths:
            lefts.append(lefts[-1] + width + COLUMN_GAP)
        boxes = {}
        for node, depth in reversed(depths.items()):
            if node in unfolded:
                tops[node] = (tops[self.branches[node][0]] + tops[self.branches[node][-1]]) / 2
            boxes[node] = QRectF(lefts[depth], tops[node], widths[depth], BOX_HEIGHT)
            right = max(right, boxes[node].right() + (BADGE_ROOM if self.layer.leaves[node] > 1 else EDGE))
        return Layout(boxes, unfolded.intersection(boxes), QSizeF(right, height))

    def _width(self, node: int) -> float:
        if node not in self._widths:
            layer = self.layer
            first = self.face.width(layer.questions[node]) + self.face.width(layer.replies[node])
            second = self.bold.width(layer.answers[node]) + self.face.width(layer.remarks[node])
            self._widths[node] = min(max(first, second) + 3 * PADDING + 1, WIDEST)
        return self._widths[node]
