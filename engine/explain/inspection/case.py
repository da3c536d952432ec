"""One case: what the model says of it, how sure that is, and its pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.analyses.survival.event_words import EventWords
from engine.core import wording
from engine.core.charts import NOISE_NAME, Axis, Bars, Chart, Layer, Line, Points
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.tasks import Task
from engine.core.views import View, pick
from engine.core.work import Work
from engine.edits.derivation import as_derived
from engine.explain.inspection.asking import measure_of
from engine.explain.inspection.background import AVERAGES, real_rows
from engine.explain.inspection.dependence import input_place, places_of, sweep
from engine.explain.inspection.pictures import class_option, classes_shown, dependence_chart, shapley_chart
from engine.explain.inspection.shapley import one_row
from engine.explain.inspection.words import text_option, words_of_case
from engine.predictors.model import Model, Prediction
from engine.predictors.survival import SurvivalTrees
from engine.preprocessing.cases import as_typed, case_table
from engine.tables.table import Table
from engine.training.predicting import as_the_model_names, interval_of, times_of
from engine.validation.class_balance import UNEVEN

MOMENTS = 120
ROWS_AVERAGED = 2_000
MOST_CHANCES = 12
NAMED_CHANCES = 3


@dataclass(frozen=True, eq=False)
class Case:
    """`answer` is the prediction in a few words, and `uncertainty` a sentence on how sure it is.

    `among` holds the real rows that it is compared with, if any are at hand. A survival model answers at the `times`.
    """

    model: Model
    table: Table
    prediction: Prediction
    coverage: int
    answer: str
    uncertainty: str
    notes: tuple[Note, ...]
    among: Table | None = None
    times: tuple[float, ...] = ()


def one_case(model: Model, values: Mapping[str, object]) -> Table:
    """A table of one row, from each input's value or text. One that is empty, None or not given is a gap."""
    return as_derived(model.derivations, case_table(model.inputs, values))


def typical_values(model: Model) -> dict[str, str]:
    """The median or the commonest label of each input, as it would be typed."""
    if model.summaries is None:
        return dict.fromkeys((each.name for each in model.inputs), "")
    row = model.summaries.typical(model.inputs)
    short = [value if abs(value) >= 1e5 else float(f"{value:.6g}") for value in row]
    return as_typed(model.inputs, np.array(short))


def values_of_row(
    model: Model, table: Table, row: int, columns: Mapping[str, str | None] | None = None
) -> dict[str, str]:
    own = as_the_model_names(model, one_row(table, row), columns)[0]
    return as_typed(model.inputs, model.read_inputs(own)[0][0])


def judge_case(
    model: Model, values: Mapping[str, object], coverage: int, work: Work, times: Sequence[float] | str = ()
) -> Case:
    moments, time_notes = times_of(model, times)
    table = one_case(model, values)
    prediction = model.predict(table, work=work)
    value, (interval, notes) = prediction.values[0], interval_of(model, prediction.values, coverage)
    if model.task == Task.REGRESSION:
        year = wording.names_years(model.target)
        answer, uncertainty = f"{model.target}: {wording.number(value, year=year)}", ""
        if interval:
            ends = " and ".join(wording.number(end[0], year=year) for end in interval)
            uncertainty = (
                f"Going by its errors on unseen rows, the true value is between {ends}, {coverage} times in 100."
            )
    elif model.task == Task.SURVIVAL:
        answer, uncertainty = _chances_of_event(model, table, value, moments, work)
    elif prediction.probabilities is None:
        answer, uncertainty = (
            str(value),
            "A case that no cluster reaches is noise."
            if NOISE_NAME in model.classes
            else "Every case is put in its nearest cluster, even one that is like none of them.",
        )
    else:
        answer, uncertainty = _chances_of_classes(model, value, prediction.probabilities[0])
    all_notes = (*time_notes, *prediction.notes, *notes, *table.notes)
    return Case(model, table, prediction, coverage, answer, uncertainty, all_notes, times=tuple(moments))


def _chances_of_classes(model: Model, said: str, chances: np.ndarray) -> tuple[str, str]:
    """A risk leads with its size: the answer alone would be the same for every case, or be the less likely class."""
    averages = model.details.get(AVERAGES)
    uneven = averages is not None and np.max(averages) >= UNEVEN * np.min(averages)
    if len(model.classes) == 2 and model.positive and (uneven or model.threshold is not None):
        place, positive = model.classes.index(model.positive), wording.quoted(model.positive)
        usual = "" if averages is None else f"The average is {wording.chance(averages[place])}. "
        return (
            f"Chance that {model.target} is {model.positive}: {wording.chance(chances[place])}",
            f"{usual}The model is set to say {positive} from {wording.chance(model.threshold or 0.5)}, so its answer "
            f"is {wording.quoted(said)}.",
        )
    likeliest = np.argsort(-chances, kind="stable")[:NAMED_CHANCES]
    listed = wording.listed(f"{wording.quoted(model.classes[at])} {wording.chance(chances[at])}" for at in likeliest)
    return f"{model.target}: {said}", f"The model's chances are {listed}."


