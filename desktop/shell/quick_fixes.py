"""Carrying out an offer that the user has taken, wherever it was shown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from desktop.importing import opening
from desktop.services import operations
from engine.core.notes import Retrain
from engine.tables.source import ReadAgain

if TYPE_CHECKING:
    from desktop.shell.window import MainWindow
    from engine.api.training import Run
    from engine.core.notes import QuickFix


def carry_out(window: MainWindow, fix: QuickFix, run: Run | None) -> None:
    if isinstance(fix, ReadAgain):  # it may be offered before the engine has loaded
        opening.take_fix(window.context, window, fix)
        return
    from engine.api.edits import OpenForm, ShowCells
    from engine.api.tables import ApplyStep, SelectRows
    from engine.api.training import DeriveRun

    context = window.context
    match fix:
        case ApplyStep():
            operations.apply_step(context, fix.step)
        case SelectRows() if operations.select_rows(context, fix.table, fix.rows):
            window.show_page("Data")
        case DeriveRun():
            context.jobs.start("derive", fix.label, lambda work: fix.derive(run, work=work), context.document.add_run)
        case OpenForm() | ShowCells() if window.workspace is not None:
            window.show_page("Data")
            window.workspace.data.mend(fix)
        case Retrain() if window.workspace is not None:
            window.show_page("Model")
            window.workspace.model.train_again(fix.changes, run)
