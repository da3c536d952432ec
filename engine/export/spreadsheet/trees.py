"""Trees. Their nodes are stored once, as tables, and a row takes one step down in each cell.

Nested IFs would repeat the whole tree in every row, and Excel allows only 64 levels of them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.export.spreadsheet.book import Book, apply_link, literal
from engine.predictors.many_way import BY_RANGE_OR_GAP, BY_SLOT, ManyWayTree
from engine.predictors.ramps import Ramps
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, ON_CATEGORY, Trees

# Spreadsheets take numbers for equal that agree in 15 digits, so a threshold keeps this far from any likely value.
CLEARANCE = 3e-14
LARGEST = 1e307


def cleared(thresholds: np.ndarray) -> np.ndarray:
    """Moved just enough that a value equal to one, or that has few digits and is a hair above, goes the same way."""
    thresholds = np.clip(thresholds, -LARGEST, LARGEST)
    short = np.array([float(f"{each:.12g}") for each in thresholds.tolist()])
    just_under = (thresholds < short) & (short - thresholds < np.abs(short) * 1e-15)
    return thresholds + np.abs(thresholds) * np.where(just_under, -CLEARANCE, CLEARANCE)


def trees(book: Book, predictor: Trees, cells: Sequence[str]) -> list[str]:
    book.expect(len(predictor.roots), len(predictor.columns) * 4 + predictor.values.size)
    depths = _depths(book, predictor)
    leaves = _walk(book, predictor, depths, cells) if depths.any() else [str(root + 1) for root in predictor.roots]
    onward = book.table("Node: row of its answer", np.where(predictor.columns == LEAF, predictor.children + 1, 0))
    rows = book.add_all("Answer's row in tree", (f"INDEX({onward},{leaf})" for leaf in leaves))
    tables = [book.table(f"Answer {place}", column) for place, column in enumerate(predictor.values.T, 1)]
    if predictor.pooling == "median":
        return apply_link(
            book, predictor.link, [_median(book, predictor, [f"INDEX({tables[0]},{row})" for row in rows])]
        )
    terms = [[literal(base)] for base in predictor.base]
    if ramps := predictor.start:
        heights = book.add_all("Straight piece", heights_of(ramps, cells))
        for own, weights in zip(terms, ramps.weights.T, strict=True):
            own.append(book.weighted_sum("Linear start", heights, weights))
    for row, weight, first in zip(rows, predictor.weights, predictor.first_scores, strict=True):
        for place, table in enumerate(tables):
            terms[first + place].append(f"{literal(weight)}*INDEX({table},{row})")
    return apply_link(book, predictor.link, [book.total("Score", each) for each in terms])


def heights_of(ramps: Ramps, cells: Sequence[str]) -> Iterator[str]:
    for column, low, high, fill in zip(ramps.columns, ramps.lows, ramps.highs, ramps.fills, strict=True):
        height = f"MAX(0,MIN(1,({cells[column]}-{literal(low)})/{literal(high - low)}))"
        yield f'IF({cells[column]}="",{literal(fill)},{height})'


def _depths(book: Book, predictor: Trees) -> np.ndarray:
    depths = np.zeros(len(predictor.roots), int)
    level, tree = predictor.roots, np.arange(len(predictor.roots))
    while (asks := predictor.columns[level] != LEAF).any():
        depths[np.unique(tree[asks])] += 1
        book.expect(int(depths.sum()), len(level))
        level, tree = (predictor.children[level[asks], None] + [0, 1]).ravel(), np.repeat(tree[asks], 2)
    return depths


def _walk(book: Book, predictor: Trees, depths: np.ndarray, cells: Sequence[str]) -> list[str]:
    """Each tree's leaf, counting nodes from 1. A split on a category is a digit for each slot: 1 to go right."""
    asks = predictor.columns != LEAF
    splits: list[float | str] = cleared(predictor.thresholds).tolist()
    goes_left = np.unpackbits(np.ascontiguousarray(predictor.sets, "<u8").view(np.uint8), axis=1, bitorder="little")
    digits = [(ord("1") - row).tobytes().decode().rstrip("1") + "1" for row in goes_left]
    for place in np.flatnonzero(asks & (predictor.flags & ON_CATEGORY > 0)):
        splits[place] = digits[int(predictor.thresholds[place])]
    tables = {
        "asks": book.table("Node: column asked about", predictor.columns + 1),
        "split": book.table("Node: threshold, or 1 for each slot that goes right", splits),
        "gap": book.table("Node: 1 if a gap goes right", 1 - (predictor.flags & GAP_GOES_LEFT)),
        "left": book.table("Node: left branch", np.where(asks, predictor.children + 1, 0)),
    }
    row, leaves = book.span(cells), []
    for tree, (root, depth) in enumerate(zip(predictor.roots, depths, strict=True), 1):
        node = str(root + 1)
        for step in range(1, depth + 1):
            column, split, gap, left = (f"INDEX({table},{node})" for table in tables.values())
            value = f"INDEX({row},1,{column})"
            right = f'IF(ISTEXT({split}),MID({split},{value}+1,1)<>"0",{value}>{split})'
            node = book.add(f"Tree {tree}, step {step}", f'IF({column}=0,{node},{left}+IF({value}="",{gap},{right}))')
        leaves.append(node)
    return leaves


