"""Carries out the quick fixes that notes and refusals offer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from desktop.pages.importing import opening
from desktop.services import operations
from desktop.shell.actions import Shell
from engine.core.notes import QuickFix, Retrain

if TYPE_CHECKING:
    from engine.api.training import Run


def apply_fix(shell: Shell, fix: QuickFix, run: Run | None) -> None:
    """Wherever it was shown. `run` is the one that it came from, if any."""
    from engine.tables.source import ReadAgain

    context, navigator = shell.context, shell.navigator
    if isinstance(fix, ReadAgain):
        opening.take_fix(context, shell.window, fix)
        return
    from engine.api.edits import OpenForm, ShowCells
    from engine.api.tables import ApplyStep, SelectRows
    from engine.api.training import DeriveRun

    match fix:
        case ApplyStep():
            operations.apply_step(context, fix.step)
        case SelectRows() if operations.select_rows(context, fix.table, fix.rows):
            navigator.show_page("Data")
        case DeriveRun():
            context.jobs.start("derive", fix.label, lambda work: fix.derive(run, work=work), context.document.add_run)
        case OpenForm() | ShowCells() if navigator.workspace:
            navigator.show_page("Data").data.mend(fix)
        case Retrain() if navigator.workspace:
            navigator.show_page("Model").model.train_again(fix.changes, run)
