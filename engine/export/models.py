"""The ways in which a model can leave Fitscope. The libraries that write them load on first use."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note, QuickFix, Retrain
from engine.core.settings import Setting
from engine.core.work import Work
from engine.explain.methods.equation import equation
from engine.explain.trees.tree_outline import tree_outline
from engine.explain.trees.tree_wording import rules
from engine.export.derived.intake import intake_of
from engine.export.onnx.names import input_names
from engine.predictors.linear import Linear
from engine.predictors.model import Model
from engine.storage.destinations import EXPORT, ONNX, SPREADSHEET, write_whole

if TYPE_CHECKING:
    from engine.export.spreadsheet.plan import Plan

UNEXPORTABLE = {
    "survival_forest": "A survival forest gives a whole curve over time for each row, which {} does not carry; "
    "save the model, and apply it on the Predict page or with fitscope predict.",
    "hierarchical": "Hierarchical clustering groups only the rows that it was given, so it has no rule of its own "
    "to put in {}; use k-means, which has one.",
    "dbscan": "Density clustering places a row by searching its training rows, which {} is not made for; save the "
    "model and apply it on the Predict page, or use k-means.",
    "forest_clustering": "Forest clustering groups only the rows that it was given, so it has no rule of its own "
    "to put in {}; use k-means, which has one.",
}
HOLDS_ROWS = Note.of("export_holds_rows", warning=True)


@dataclass(frozen=True)
class Prospect:
    """What one way of exporting would do with a model. Where it cannot, `refusal` says why.

    `rows` is the choice of how many rows a spreadsheet takes, and `limit` says what would allow more.
    """

    notes: tuple[Note, ...] = ()
    refusal: str = ""
    fixes: tuple[QuickFix, ...] = ()
    rows: Setting | None = None
    limit: str = ""


def prospects(model: Model, work: Work) -> dict[str, Prospect]:
    """Of "xlsx" and "onnx", and of "equation" or "rules" for a model that has them."""

    def attempt(look: Callable[[], Prospect]) -> Prospect:
        try:
            return look()
        except InputError as refusal:
            return Prospect(refusal=str(refusal), fixes=refusal.fixes)

    found = {"xlsx": attempt(lambda: _spreadsheet(model, work)[1]), "onnx": attempt(lambda: _onnx(model))}
    if isinstance(model.predictor, Linear):
        found["equation"] = Prospect(_word_notes(model))
    with suppress(InputError):
        tree_outline(model)
        found["rules"] = Prospect(_word_notes(model))
    return found


def as_text(model: Model) -> str:
    """A linear model's equation, or a tree's rules."""
    lines = [equation(model)] if isinstance(model.predictor, Linear) else rules(model)
    return "\n".join([*lines, *map(str, _word_notes(model))])


def _word_notes(model: Model) -> tuple[Note, ...]:
    texts = [each.name for each in model.inputs if each.kind == "text"]
    return (Note.of("export_lacks_words", texts),) if texts else ()


def export_model(
    model: Model, path: Path, rows: int | str | None = None, *, replace: bool = False, work: Work | None = None
) -> tuple[Note, ...]:
    if EXPORT.format_of(path) == "xlsx":
        return export_spreadsheet(model, path, rows=rows, replace=replace, work=work)
    if rows is not None:
        raise InputError("An ONNX file takes any number of rows; give a number of rows only for a spreadsheet.")
    return export_onnx(model, path, replace=replace, work=work)


def export_onnx(
    model: Model, path: str | os.PathLike[str], *, replace: bool = False, work: Work | None = None
) -> tuple[Note, ...]:
    """Returns what whoever calls the file needs to know."""
    from engine.export.onnx.model import onnx_model

    notes = _onnx(model).notes
    ONNX.check(path, replace)
    proto = onnx_model(model, work or Work())
    write_whole(path, lambda file: file.write(proto.SerializeToString()))
    return notes


def export_spreadsheet(
    model: Model,
    path: str | os.PathLike[str],
    *,
    rows: int | str | None = None,
    replace: bool = False,
    work: Work | None = None,
) -> tuple[Note, ...]:
    """A workbook with formulas for that many rows. Returns what whoever fills it in needs to know."""
    from engine.export.spreadsheet.about import about
    from engine.export.spreadsheet.writing import write_workbook

    work = work or Work()
    SPREADSHEET.check(path, replace)
    plan, prospect = _spreadsheet(model, work)
    try:
        count = plan.rows.default if rows is None else plan.rows.check(rows)
    except InputError as refusal:
        raise InputError(f"{refusal} {prospect.limit}") from None
    lines = about(model, plan.columns, count, prospect.notes)
    write_whole(path, lambda file: write_workbook(file, plan, lines, count, work))
    return prospect.notes


def _onnx(model: Model) -> Prospect:
    notes = _common_notes(model, "an ONNX file")
    notes += [
        Note.of("export_input_renamed", [name], name=given)
        for name, given in input_names([each.name for each in intake_of(model).columns]).items()
        if name != given
    ]
    return Prospect(tuple(notes))


def _spreadsheet(model: Model, work: Work) -> tuple["Plan", Prospect]:
    from engine.export.spreadsheet.plan import for_more_rows, plan_workbook

    notes = _common_notes(model, "a spreadsheet")
    plan = plan_workbook(model, work)
    return plan, Prospect(tuple(notes), rows=plan.rows, limit=for_more_rows(model, int(plan.rows.high)))


def _refuse_words(model: Model, destination: str) -> None:
    if texts := [each.name for each in model.inputs if each.kind == "text"]:
        others, names = [each.name for each in model.inputs if each.kind != "text"], wording.names(texts)
        raise InputError(
            f"This model reads the words of {names}, which {destination} cannot do; save the model, and apply it on "
            f"the Predict page or with fitscope predict{', or train it without the text' if others else ''}.",
            (Retrain(f"Train without {names}", {"inputs": others}),) if others else (),
        )


def _common_notes(model: Model, destination: str) -> list[Note]:
    """Refuses what has no export of any kind."""
    if not isinstance(model, Model):
        raise InputError("Only a model can be exported; for a run, export its .model.")
    if model.algorithm in UNEXPORTABLE:
        raise InputError(UNEXPORTABLE[model.algorithm].format(destination))
    _refuse_words(model, destination)
    edited = intake_of(model).notes
    return [HOLDS_ROWS, *edited] if model.predictor.holds_training_rows else edited