def _median(book: Book, predictor: Trees, formulas: list[str]) -> str:
    answers = book.add_all("Answer of tree", formulas)
    span, weights = book.span(answers), book.weights("Weight of each tree", predictor.weights)
    half = literal(predictor.weights.sum() / 2 * (1 - CLEARANCE))
    enough = (f'IF(SUMPRODUCT(({span}<={each})*{weights})>={half},{each},"")' for each in answers)
    return f"MIN({book.span(book.add_all('If half the weight is at or below it, answer', enough))})"


def many_way_tree(book: Book, predictor: ManyWayTree, cells: Sequence[str]) -> list[str]:
    """A row that fits no branch goes down them all, so each node has a cell for its portion of the row."""
    asking = np.flatnonzero(predictor.columns != LEAF).tolist()
    book.expect(len(predictor.columns) + len(asking))
    keys = np.where(predictor.kinds[predictor.parents] == BY_SLOT, predictor.keys, cleared(predictor.keys))
    branches = {
        node: book.add(f"Node {node + 1}: branch", _branch(book, predictor, keys, node, cells[predictor.columns[node]]))
        for node in asking
    }
    portions = [book.add("Node 1: portion", "1")]
    for node, parent in enumerate(predictor.parents[1:].tolist(), 1):
        branch, own = branches[parent], node - predictor.first_branches[parent] + 1
        share = f"IF({branch}=0,{literal(predictor.shares[node])},IF({branch}={own},1,0))"
        portions.append(book.add(f"Node {node + 1}: portion", f"{portions[parent]}*{share}"))
    answers = predictor.values * (predictor.columns == LEAF)[:, None]
    return book.add_all("Share", (book.weighted_sum("Share in each leaf", portions, each) for each in answers.T))


def _branch(book: Book, predictor: ManyWayTree, keys: np.ndarray, node: int, value: str) -> str:
    """From 1, or 0 for none."""
    kind, first, count = predictor.kinds[node], predictor.first_branches[node], predictor.branch_counts[node]
    if kind == BY_SLOT:
        return f"IFERROR(MATCH({value},{book.weights(f'Node {node + 1}: slots', keys[first : first + count])},0),0)"
    ends = keys[first : first + count - 1 - (kind == BY_RANGE_OR_GAP)]
    passed = f"SUMPRODUCT(--({book.weights(f'Node {node + 1}: thresholds', ends)}<{value}))" if len(ends) else "0"
    return f'IF({value}="",{count if kind == BY_RANGE_OR_GAP else 0},1+{passed})'
