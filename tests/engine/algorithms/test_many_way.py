"""ID3 and C4.5, against a plain recursive version that copies its rows and takes no short cuts."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from scipy.stats import entropy, norm
from sklearn.metrics import mutual_info_score

import engine
from engine.algorithms.trees import many_way
from engine.algorithms.trees.many_way_growing import estimated_errors
from engine.core.integrity import IntegrityError
from engine.predictors.trees import LEAF
from tests.engine.algorithms.noted import codes
from tests.invented import fit_all, table_of

CLASSES = 3


@dataclass
class Node:
    column: int | None = None
    cut: float | None = None
    branches: dict = field(default_factory=dict)
    errors: float = 0.0
    totals: np.ndarray | None = None


class PlainC45:
    """The first two columns are numbers, and the rest labels."""

    def __init__(self, matrix, answers, confidence):
        self.matrix, self.answers, self.confidence, self.raisings = matrix, answers, confidence, 0
        self.root = self.grow(np.ones(len(answers)))
        if confidence:
            self.prune(self.root, np.ones(len(answers)))

    def totals(self, weights):
        return np.bincount(self.answers, weights, CLASSES)

    def sides(self, column, cut, weights):
        values = self.matrix[:, column]
        keys = np.where(np.isnan(values), np.nan, values if cut is None else values > cut)
        return {key: weights * (keys == key) for key in np.unique(keys[(weights > 0) & ~np.isnan(keys)])}

    def send(self, node, weights):
        sides, gaps = self.sides(node.column, node.cut, weights), weights * np.isnan(self.matrix[:, node.column])
        return {key: side + gaps * side.sum() / (weights - gaps).sum() for key, side in sides.items()}

    def judge(self, column, weights):
        values = self.matrix[:, column]
        known = weights * ~np.isnan(values)
        distinct, options = np.unique(values[known > 0]), []
        least = np.clip(0.1 * known.sum() / CLASSES, 2, 25) if column < 2 else 2
        for cut in (distinct[1:] + distinct[:-1]) / 2 if column < 2 else [None]:
            sides = self.sides(column, cut, weights).values()
            sizes = [side.sum() for side in sides]
            if sum(size >= least - 1e-6 for size in sizes) >= 2:
                left = sum(side.sum() * bits(self.totals(side)) for side in sides)
                options.append((known.sum() * bits(self.totals(known)) - left, cut, sizes))
        if not options:
            return None
        gain, cut, sizes = max(options, key=lambda option: round(option[0], 7))
        gain = (gain - np.log2(len(options))) / weights.sum()
        ratio = gain / bits(np.array([*sizes, (weights - known).sum()]))
        return (gain, ratio, column, cut) if gain > 1e-6 or column >= 2 else None

    def grow(self, weights):
        totals = self.totals(weights)
        leaf = Node(errors=totals.sum() - totals.max(), totals=totals)
        usable = [merit for column in range(self.matrix.shape[1]) if (merit := self.judge(column, weights))]
        good = [merit for merit in usable if merit[0] >= np.mean([each[0] for each in usable]) - 1e-3]
        if not good or max(merit[1] for merit in good) <= 1e-6:
            return leaf
        node = Node(*max(good, key=lambda merit: round(merit[1], 7))[2:], totals=totals)
        node.branches = {key: self.grow(side) for key, side in self.send(node, weights).items()}
        node.errors = sum(branch.errors for branch in node.branches.values())
        return node if node.errors < leaf.errors - 1e-3 else leaf

    def estimate(self, node, weights):
        if node.column is None:
            totals = self.totals(weights)
            return estimated_errors(
                totals.sum(), totals.sum() - totals.max(), self.confidence, norm.isf(self.confidence)
            )
        return sum(
            self.estimate(node.branches.get(key, Node()), side) for key, side in self.send(node, weights).items()
        )

    def prune(self, node, weights):
        node.totals = self.totals(weights)
        if node.column is None:
            return
        for key, side in self.send(node, weights).items():
            self.prune(node.branches.setdefault(key, Node()), side)
        largest = max(node.branches.items(), key=lambda pair: (round(pair[1].totals.sum(), 6), pair[0]))[1]
        as_leaf, kept, raised = (self.estimate(each, weights) for each in (Node(), node, largest))
        if as_leaf <= min(kept, raised) + 0.1:
            node.column, node.branches = None, {}
        elif raised <= kept + 0.1:
            node.column, node.cut, node.branches = largest.column, largest.cut, largest.branches
            self.raisings += 1
            self.prune(node, weights)

    def predict(self, node, row):
        if node.column is None:
            return node.totals / node.totals.sum()
        value = row[node.column]
        key = value if node.cut is None or np.isnan(value) else float(value > node.cut)
        if key in node.branches:
            return self.predict(node.branches[key], row)
        return sum(self.predict(each, row) * each.totals.sum() for each in node.branches.values()) / node.totals.sum()


def bits(totals):
    shares = totals[totals > 0] / totals.sum()
    return -(shares * np.log2(shares)).sum()


def noisy_table(seed, gaps, rows=260):
    random = np.random.default_rng(seed)
    matrix = np.column_stack([random.integers(most, size=rows) for most in (14, 9, 2, 3, 4, 2)]).astype(float)
    signal = matrix[:, 0] / 5 + matrix[:, 2] * matrix[:, 1] / 4 + (matrix[:, 3] == 1) + random.normal(size=rows)
    matrix[random.random(matrix.shape) < gaps] = np.nan
    named = {f"c{place}": [None if np.isnan(x) else f"v{x:.0f}" for x in matrix[:, place]] for place in range(2, 6)}
    return table_of(a=matrix[:, 0], b=matrix[:, 1], **named, y=np.array(list("pqr"))[np.digitize(signal, [1.5, 3])])


@pytest.mark.parametrize("gaps", [0, 0.12])
@pytest.mark.parametrize("confidence", [None, 0.25, 0.02])
def test_c45_matches_the_plain_version(gaps, confidence, monkeypatch):
    monkeypatch.setattr(many_way, "FIRST_ROOM", 2)
    raisings = 0
    for seed in range(4):
        table = noisy_table(seed, gaps)
        run = fit_all(table, "c45", confidence=confidence, calibrate=False)
        _, data, _ = run.pipeline.prepare(run.dataset.examples(), engine.Work())
        plain = PlainC45(data.matrix, data.answers, confidence)
        expected = np.array([plain.predict(plain.root, row) for row in data.matrix])
        assert run.model.predict(table).probabilities == pytest.approx(expected)
        raisings += plain.raisings
    assert raisings or not confidence, "these tables should make pruning raise a branch"


def test_error_estimates_are_those_of_quinlans_worked_example():
    rates = [estimated_errors(rows, 0.0, 0.25, norm.isf(0.25)) / rows for rows in (6.0, 9.0, 1.0)]
    assert rates == pytest.approx([0.206, 0.143, 0.750], abs=5e-4)


def test_an_error_estimate_is_the_rate_that_would_make_so_few_errors_unlikely():
    rate = estimated_errors(200.0, 30.0, 0.1, norm.isf(0.1)) / 200
    assert norm.cdf(30.5, 200 * rate, np.sqrt(200 * rate * (1 - rate))) == pytest.approx(0.1)


def test_entropy_is_minus_the_sum_of_p_log_p_with_p_not_squared():
    found = engine.first_question(fit_all(table_of(x=list("uuuuuuuuuvvvvv"), y=list("aaaaaaaaabbbbb")), "id3"))
    shares = np.array([9, 5]) / 14
    assert found.entropy == pytest.approx(-(shares * np.log2(shares)).sum()) == found.gains[0]
    assert found.entropy != pytest.approx(-(shares**2 * np.log2(shares)).sum(), abs=0.1)


def test_id3_gains_are_mutual_information_with_gaps_as_a_value():
    table = noisy_table(0, 0.1)
    found = engine.first_question(fit_all(table, "id3", bins=20))
    frame = table.frame.astype(object).fillna("gap").map(str)
    gains = np.array([mutual_info_score(frame[name], frame.y) / np.log(2) for name in found.names])
    assert found.gains == pytest.approx(gains)
    assert found.gain_ratios == pytest.approx(gains / [entropy(frame[n].value_counts(), base=2) for n in found.names])
    assert found.winner == found.names[gains.argmax()]


def test_id3_grows_the_textbook_weather_tree(shared):
    model = engine.train(engine.read_table(shared / "data/bench/weather.csv"), "play", "id3", validation=None).model
    assert sorted(engine.rules(model)) == [
        "If outlook is overcast, then play is yes (100% of 4 rows).",
        "If outlook is rainy and windy is false, then play is yes (100% of 3 rows).",
        "If outlook is rainy and windy is true, then play is no (100% of 2 rows).",
        "If outlook is sunny and humidity is high, then play is no (100% of 3 rows).",
        "If outlook is sunny and humidity is normal, then play is yes (100% of 2 rows).",
    ]


def test_id3_learns_exclusive_or_though_no_first_question_gains():
    table = table_of(a=list("uuvv") * 3, b=list("uvuv") * 3, y=list("pqqp") * 3)
    assert list(fit_all(table, "id3").model.predict(table).values) == list("pqqp") * 3


def test_id3_cuts_numbers_into_ranges_of_equal_rows():
    model = fit_all(table_of(x=np.arange(100.0) ** 2, y=list("pq") * 50), "id3", bins=4).model
    assert list(model.details["node_rows"]) == [100, 25, 25, 25, 25]


@pytest.mark.parametrize("filled", [1.0, "u"])
def test_a_gap_is_shared_or_has_its_own_branch(filled):
    other = 2.0 if filled == 1.0 else "v"
    table = table_of(x=[filled] * 30 + [other] * 10 + [None] * 8, y=["p"] * 30 + ["q"] * 10 + ["r"] * 8)
    shared, apart = (fit_all(table, "c45", share_gaps=flag, calibrate=False) for flag in (True, False))
    assert shared.model.details["node_rows"] == pytest.approx([48, 36, 12])
    assert shared.model.predict(table).probabilities[-1] == pytest.approx(np.array([30, 10, 8]) / 48)
    assert "gaps_given_own_label" not in codes(shared)
    assert apart.model.predict(table).values[-1] == "r"


@pytest.mark.parametrize("key", ["c45", "cart"])
def test_a_tree_pruned_to_its_root_says_so_and_offers_balance(key):
    random = np.random.default_rng(0)
    x = np.arange(600) % 2
    table = table_of(x=x, y=np.where(random.random(600) < 0.03 + 0.25 * x, "ill", "well"))
    (fix,) = next(note for note in fit_all(table, key).notes if note.code == "tree_is_only_root_with_rare_class").fixes
    assert len(engine.rules(fit_all(table, key, **fix.changes["settings"]).model)) == 2


def test_a_damaged_shape_is_refused():
    shape = fit_all(noisy_table(0, 0.1), "c45").model.predictor
    shape.verify(6, CLASSES)
    leaf_first = np.argsort(shape.columns != LEAF, kind="stable")
    for damage in (
        {"branch_counts": shape.branch_counts * 2},
        {"columns": shape.columns[leaf_first], "branch_counts": shape.branch_counts[leaf_first]},
        {"columns": np.where(shape.columns == LEAF, LEAF, 6).astype(np.int32)},
        {"kinds": shape.kinds + 3},
        {"keys": shape.keys[1:]},
        {"shares": shape.shares / 2},
        {"values": shape.values[:, :2]},
    ):
        with pytest.raises(IntegrityError):
            replace(shape, **damage).verify(6, CLASSES)
