"""Which words of a text matter: to a model, and in one case."""

from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Colour, Members
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.tasks import Task
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explain.inspection.asking import class_place, measure_of
from engine.predictors.ensembles import Blend
from engine.predictors.model import Model
from engine.preprocessing.text.corpus import NO_TEXT, Counter, read_texts, text_of
from engine.preprocessing.text.scores import WordScores
from engine.preprocessing.text.tokens import STEM_MARK, readable, stems_of, words_of
from engine.tables.column import Column
from engine.training.run import Run

EACH_WAY = 10
MOST_REMOVED = 200
STANDARD_ERRORS = 2.5


def text_option(model: Model) -> tuple[Setting, ...]:
    names = [each.name for each in model.inputs if each.kind == "text"]
    return (pick("input", "Text", "The column whose words are shown.", names),) if len(names) > 1 else ()


def text_place(model: Model, name: str | None) -> int:
    for place, each in enumerate(model.inputs):
        if each.kind == "text" and name in (None, each.name):
            return place
    raise InputError("This model reads the words of no such column; train one with free text among its inputs.")


def scores_of(model: Model, place: int) -> WordScores:
    """The members of a blend all learn the same weights."""
    owner = model.predictor.members[0] if isinstance(model.predictor, Blend) else model
    return next(each for each in owner.preprocessor.words if each.source == place)


def strongest_terms(scores: WordScores, score: int, each_way: int) -> tuple[np.ndarray, np.ndarray]:
    """The places of the words and pairs that weigh most each way, and their weights with those of their stems."""
    own = np.where(pc.ends_with(scores.terms, STEM_MARK).to_numpy(zero_copy_only=False), 0, scores.weights[:, score])
    order = np.argsort(-own, kind="stable")
    places = np.concatenate([order[own[order] > 0][:each_way], order[own[order] < 0][-each_way:]])
    stems = pc.index_in(stems_of(scores.terms.take(places)), value_set=scores.terms).fill_null(-1).to_numpy()
    weights = own[places] + (stems >= 0) * (scores.weights[:, score] * scores.rarities)[stems] / scores.rarities[places]
    kept = np.flatnonzero(weights * own[places] > 0)
    kept = kept[np.argsort(-weights[kept], kind="stable")]
    return places[kept], weights[kept]


def telling_texts(model: Model, place: int) -> np.ndarray:
    """The raw values of texts that are each one of the strongest words."""
    scores = scores_of(model, place)
    found = [strongest_terms(scores, score, 5 if scores.width == 1 else 2)[0] for score in range(scores.width)]
    places = found[0] if scores.width == 1 else np.concatenate([each[:2] for each in found])[: 2 * EACH_WAY]
    if not (words := [term for term in dict.fromkeys(scores.terms.take(places).to_pylist()) if term != NO_TEXT]):
        raise _no_words(model, place)
    return model.inputs[place].keys_of(Column.from_labels("", "text", pa.array(words)))


def _no_words(model: Model, place: int) -> InputError:
    name = wording.quoted(model.inputs[place].name)
    return InputError(f"The model learned nothing from the words of {name}; it needs more rows that share some.")


def _two_way_bars(lengths: np.ndarray, names: tuple[str, str], members: Members | None = None) -> tuple[Bars, ...]:
    """`lengths` fall, so the bars of each direction stand together."""
    rising, bars = int(np.count_nonzero(lengths > 0)), []
    sides: tuple[tuple[Colour, int, int], ...] = (("accent", 0, rising), ("neutral", rising, len(lengths)))
    for name, (colour, start, end) in zip(names, sides, strict=True):
        own = None
        if members:
            inside = (start <= members.marks) & (members.marks < end)
            own = Members(members.rows[inside], members.marks[inside] - start)
        bars.append(Bars(np.arange(start, end, dtype=float), lengths[start:end], 0.7, name, colour, True, members=own))
    return tuple(each for each in bars if len(each.lengths))


def _further(run: Run, chosen: Values) -> tuple[Setting, ...]:
    scores = scores_of(run.model, text_place(run.model, chosen.get("input")))
    labels = [run.model.classes[code] for code in scores.classes]
    return (pick("label", "Class", "Whose words are shown.", labels),) if labels else ()


