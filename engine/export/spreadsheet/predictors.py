"""The formulas of each predictor. They take the prepared cells and give what its `predict` does."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine.export.spreadsheet.book import BeyondExcel, Book, apply_link, first_highest, literal
from engine.export.spreadsheet.network import network
from engine.export.spreadsheet.preprocessor import prepare
from engine.export.spreadsheet.trees import heights_of, many_way_tree, trees
from engine.predictors.adjustments import HIGHEST_LOG, HIGHEST_ROOT, Adjusted, Calibration, TargetScale
from engine.predictors.ensembles import Blend, WeightedMean
from engine.predictors.generative import Gaussians, NaiveBayes
from engine.predictors.kernels import LOWEST_EXPONENT, KernelMachine, contests
from engine.predictors.linear import Constant, Linear
from engine.predictors.many_way import ManyWayTree
from engine.predictors.neighbours import Centres, Neighbours
from engine.predictors.network import Network
from engine.predictors.predictor import Predictor
from engine.predictors.ramps import Reshaped
from engine.predictors.trees import Trees
from engine.preprocessing.inputs import Input
from engine.preprocessing.preprocessor import Preprocessor


def predict_outputs(
    book: Book, inputs: tuple[Input, ...], preprocessor: Preprocessor, predictor: Predictor, raw: Sequence[str]
) -> list[str]:
    """Class probabilities, or one number."""
    if isinstance(predictor, Blend):
        outputs = [predict_outputs(book, inputs, each.preprocessor, each.predictor, raw) for each in predictor.members]
        return _mean(book, outputs, predictor.weights)
    return _predict(book, predictor, prepare(book, preprocessor, inputs, raw))


def _predict(book: Book, predictor: Predictor, cells: Sequence[str]) -> list[str]:
    return FORMULAS[type(predictor)](book, predictor, cells)


def _constant(book: Book, predictor: Constant, cells: Sequence[str]) -> list[str]:
    return book.add_all("Answer", map(literal, predictor.outputs))


def _scores(book: Book, cells: Sequence[str], weights: np.ndarray, intercepts: np.ndarray) -> list[str]:
    scores = enumerate(zip(weights.T, intercepts, strict=True), 1)
    return [book.weighted_sum(f"Score {place}", cells, own, intercept) for place, (own, intercept) in scores]


def _linear(book: Book, predictor: Linear, cells: Sequence[str]) -> list[str]:
    return apply_link(book, predictor.link, _scores(book, cells, predictor.weights, predictor.intercepts))


def _gaussians(book: Book, predictor: Gaussians, cells: Sequence[str]) -> list[str]:
    book.expect(predictor.means.size, predictor.whiteners.size)
    scores = list(map(literal, predictor.offsets))
    for place, (mean, whitener) in enumerate(zip(predictor.means, predictor.whiteners, strict=True) if cells else ()):
        title = f"Class {place + 1}"
        centred = f"{book.span(cells)}-{book.weights(f'{title}, mean', mean)}"
        directions = (book.weights(f"{title}, direction", each) for each in whitener.T)
        whitened = book.add_all(f"{title}, distance", (f"SUMPRODUCT({centred},{each})" for each in directions))
        scores[place] += f"-SUMSQ({book.span(whitened)})/2"
    return apply_link(book, "softmax", scores)


def _naive_bayes(book: Book, predictor: NaiveBayes, cells: Sequence[str]) -> list[str]:
    terms = [[literal(prior)] for prior in predictor.log_priors]
    if columns := np.flatnonzero(predictor.spreads.all(axis=0)).tolist():
        known = book.span(book.add_all("Known", (f"COUNT({cells[column]})" for column in columns)))
        values = book.span(book.add_all("Number", (f"SUM({cells[column]})" for column in columns)))
        for place, own in enumerate(terms):
            means = book.weights(f"Class {place + 1}, mean", predictor.means[place, columns])
            spreads = book.weights(f"Class {place + 1}, spread", predictor.spreads[place, columns])
            own.append(f"SUMPRODUCT({known}*(({values}-{means})*{known}/{spreads})^2/2+{known}*LN({spreads}))*(-1)")
    for category, slot in enumerate(cells[predictor.means.shape[1] :]):
        for own, shares in zip(terms, predictor.log_shares_of(category), strict=True):
            own.append(f'IF({slot}="",0,INDEX({book.weights("Log share of each slot", shares)},1,{slot}+1))')
    return apply_link(book, "softmax", [book.total("Score", own) for own in terms])


def _distance(book: Book, title: str, cells: Sequence[str], point: np.ndarray) -> str:
    """Squared."""
    return f"SUMXMY2({book.span(cells)},{book.weights(title, point)})" if cells else "0"


def _centres(book: Book, predictor: Centres, cells: Sequence[str]) -> list[str]:
    nearness = book.add_all("Nearness", (f"-{_distance(book, 'Centre', cells, each)}" for each in predictor.centres))
    nearest = book.add("Nearest centre", first_highest(book, nearness))
    return book.add_all("In cluster", (f"IF({nearest}={place + 1},1,0)" for place in range(len(nearness))))


def _kernel_machine(book: Book, predictor: KernelMachine, cells: Sequence[str]) -> list[str]:
    decisions, classes = book.add_all("Decision", _decisions(book, predictor, cells)), len(predictor.group_sizes)
    if classes == 1:
        return decisions
    standings = []
    for code, places in enumerate(contests(classes)):
        signed = (f"{'' if rival < code else '-'}{decisions[place]}" for rival, place in enumerate(places))
        offset = "" if predictor.offsets is None else f"+{literal(predictor.offsets[code])}"
        standings.append(f"{literal(predictor.sharpness)}*MIN({','.join(signed)}){offset}")
    return apply_link(book, "softmax", standings)


def _decisions(book: Book, predictor: KernelMachine, cells: Sequence[str]) -> list[str]:
    kernel, gamma, groups = predictor.kernel, literal(predictor.kernel.gamma), len(predictor.group_sizes)
    if kernel.name == "linear":
        return _scores(book, cells, predictor.weights, predictor.intercepts)
    book.expect(len(predictor.centres), predictor.centres.size)

    def likeness(centre: np.ndarray) -> str:
        if kernel.name == "polynomial":
            return f"({gamma}*{book.weighted_sum('Stored row', cells, centre)}+1)^{kernel.power}"
        return f"EXP(MAX(-{gamma}*{_distance(book, 'Stored row', cells, centre)},{literal(LOWEST_EXPONENT)}))"

    alike = book.add_all("Likeness to stored row", map(likeness, predictor.centres))
    decisions, ends = list(map(literal, predictor.intercepts)), np.cumsum(predictor.group_sizes)
    for group, places in enumerate(contests(groups) if groups > 1 else [[0]]):
        own = slice(ends[group] - predictor.group_sizes[group], ends[group])
        for place, weights in zip(places, predictor.weights[own].T, strict=True):
            decisions[place] += f"+{book.weighted_sum(f'Decision {place + 1}', alike[own], weights)}"
    return decisions


def _neighbours(book: Book, predictor: Neighbours, cells: Sequence[str]) -> list[str]:
    raise BeyondExcel("a copy of your whole table, to sort anew by nearness for every prediction")


def _mean(book: Book, outputs: list[list[str]], weights: np.ndarray) -> list[str]:
    terms = [[f"{literal(weight)}*{cell}" for cell in own] for own, weight in zip(outputs, weights, strict=True)]
    return book.add_all("Weighted mean", [book.total("Weighted mean", each) for each in zip(*terms, strict=True)])


def _weighted_mean(book: Book, predictor: WeightedMean, cells: Sequence[str]) -> list[str]:
    return _mean(book, [_predict(book, member, cells) for member in predictor.members], predictor.weights)


def _reshaped(book: Book, predictor: Reshaped, cells: Sequence[str]) -> list[str]:
    pairs = zip(predictor.ramps.weights[:, 0], heights_of(predictor.ramps, cells), strict=True)
    terms = [f"{literal(weight)}*{height}" for weight, height in pairs]
    sums = (
        "+".join([literal(offset), *terms[run]]) for offset, run in zip(predictor.offsets, predictor.runs, strict=True)
    )
    return _predict(book, predictor.predictor, book.add_all("Reshaped input", sums))


def _adjusted(book: Book, predictor: Adjusted, cells: Sequence[str]) -> list[str]:
    outputs, by = _predict(book, predictor.predictor, cells), predictor.adjustment
    if isinstance(by, Calibration):
        return _calibrated(book, by, outputs)
    assert isinstance(by, TargetScale)
    if by.kind == "log":
        log = f"MAX(MIN({outputs[0]},{literal(HIGHEST_LOG)}),{literal(-HIGHEST_LOG)})"
        value = f"EXP({log})*{literal(by.correction)}-{literal(by.shift)}"
    else:
        value = f"MIN(MAX({outputs[0]},0),{literal(HIGHEST_ROOT)})^2+{literal(by.correction)}"
    return [book.add("In the target's units", f"MIN(MAX({value},0),{literal(by.ceiling)})")]


def _calibrated(book: Book, by: Calibration, outputs: list[str]) -> list[str]:
    logs = book.add_all("Log share", (f"LN({each}+{literal(by.smoothing)})" for each in outputs))
    highest, bend = book.add("Highest log share", f"MAX({book.span(logs)})"), literal(by.bend)
    gaps = [f"LN(1+{bend}*({highest}-{each}))/{bend}" if by.bend else f"({highest}-{each})" for each in logs]
    shares = apply_link(book, "softmax", [f"{literal(-a)}*{gap}" for a, gap in zip(by.slopes, gaps, strict=True)])
    kept, least = literal(1 - by.floor), literal(by.floor / len(shares))
    return book.add_all("Calibrated", (f"{each}*{kept}+{least}" for each in shares))


FORMULAS: dict[type[Predictor], Callable[[Book, Any, Sequence[str]], list[str]]] = {
    Constant: _constant,
    Linear: _linear,
    Gaussians: _gaussians,
    NaiveBayes: _naive_bayes,
    Centres: _centres,
    Trees: trees,
    ManyWayTree: many_way_tree,
    KernelMachine: _kernel_machine,
    Neighbours: _neighbours,
    Network: network,
    Reshaped: _reshaped,
    WeightedMean: _weighted_mean,
    Adjusted: _adjusted,
}
