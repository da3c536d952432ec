"""What the second sheet says about the model."""

from collections.abc import Sequence

from engine.algorithms.blend import BLEND, MAKERS, members_of
from engine.core import wording
from engine.core.notes import Note
from engine.predictors.model import Model
from engine.preprocessing.inputs import Input
from engine.tables.cells.units import FRACTION, PERCENT
from engine.tables.meanings.choices import MOST_CHOICES
from engine.validation.metrics import SCORES, score_of

# A name, a value and an explanation. A name alone is a heading.
Line = tuple[str] | tuple[str, str] | tuple[str, str | float, str]


def about(model: Model, columns: Sequence[Input], rows: int, notes: Sequence[Note]) -> list[Line]:
    method = MAKERS[model.algorithm]
    settings = [
        (each.label, each.show(model.settings[each.name]), each.help)
        for each in method.settings_for(model.task)
        if each.name in model.settings and each.applies(model.settings)
    ]
    named = [(score_of(key, model.positive), value) for key, value in model.scores.items() if key in SCORES]
    scores = [(score.label, value, score.help) for score, value in named]
    lines: list[Line] = [
        ("The model",),
        ("Predicts", model.title),
        ("Method", f"{method.label}. {method.summary}"),
        ("How good it is", model.summary or "It was not tested."),
        *([("Threshold", model.threshold_in_words)] if model.threshold_in_words else []),
        *_about_numbers(model),
        ("Learned from", wording.count(model.training_rows, "row")),
        ("Made with", f"Fitscope {model.version}, seed {model.seed}"),
        *(("Note", note.text) for note in notes),
        ("How to use it",),
        ("Type", "On the Predict sheet, fill in a row under the blue headings. Leave empty what is not known."),
        ("Paste", "Paste a table with its own headings over the first blue heading; any order of columns will do."),
        ("Notes", "Gaps are handled as in training. With a label that training never saw, a prediction is less sure."),
        ("Rows", f"There are formulas for {wording.count(rows, 'row')}. Export the model again for more."),
        ("Other sheets", "Working, Weights and Tables do the arithmetic. Changing them changes the predictions."),
        ("Scores",),
        *scores,
        ("Columns to fill in",),
        *((each.name, _kind(each)) for each in columns),
        ("Settings",),
        *_members(model),
        *settings,
    ]
    return [line for line, after in zip(lines, [*lines[1:], ("",)], strict=True) if len(line) > 1 or len(after) > 1]


def _about_numbers(model: Model) -> list[Line]:
    lines: list[Line] = []
    if model.intervals and (percent := model.intervals.usual_percent):
        holds = f"For rows like those that it learned from, the true value lies in it about {percent} times in 100."
        lines.append((f"{percent}% interval", holds))
    if model.scale:
        limit = wording.number(model.scale.ceiling)
        lines.append(
            ("Scale", f"It learned {model.fitted_target}. Predictions are in your units, and at most {limit}.")
        )
    return lines


def _members(model: Model) -> list[Line]:
    members = members_of(model.settings, len(model.classes)) if model.algorithm == BLEND.key else []
    return [(each.algorithm.label, each.weight, "Its weight in the blend.") for each in members]


def _kind(column: Input) -> str:
    style = column.style
    if column.choices:
        return (
            f"Any of {wording.names(column.choices, MOST_CHOICES)}, with {wording.quoted(style.separator)} between them"
        )
    if column.continuous and style.blank:
        return "1 if ticked, and otherwise 0 or empty"
    if column.continuous and style.unit:
        return "A percentage, such as 45%" if style.unit in (PERCENT, FRACTION) else f"A number, in {style.unit}"
    if column.continuous:
        return f"A {column.kind}"
    return f"A label: {wording.listed(map(wording.quoted, column.levels), 12, 'or')}" if column.levels else "Text"