def _words(run: Run, chosen: Values, work: Work) -> Chart:
    model, place = run.model, text_place(run.model, chosen.get("input"))
    scores, column, score, sign = scores_of(model, place), run.dataset.columns[place], 0, 1
    if "label" in chosen:
        score = scores.classes.tolist().index(class_place(model, chosen["label"]))
        ways = f"{model.target} is {chosen['label']}", f"{model.target} is something else"
    elif model.classes:
        sign = -1 if model.positive == model.classes[0] else 1
        first, second = model.classes[::-sign]
        ways = f"{model.target} is {first}", f"{model.target} is {second}"
    else:
        timed = model.task == Task.SURVIVAL
        ways = ("a sooner event", "a later event") if timed else (f"higher {model.target}", f"lower {model.target}")
    places, weights = (each[::sign] for each in strongest_terms(scores, score, EACH_WAY))
    if not len(places):
        raise _no_words(model, place)
    terms = scores.terms.take(places)
    found = Counter(terms).counts(read_texts(column)[0], work).tocoo()
    names, weights = tuple(terms.to_pylist()), sign * weights
    if scores.correlations[score] * np.sqrt(model.training_rows) > STANDARD_ERRORS:
        ends = [(names[0], ways[0])] * bool(weights[0] > 0) + [(names[-1], ways[1])] * bool(weights[-1] < 0)
        lead = " ".join(f"{wording.quoted(name)} speaks most for {wording.quoted(way)}." for name, way in ends)
    else:
        lead = "On unseen rows the words did no better than chance, so these are likely to be coincidence."
    return Chart(
        f"Words of {column.name} that matter",
        Axis("Weight in the word score"),
        Axis("Word or pair", "category", names, reverse=True),
        _two_way_bars(weights, (f"For: {ways[0]}", f"For: {ways[1]}"), Members(run.dataset.rows[found.row], found.col)),
        f"{lead} The weights of a text's words add up to a score, which the method takes as an input. Click a bar to "
        "select the rows with that word.",
        footnote="Words that go with an answer need not cause it.",
    )


def words_of_case(model: Model, raw: np.ndarray, chosen: Values, work: Work) -> Chart:
    """What each word of one raw row's text does: the prediction, less that without the word."""
    place = text_place(model, chosen.get("input"))
    text, outputs = model.inputs[place], model.outputs(raw, work.quiet())[0]
    typed = "" if np.isnan(raw[0, place]) else text_of(raw[0, place])
    words = readable(words_of(pa.array([typed])).flatten()).to_pylist()
    known = pc.is_in(pa.array(words, pa.string()), value_set=(terms := scores_of(model, place).terms))
    known = pc.or_(known, pc.is_in(stems_of(pa.array(words, pa.string())), value_set=terms))
    distinct = list(dict.fromkeys(word for word, kept in zip(words, known.to_pylist(), strict=True) if kept))
    if not distinct:
        raise InputError(f"{wording.quoted(text.name)} has no word that the model knows; type some text for it.")
    distinct = [distinct[at] for at in sample_rows(len(distinct), MOST_REMOVED, 0)]
    # A full stop in its place keeps the neighbours from becoming a pair.
    others = [" . ".join(" ".join(part) for cut, part in groupby(words, gone.__eq__) if not cut) for gone in distinct]
    rows = np.asfortranarray(np.repeat(raw, len(distinct), axis=0))
    rows[:, place] = text.keys_of(Column.from_labels("", "text", pa.array(others)))
    label = chosen.get("label") or (model.classes[outputs.argmax()] if model.classes else "")
    output, measure = class_place(model, label) if label else 0, measure_of(model, label)
    effects = (outputs[output] - model.outputs(rows, work)[:, output]) * measure.factor
    shown = np.argsort(-np.abs(effects), kind="stable")[: min(2 * EACH_WAY, np.count_nonzero(effects))]
    if not len(shown):
        raise InputError("No one word changes this prediction by itself; see Reasons for the text as a whole.")
    top, shown = shown[0], shown[np.argsort(-effects[shown], kind="stable")]
    return Chart(
        f"Words of this case's {text.name}",
        Axis(f"Change in: {measure.axis}"),
        Axis("Word", "category", tuple(distinct[at] for at in shown), reverse=True),
        _two_way_bars(effects[shown], ("Raises it", "Lowers it")),
        f"{wording.quoted(distinct[top])} counts most: it {'raises' if effects[top] > 0 else 'lowers'} {measure.noun} "
        f"by {measure.show_change(effects[top] / measure.factor)}. Each bar is the prediction, less the one without "
        "that word.",
    )


WORDS: View[Run] = View(
    "words", "Words", "Which words of a free text matter.", _words, lambda run: text_option(run.model), _further
)