def _chances_of_event(model: Model, table: Table, risk: float, times: list[float], work: Work) -> tuple[str, str]:
    words = EventWords.of(model)
    chances = (wording.chance(1 - each) for each in model.survival(table, times, work=work)[0])
    *earlier, last = (f"{chance} by {words.moment(time)}" for chance, time in zip(chances, times, strict=True))
    sooner = f"It is {wording.listed(earlier, len(earlier))}. " if earlier else ""
    return (
        f"Chance of {words.event}: {last}",
        f"{sooner}Its risk score of {wording.number(risk, 3)} is not a chance, and serves to rank cases.",
    )


def _shapley(case: Case, chosen: Values, work: Work) -> Chart:
    return shapley_chart(case.model, case.table, 0, chosen, "this case", work, case.among)


def _chances(case: Case, chosen: Values, work: Work) -> Chart:
    assert case.prediction.probabilities is not None
    chances, classes = case.prediction.probabilities[0], case.model.classes
    shown = np.sort(np.argsort(-chances, kind="stable")[:MOST_CHANCES]).tolist()
    bars = (
        Bars(np.array([float(place)]), 100 * chances[[code]], 0.7, colour=code, horizontal=True)
        for place, code in enumerate(shown)
    )
    some = f" The likeliest {len(shown)} of {len(classes):,} classes are shown." if len(shown) < len(classes) else ""
    return Chart(
        "Chances for this case",
        Axis("Chance (%)", span=(0, 100)),
        Axis(case.model.target, "category", tuple(classes[code] for code in shown), reverse=True),
        tuple(bars),
        f"These are the model's own chances; Calibration, on the Model page, shows how far to trust them.{some}",
    )


def _curve(case: Case, chosen: Values, work: Work) -> Chart:
    model = case.model
    assert isinstance(model.predictor, SurvivalTrees)
    moments = np.union1d(np.linspace(0, model.horizon, MOMENTS), case.times)
    curve, marked = 100 * model.survival(case.table, list(moments), work=work)[0], np.isin(moments, case.times)
    layers: list[Layer] = [Line(moments, curve, "This case")]
    words = EventWords.of(model)
    caption = f"The chance that a case like this is still {words.spared}, as time passes. Dots mark the times above."
    if real := real_rows(model, case.among, ROWS_AVERAGED):
        average = 100 * model.predictor.survival(model.preprocessor.apply(real[0]), moments, work).mean(axis=0)
        layers.append(Line(moments, average, "Average", "neutral", dashed=True))
        caption += f" The average is of {real[1]}."
    return Chart("Survival of this case", *words.axes, (*layers, Points(moments[marked], curve[marked])), caption)


def _what_if_options(case: Case) -> tuple[Setting, ...]:
    inputs = case.model.inputs
    first = next((each.name for each in inputs if each.continuous), None)
    moved = pick("input", "Input", "The input that is moved.", [each.name for each in inputs], first)
    return moved, *class_option(case.model, "(all)")


def _what_if(case: Case, chosen: Values, work: Work) -> Chart:
    model, raw = case.model, case.model.read_inputs(case.table)[0]
    place = input_place(model, chosen["input"])
    continuous, own, places = model.inputs[place].continuous, raw[0, place], places_of(model, place)
    known = not np.isnan(own) and (continuous or own >= 0)
    if known:
        places = (
            np.append(places[places != own], own) if model.inputs[place].kind == "text" else np.union1d(places, [own])
        )
    found = sweep(model, place, places, raw, work)
    shown = classes_shown(model, found, chosen.get("label"))
    band = interval_of(model, found.mean[:, 0], case.coverage)[0]
    held = "The other inputs stay as typed."
    if band:
        held += f" The {'band is' if continuous else 'whiskers are'} the {case.coverage}% interval."
    chart = dependence_chart(model, found, shown, band, held)
    layers: tuple[Layer, ...] = chart.layers
    if known:
        at = int(np.argmax(found.places == own))
        heights = found.mean[at, shown] * measure_of(model).factor
        across = np.full(len(shown), own) if continuous else at + 0.8 * (np.arange(len(shown)) + 0.5) / len(shown) - 0.4
        layers = (*layers, Points(across, heights, "This case", "ink"))
    return replace(chart, title=f"This case with another {found.input}", layers=layers)


def _shapley_options(case: Case) -> tuple[Setting, ...]:
    return class_option(case.model, "(the one predicted)")


def _words(case: Case, chosen: Values, work: Work) -> Chart:
    return words_of_case(case.model, case.model.read_inputs(case.table)[0], chosen, work)


def _words_options(case: Case) -> tuple[Setting, ...]:
    return *text_option(case.model), *_shapley_options(case)


_WORDS = View("words", "Words", "What each word of the text does to the prediction.", _words, _words_options)
_SHAPLEY = View("reasons", "Reasons", "Why this case gets its prediction.", _shapley, _shapley_options)
_WHAT_IF = View("what_if", "What if", "The prediction if one input were different.", _what_if, _what_if_options)
_CHANCES: View[Case] = View("chances", "Chances", "The chance of each class.", _chances)
_CURVE: View[Case] = View("curve", "Survival", "The survival curve predicted for this case.", _curve)


def case_views(model: Model) -> dict[str, View[Case]]:
    views = {Task.CLASSIFICATION: (_SHAPLEY, _CHANCES, _WHAT_IF), Task.SURVIVAL: (_CURVE, _SHAPLEY, _WHAT_IF)}
    words = (_WORDS,) if any(each.kind == "text" for each in model.inputs) else ()
    return {view.key: view for view in (*views.get(model.task, (_SHAPLEY, _WHAT_IF)), *words)}
