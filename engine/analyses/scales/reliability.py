"""Do these questions form a scale? Alpha, omega, each item's part in them, and the factors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.analyses.analysis import Analysis, Result, estimates_of
from engine.analyses.choices import columns_option, complete_rows
from engine.analyses.reporting import p_words
from engine.analyses.scales import consistency
from engine.analyses.scales.items import ScaleItem, can_be_item, items_of, score_fixes
from engine.core import wording
from engine.core.charts import LARGEST_DRAWN, Axis, Bars, Cells, Chart, Line, Scale, Sheet
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.tasks import Task
from engine.core.work import Work
from engine.diagnostics.subjects import find_subjects
from engine.explore.ratings import shared_scale
from engine.tables.column import Column
from engine.tables.table import Table
from engine.validation.dataset import Dataset

FEWEST_ROWS, ENOUGH_ROWS = 4, 50
# Items whose standard deviations differ by more are not in one unit.
UNLIKE = 4
LONGEST_SCREE, MOST_NAMED = 20, 3
ALPHA, OMEGA = "Cronbach's alpha", "McDonald's omega"
_GRADES = ((0.9, "very high"), (0.8, "good"), (0.7, "acceptable"), (0.6, "doubtful"), (-np.inf, "poor"))


@dataclass(frozen=True, eq=False)
class _FactorModel:
    """What could be found: `count` needs enough rows, and `omega` and `loadings` a fit that settled."""

    count: int | None = None
    scree: Chart | None = None
    omega: float = np.nan
    loadings: np.ndarray | None = None
    adequacy: str = ""

    @property
    def several(self) -> bool:
        return (self.count or 0) > 1


def _options(table: Table) -> tuple[Setting, ...]:
    return (
        columns_option(table, "items", "Questions", "Numbers, ordered answers, or yes and no.", can_be_item),
        Setting("find_reversed", "Find reversed questions", "Reverses those that run against the rest.", "flag", True),
    )


def _reverse_option(table: Table, chosen: Values) -> tuple[Setting, ...]:
    help = "The questions that are worded the other way round. If you choose any, no others are reversed."
    return (columns_option(table, "reverse", "Reverse", help, lambda each: each.name in chosen["items"]),)


def _answer(table: Table, chosen: Values, work: Work) -> Result:
    with serial_blas():
        return _result(table, chosen, work)


def _result(table: Table, chosen: Values, work: Work) -> Result:
    names = list(chosen["items"])
    items, notes = items_of([table[name] for name in names])
    rows, answers = _answers(items, notes)
    people = _independent_rows(table, names, rows, answers, notes, work)
    covariance = np.cov(answers, rowvar=False)
    flipped = _flipped(names, chosen, covariance, people, notes, work)
    covariance = covariance * np.outer(1 - 2 * flipped, 1 - 2 * flipped)
    if np.isnan(alpha := consistency.alpha_of(covariance)):
        raise InputError("These questions add up to the same in every row, as shares or ranks do; leave one out.")
    low, high = consistency.alpha_interval(alpha, people, len(names))
    unlike = _unlike(items, covariance)
    factors = _factors(names, covariance, flipped, people, notes, work)
    rest, margin = consistency.rest_correlations(covariance), consistency.correlation_margin(people)
    lows, highs = (np.tanh(np.arctanh(rest * (1 - 1e-15)) + side * margin) for side in (-1, 1))
    without = [consistency.alpha_of(np.delete(np.delete(covariance, at, 0), at, 1)) for at in range(len(names))]
    each_item = {"term": names, "estimate": rest, "low": lows, "high": highs}
    each_item |= {"reversed": flipped.tolist(), "alpha_without": without}
    estimates = [
        {"term": ALPHA, "estimate": alpha, "low": low, "high": high, "reversed": False},
        {"term": OMEGA, "estimate": factors.omega, "reversed": False},
        *(dict(zip(each_item, line, strict=True)) for line in zip(*each_item.values(), strict=True)),
    ]
    labels = tuple(name + " (reversed)" * turned for name, turned in zip(names, flipped.tolist(), strict=True))
    turned = [name for name, each in zip(names, flipped, strict=True) if each]
    bars = Bars(np.arange(len(names), dtype=float), rest, 0.6, horizontal=True, low=lows, high=highs)
    loaded = tuple(names) if factors.several else labels
    charts = _loadings_chart(loaded, factors.loadings), factors.scree, _rest_chart(labels, bars)
    sheets = _scale_sheet(len(rows), len(names), (alpha, low, high), factors), _item_sheet(labels, bars, without)
    return Result(
        _title(names),
        _summary(len(rows), len(names), (alpha, low, high), factors, turned),
        estimates_of(estimates),
        (*notes, *unlike, *_on_items(names, rest)),
        tuple(filter(None, charts)),
        (*sheets, *_loadings_sheet(loaded, factors)),
        _methods(len(rows), names, factors, turned),
        score_fixes(table, items, flipped, answers if unlike else None),
    )


def _answers(items: Sequence[ScaleItem], notes: list[Note]) -> tuple[np.ndarray, np.ndarray]:
    """The rows that answer every question, and their answers."""
    if len(items) < 2:
        raise InputError("A scale needs at least two questions; choose more.")
    rows, lost = complete_rows([each.numbers for each in items])
    notes += lost
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"Every question is answered in only {wording.count(len(rows), 'row')}, and at least {FEWEST_ROWS} are "
            "needed; leave out the questions with most gaps."
        )
    answers = np.column_stack([each.numbers.data[rows] for each in items])
    for item, values in zip(items, answers.T, strict=True):
        name = wording.quoted(item.source.name)
        if np.abs(values).max() > LARGEST_DRAWN ** (1 / 6):
            raise InputError(f"{name} has numbers too large to be answers; correct them, or leave it out.")
        if np.ptp(values) < LARGEST_DRAWN ** (-1 / 6):
            raise InputError(f"{name} has the same answer in every row that is used; leave it out.")
    return rows, answers


def _independent_rows(
    table: Table, names: list[str], rows: np.ndarray, answers: np.ndarray, notes: list[Note], work: Work
) -> int:
    """Someone who answered at three visits is one person, not three."""
    others = Table(tuple(each for each in table.columns if each.name not in names))
    if not others.columns:
        return len(rows)
    score = Column("", "number", answers.mean(axis=1))
    found = find_subjects(Dataset(others, Task.REGRESSION, score, (), rows, "", ()), work)
    if not (found and found.is_label):
        return len(rows)
    label = table[found.columns[0]]
    gaps = label.gaps[rows]
    subjects = len(np.unique(label.data[rows][~gaps])) + int(gaps.sum())
    notes.append(Note.of("scale_subjects_repeat", found.columns, rows=len(rows), subjects=subjects))
    return subjects


def _flipped(
    names: list[str], chosen: Values, covariance: np.ndarray, rows: int, notes: list[Note], work: Work
) -> np.ndarray:
    flipped, code = np.array([name in chosen["reverse"] for name in names]), "items_reversed_as_chosen"
    if chosen["find_reversed"] and not flipped.any():
        flipped, code = consistency.opposed(consistency.correlations(covariance), rows, work), "items_reversed"
    if turned := [name for name, each in zip(names, flipped, strict=True) if each]:
        notes.append(Note.of(code, turned, names=wording.names(turned, len(turned))))
    return flipped


def _unlike(items: Sequence[ScaleItem], covariance: np.ndarray) -> list[Note]:
    """A note, if the items seem to be in different units. A rare symptom varies little, but is on the same scale."""
    spreads, ranges = np.sqrt(np.diag(covariance)), [np.ptp(each.numbers.data[~each.numbers.gaps]) for each in items]
    ratio = spreads.max() / spreads.min()
    if ratio <= UNLIKE or max(ranges) == min(ranges) or shared_scale([each.numbers for each in items]):
        return []
    wide, narrow = (items[at].source.name for at in (spreads.argmax(), spreads.argmin()))
    alpha = consistency.alpha_of(consistency.correlations(covariance))
    return [Note.of("items_unlike", [wide, narrow], warning=True, wide=wide, narrow=narrow, ratio=ratio, alpha=alpha)]


def _factors(
    names: list[str], covariance: np.ndarray, flipped: np.ndarray, rows: int, notes: list[Note], work: Work
) -> _FactorModel:
    """Several factors share no direction to be reversed against, so their loadings are of the answers as given."""
    correlation = consistency.correlations(covariance)
    if rows <= len(names):
        notes.append(Note.of("scale_too_few_rows", warning=True))
        return _FactorModel()
    if (tied := consistency.redundant(correlation)).any():
        notes.append(Note.of("items_redundant", np.array(names)[tied].tolist(), warning=True))
        return _FactorModel()
    found, chance, count = consistency.parallel_analysis(correlation, rows, work)
    if len(names) < 3:
        notes.append(Note.of("scale_two_items"))
        return _FactorModel(count, _scree(found, chance))
    if rows < ENOUGH_ROWS:
        notes.append(Note.of("scale_few_rows", rows=rows))
    if (single := consistency.loadings_of(correlation, 1)) is None:
        lost = "omega is" if count > 1 else "omega and the loadings are"
        notes.append(Note.of("factors_unsettled", factors=1, lost=lost))
    loadings = single
    if count > 1:
        work.check()
        notes.append(Note.of("several_factors", warning=True, factors=count))
        as_given = correlation * np.outer(1 - 2 * flipped, 1 - 2 * flipped)
        if (loadings := consistency.loadings_of(as_given, count)) is None:
            notes.append(Note.of("factors_unsettled", factors=count, lost="its loadings are"))
    omega = np.nan if single is None else consistency.omega_of(single[:, 0], covariance)
    measure, statistic, freedom, p = consistency.adequacy(correlation, rows)
    adequacy = (
        f"Kaiser-Meyer-Olkin measure {measure:.2f}; Bartlett's test: χ²({freedom}) = {statistic:z.1f}, {p_words(p)}."
    )
    return _FactorModel(count, _scree(found, chance), omega, loadings, adequacy)


def _on_items(names: list[str], rest: np.ndarray) -> list[Note]:
    least = consistency.FAIR
    against = [name for name, each in zip(names, rest, strict=True) if each <= -least]
    weak = [name for name, each in zip(names, rest, strict=True) if abs(each) < least]
    notes = Note.of("items_opposed", against, warning=True), Note.of("items_weak", weak, least=least)
    return [each for each in notes if each.columns]


def _figure(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:z.2f}"


def _interval(*values: float) -> str:
    return "{} ({} to {})".format(*map(_figure, values))


def _title(names: list[str]) -> str:
    """Whole questions would run into one another."""
    if len(listed := wording.listed(names, 3)) > wording.LONGEST_QUOTE:
        listed = wording.names(names, 1)
    return f"Reliability of {listed}"


def _summary(rows: int, items: int, alpha: tuple[float, ...], factors: _FactorModel, turned: list[str]) -> str:
    grade = next(word for least, word in _GRADES if round(alpha[0], 2) >= least)
    text = (
        f"{ALPHA} is {_interval(*alpha).replace('(', '(95% CI ')} for {items} questions in {rows:,} rows"
        + (f", with {wording.names(turned) if len(turned) <= MOST_NAMED else len(turned)} reversed" if turned else "")
        + ("." if factors.several else f": by the usual rule of thumb, their consistency is {grade}.")
    )
    found = [] if np.isnan(factors.omega) else [f"{OMEGA} is {_figure(factors.omega)}."]
    if factors.count is not None:
        count = wording.count(factors.count, "factor") if factors.count else "no factor that stands out from chance"
        found.append(f"Parallel analysis finds {count}{', and alpha assumes one' * factors.several}.")
    return " ".join([text, *found])


def _methods(rows: int, names: list[str], factors: _FactorModel, turned: list[str]) -> str:
    text = (
        f"We assessed the internal consistency of {len(names)} items in {rows:,} complete rows by {ALPHA}, with "
        "Feldt's 95% interval, and by each item's Pearson correlation with the sum of the rest."
    )
    if turned:
        text += f" We reverse-scored {wording.listed((f'“{name}”' for name in turned), len(turned))}."
    if not np.isnan(factors.omega):
        text += f" {OMEGA} came from a one-factor model fitted by principal axes."
    if factors.count is not None:
        text += (
            " Factors were counted by parallel analysis of principal components, against the 95th percentile of "
            f"{consistency.DRAWS} random samples."
        )
    if factors.loadings is not None and factors.loadings.shape[1] > 1:
        text += " Their loadings were found from the unreversed items, by principal axes with oblimin rotation."
    return text


def _scale_sheet(rows: int, items: int, alpha: tuple[float, ...], factors: _FactorModel) -> Sheet:
    count = "–" if factors.count is None else str(factors.count)
    return Sheet(
        "Reliability",
        ("Questions", "n", f"{ALPHA} (95% CI)", OMEGA, "Factors"),
        ((str(items), f"{rows:,}", _interval(*alpha), _figure(factors.omega), count),),
        "Rows that answer every question. Factors were counted by parallel analysis.",
    )


def _item_sheet(labels: tuple[str, ...], bars: Bars, without: list[float]) -> Sheet:
    assert bars.low is not None and bars.high is not None
    intervals = map(_interval, bars.lengths, bars.low, bars.high)
    return Sheet(
        "Each question",
        ("Question", "Correlation with the rest (95% CI)", "Alpha without it"),
        tuple(zip(labels, intervals, map(_figure, without), strict=True)),
        "Pearson's correlation with the sum of the other questions.",
    )


def _factor_names(loadings: np.ndarray) -> tuple[str, ...]:
    return tuple(f"Factor {at + 1}" for at in range(loadings.shape[1]))


def _rotation(loadings: np.ndarray) -> str:
    return (
        "Principal axes, with oblimin rotation; no question is reversed."
        if loadings.shape[1] > 1
        else "Principal axes."
    )


def _loadings_sheet(labels: tuple[str, ...], factors: _FactorModel) -> tuple[Sheet, ...]:
    if (loadings := factors.loadings) is None:
        return ()
    lines = tuple((label, *map(_figure, line)) for label, line in zip(labels, loadings, strict=True))
    return (
        Sheet("Loadings", ("Question", *_factor_names(loadings)), lines, f"{_rotation(loadings)} {factors.adequacy}"),
    )


def _questions(labels: Sequence[str]) -> Axis:
    return Axis("", "category", tuple(labels), reverse=True)


def _loadings_chart(labels: tuple[str, ...], loadings: np.ndarray | None) -> Chart | None:
    if loadings is None:
        return None
    caption = "How closely each question follows a factor. From about 0.4, it belongs to that factor."
    if loadings.shape[1] == 1:
        bars = Bars(np.arange(len(labels), dtype=float), loadings[:, 0], 0.6, horizontal=True)
        x = Axis("Loading", span=(min(float(loadings.min()) * 1.1, 0), 1))
        return Chart("Loadings", x, _questions(labels), (bars,), caption)
    sizes = np.abs(loadings)
    order = np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))
    return Chart(
        "Loadings",
        Axis("", "category", _factor_names(loadings)),
        _questions([labels[at] for at in order]),
        (Cells(loadings[order], "Loading", "{:.2f}"),),
        caption,
        scale=Scale("Loading", -1, 1, diverging=True),
        footnote=_rotation(loadings),
    )


def _scree(found: np.ndarray, chance: np.ndarray) -> Chart:
    shown = slice(max(LONGEST_SCREE, int((found > chance).sum()) + 2))
    places = np.arange(1.0, len(found) + 1)[shown]
    return Chart(
        "Scree",
        Axis("Component", "whole"),
        Axis("Eigenvalue"),
        (
            Line(places, found[shown], "These questions", dots=True),
            Line(places, chance[shown], "By chance", "neutral", dashed=True),
        ),
        "Each point counts as a factor, until the first that is under the dashed line.",
        footnote="The dashed line is the 95th percentile for unrelated questions.",
    )


def _rest_chart(labels: tuple[str, ...], bars: Bars) -> Chart:
    return Chart(
        "Each question and the rest",
        Axis("Correlation with the rest"),
        _questions(labels),
        (bars,),
        f"A question under about {consistency.FAIR} has little in common with the others.",
        footnote="Whiskers are 95% confidence intervals.",
    )


RELIABILITY = Analysis(
    "reliability",
    "Do these questions form a scale?",
    "How well questions agree, how many things they measure, and their score as a column.",
    ("Reliability", ALPHA, OMEGA, "Internal consistency", "KR-20", "Factor analysis", "Parallel analysis", "Likert"),
    "format-list-checks",
    _answer,
    _options,
    ("items",),
    _reverse_option,
)
