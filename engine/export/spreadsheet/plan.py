"""Everything that a model's workbook will hold, or why it cannot have one."""

from dataclasses import dataclass

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import QuickFix, Retrain
from engine.core.settings import Setting
from engine.core.tasks import Task
from engine.core.work import Work
from engine.export.derived.intake import intake_of
from engine.export.spreadsheet.book import BeyondExcel, Book, first_highest, literal
from engine.export.spreadsheet.operations import operations
from engine.export.spreadsheet.predictors import predict_outputs
from engine.export.spreadsheet.reading import raw_row, read_row
from engine.export.table_file import LONGEST_TEXT, MOST_COLUMNS
from engine.predictors.decision import moved
from engine.predictors.intervals import Intervals
from engine.predictors.linear import Linear
from engine.predictors.model import Model
from engine.preprocessing.inputs import Input
from engine.tables.table import unused_name

# Every row has its own formulas, so a larger model gets fewer rows.
USUAL_FORMULAS, MOST_FORMULAS = 200_000, 2_000_000
FEWEST_ROWS, USUAL_ROWS, MOST_ROWS = 20, 1_000, 100_000
GAPS = "Has gaps."
OVERFLOW = "A number is too large."
SEE_NOTE = "(see note)"


@dataclass(frozen=True, eq=False)
class Plan:
    """`answers` are the cells that the Predict sheet shows, by heading. `lists` are each category's labels."""

    book: Book
    columns: tuple[Input, ...]
    classes: tuple[str, ...]
    answers: dict[str, str]
    lists: dict[str, str]

    @property
    def rows(self) -> Setting:
        steps = len(self.book.steps)
        usual = min(max(USUAL_FORMULAS // steps, FEWEST_ROWS), USUAL_ROWS)
        return Setting(
            "rows",
            "Rows",
            "More rows to fill in make a larger, slower file.",
            kind="whole",
            default=round(usual, 1 - len(str(usual))),
            low=1,
            high=min(MOST_FORMULAS // steps, MOST_ROWS),
        )


def for_more_rows(model: Model, most: int) -> str:
    """The limit on rows, and the ways past it."""
    smaller = (["fewer trees"] if "trees" in model.settings else []) + (
        ["a linear model"] if not isinstance(model.predictor, Linear) else []
    )
    train = f"train {' or '.join(smaller)}, or " if smaller and model.target and most < MOST_ROWS else ""
    return (
        f"This model's spreadsheet takes at most {wording.count(most, 'row')}. For more, {train}"
        "choose a file on the Predict page, which takes any number."
    )


def plan_workbook(model: Model, work: Work) -> Plan:
    try:
        return _plan(model, Book(work))
    except BeyondExcel as need:
        raise InputError(
            f"As a spreadsheet, this model would need {need}; export it as ONNX, or train one that fits, such as a "
            "linear model, a decision tree or a smaller forest.",
            _smaller_models(model),
        ) from None


def _plan(model: Model, book: Book) -> Plan:
    intake = intake_of(model)
    columns = intake.columns
    texts = [*model.classes, *(text for each in (*columns, *model.inputs) for text in (each.name, *each.levels))]
    if max(map(len, texts)) > LONGEST_TEXT or len(columns) + max(len(model.classes), 2) + 2 > MOST_COLUMNS:
        raise BeyondExcel("longer labels or more columns than Excel allows")
    typed = read_row(book, columns)
    raw, unseen = raw_row(book, model.inputs, intake.inputs(typed.cells, operations(book)))
    outputs = book.together(predict_outputs(book, model.inputs, model.preprocessor, model.adjusted, raw))
    unseen, ready = book.add("Unseen label", unseen), book.guard
    book.guard = ""
    answered = book.add("Answered", f"IF({ready},COUNT({book.span(outputs)})={len(outputs)},FALSE)")
    book.guard = typed.in_use
    prediction = book.add("Prediction", f'IF({answered},{_prediction(book, model, outputs)},"{SEE_NOTE}")')
    answers = {_heading(model): prediction}
    book.guard = answered
    if model.task == Task.CLASSIFICATION:
        chances = dict(zip(model.classes, outputs, strict=True))
        for label in sorted(chances, key=lambda label: label != model.positive):
            answers[f"probability of {label}"] = book.add(f"Probability of {label}", chances[label])
    if model.intervals and (percent := model.intervals.usual_percent):
        answers |= _interval(book, model.intervals, percent, outputs[0])
    book.guard = typed.in_use
    remark = f'IF({unseen}<>"",{unseen},IF({typed.has_gaps},"{GAPS}",""))'
    answers["note"] = book.add("Note", f'IF({answered},{remark},IF({ready},"{OVERFLOW}",{typed.trouble}))')
    names = [each.name for each in columns]
    lists = {
        each.name: book.table(f"{each.name}: labels", each.levels)
        for each in columns
        if each.levels and not each.choices
    }
    return Plan(
        book, columns, model.classes, {unused_name(heading, names): cell for heading, cell in answers.items()}, lists
    )


def _interval(book: Book, intervals: Intervals, percent: int, predicted: str) -> dict[str, str]:
    rises = [
        f"(MIN(MAX({predicted},{literal(start)}),{literal(end)})-{literal(start)})*{literal(slope)}"
        for start, end, slope in intervals.ramps()
    ]
    size, place = (
        book.add("Usual error", "+".join([literal(intervals.sizes[0]), *rises])),
        intervals.percents.index(percent),
    )
    lower = f"{predicted}-{literal(intervals.below[place])}*{size}"
    ends = {
        "lower": f"MAX({lower},MIN({predicted},0))" if intervals.never_negative else lower,
        "upper": f"{predicted}+{literal(intervals.above[place])}*{size}",
    }
    return {f"{side} end of {percent}% interval": book.add(f"{side.title()} end", end) for side, end in ends.items()}


def _heading(model: Model) -> str:
    """With a threshold, the prediction need not be the likelier class, which would look like a mistake."""
    if model.base_rates is not None:
        return "prediction: the class whose probability is highest for its usual share"
    if (cut := moved(model.cut)) is None:
        return "prediction"
    return f"prediction: {wording.quoted(model.positive)} if its probability is {100 * cut[1]:.10g}% or more"


def _prediction(book: Book, model: Model, outputs: list[str]) -> str:
    if not model.classes:
        return outputs[0]
    if cut := moved(model.cut):
        positive, threshold = cut
        place = f"IF({outputs[positive]}>={literal(threshold)},{positive + 1},{2 - positive})"
    elif model.base_rates is not None:
        pairs = zip(outputs, model.base_rates.shares, strict=True)
        place = first_highest(book, book.add_all("Against its share", [f"{p}/{literal(share)}" for p, share in pairs]))
    else:
        place = first_highest(book, outputs)
    return f"INDEX({book.table('Class', model.classes)},{place})"


def _smaller_models(model: Model) -> tuple[QuickFix, ...]:
    """Their trees are limited so that they fit however many rows they learn from."""
    if model.task not in (Task.CLASSIFICATION, Task.REGRESSION):
        return ()
    linear = "logistic" if model.classes else "ridge"
    forest = {"trees": 50 if len(model.classes) < 30 else 5, "max_depth": 10}
    fixes = (
        Retrain(
            f"Train a forest of {forest['trees']} shallow trees", {"algorithm": "random_forest", "settings": forest}
        ),
        Retrain("Train a decision tree", {"algorithm": "cart", "settings": {"max_depth": 12}}),
        Retrain(f"Train {linear} regression", {"algorithm": linear}),
    )
    return fixes[: 2 if model.algorithm == linear else 3]
