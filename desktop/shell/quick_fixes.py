"""Carrying out an offer that the user has taken, wherever it was shown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from desktop.importing import opening
from desktop.services import operations

if TYPE_CHECKING:
    from desktop.shell.window import MainWindow
    from engine.core.notes import Offer
    from engine.training.run import Run


def carry_out(window: MainWindow, offer: Offer, run: Run | None) -> None:
    context = window.context
    if offer.source is not None:
        opening.take_offer(context, window, offer)
    elif offer.step is not None:
        operations.apply_step(context, offer.step)
    elif (offer.form or offer.cells_of) and window.workspace is not None:
        window.show_page("Data")
        window.workspace.data.mend(offer)
    elif offer.select is not None:
        if operations.select_rows(context, *offer.select):
            window.show_page("Data")
    elif (derive := offer.derive) is not None:
        context.jobs.start("derive", offer.label, lambda work: derive(run, work=work), context.document.add_run)
    elif window.workspace is not None:
        window.show_page("Model")
        window.workspace.model.train_again(offer.changes, run)
