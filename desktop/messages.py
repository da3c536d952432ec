"""What the program has to tell the user, wherever it arises."""

import logging

from PySide6.QtCore import QObject, Signal

from engine.core.errors import InputError

log = logging.getLogger("fitscope")


class Messages(QObject):
    """A problem stays on show until it is dismissed or something succeeds; news fades.

    `remedies` follows a problem that has offers. `offer_taken` gives an offer, and the run that made it or None.
    `selection_sought` asks for the selected rows to be shown in the table, `project_sought` for a file to be opened.
    """

    problem = Signal(str)
    remedies = Signal(object)
    offer_taken = Signal(object, object)
    selection_sought = Signal()
    project_sought = Signal(object)
    news = Signal(str)
    cleared = Signal()

    def succeeded(self, news: str = "") -> None:
        self.cleared.emit()
        self.news.emit(news)

    def unexpected(self, error: BaseException) -> None:
        """Safe from any thread. A refusal is shown as it is; the details of anything else are for the log."""
        if isinstance(error, InputError):
            self.problem.emit(str(error))
            return
        log.error("Unexpected error", exc_info=error)
        files = [handler.baseFilename for handler in log.handlers if isinstance(handler, logging.FileHandler)]
        details = f" If you report it, please include {files[0]}." if files else ""
        self.problem.emit(f"Something went wrong inside Fitscope, but your table and models are still here.{details}")
