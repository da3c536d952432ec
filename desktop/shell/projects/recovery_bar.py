"""The strip that offers the work of a window that ended without saving."""

from collections.abc import Callable

from PySide6.QtCore import QDateTime, QLocale
from PySide6.QtWidgets import QFrame

from desktop.services.questions import ask
from desktop.shell.projects.recovery import Locker
from desktop.widgets.layouts import row
from desktop.widgets.text import button, label


class RecoveryBar(QFrame):
    """Of several, it offers one at a time."""

    def __init__(self, recover: Callable[[Locker], None]) -> None:
        super().__init__()
        self.setProperty("look", "warning")
        self._lockers: list[Locker] = []
        self.text = label(look="warning", wrap=True)
        self.recover = button("Recover", lambda: recover(self._lockers[0]), "primary")
        self.discard = button("Discard…", self._ask_to_discard)
        self.later = button(
            "Later", lambda: self.withdraw(self._lockers[0]), help="It is offered again the next time that you start."
        )
        self.setLayout(row((self.text, 1), self.recover, self.discard, self.later, margin=6))
        self.hide()

    def offer(self, lockers: list[Locker]) -> None:
        self._lockers = lockers
        self.setVisible(bool(lockers))
        if lockers:
            moment = QDateTime.fromSecsSinceEpoch(int(lockers[0].written))
            when, about = QLocale().toString(moment, "d MMMM 'at' HH:mm"), lockers[0].label
            contents = f" ({about.contents})" if about.contents else ""
            place = f" This is the newest of {len(lockers):,} copies." if len(lockers) > 1 else ""
            ended = f"Fitscope ended before your work on {about.name} was saved."
            self.text.setText(f"{ended} A copy was kept on {when}{contents}.{place}")

    def withdraw(self, locker: Locker) -> None:
        self.offer([each for each in self._lockers if each is not locker])

    def _ask_to_discard(self) -> None:
        locker = self._lockers[0]

        def discard() -> None:
            if locker.take():  # otherwise another window has recovered it
                locker.discard()
            self.withdraw(locker)

        text = f"The unsaved work on {locker.label.name} would be lost for good."
        ask(self, "Discard the copy", text, {"Discard it": discard})
