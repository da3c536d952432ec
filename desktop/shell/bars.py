"""The banner that shows a problem above the pages, and the status bar beneath them."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from desktop.services.context import Context, Messages
from desktop.services.icons import with_icon
from desktop.services.jobs import Job
from desktop.widgets.layouts import boxed, row
from desktop.widgets.notes import FixButtons, show_notes
from desktop.widgets.text import ElidedLabel, IconSign, button, icon_button, label, named
from engine.core import wording
from engine.core.notes import QuickFix

NEWS_MS = 10_000
POLL_MS = 80
# Quicker jobs would only flicker.
SECONDS_BEFORE_SHOWN = 0.25
STEPS = 1_000


class Banner(QFrame):
    def __init__(self, messages: Messages) -> None:
        super().__init__()
        self._messages = messages
        self.setProperty("look", "warning")
        self.text, self.fixes = label(look="warning", wrap=True), FixButtons(self._take)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        sign, dismiss = IconSign("alert-outline", "warning"), icon_button("close", "Dismiss", self.hide)
        self.setLayout(row(sign, (self.text, 1), self.fixes, dismiss, margin=6, spacing=4))
        messages.problem.connect(self._show_problem)
        messages.fixes.connect(self.fixes.show_fixes)
        messages.cleared.connect(self.hide)
        self.hide()

    def _show_problem(self, text: str) -> None:
        self.text.setText(text)
        self.fixes.show_fixes(())
        self.show()

    def _take(self, fix: QuickFix) -> None:
        self.hide()
        self._messages.fix_taken.emit(fix, None)


class StatusBar(QStatusBar):
    def __init__(self, context: Context) -> None:
        super().__init__(sizeGripEnabled=False)
        self._context = context
        self.size_label, self.news, self.stage = label(), ElidedLabel("strong"), ElidedLabel()
        self.notes = with_icon(button("", self._show_notes, "link"), "information-outline")
        self.stage.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.bar.setFixedWidth(180)
        self.stop = with_icon(button("Stop", context.jobs.stop_all, "tool", "Ends the work in progress (Esc)."), "stop")
        self.progress = boxed(row((self.stage, 1), self.bar, self.stop))
        contents = row(self.size_label, self.notes, (self.news, 1), self.progress, spacing=14)
        contents.setContentsMargins(6, 0, 4, 0)
        self.addPermanentWidget(boxed(contents), 1)
        self.setFixedHeight(self.stop.sizeHint().height() + 6)

        self._poll, self._fade = QTimer(self, interval=POLL_MS), QTimer(self, interval=NEWS_MS, singleShot=True)
        self._poll.timeout.connect(self._advance)
        self._fade.timeout.connect(self.news.clear)
        context.jobs.changed.connect(self._show_progress)
        context.messages.news.connect(self._show_news)
        context.document.table_changed.connect(self._show_table)
        context.document.selection_changed.connect(self._show_table)
        self.notes.hide()
        self.progress.hide()

    def _show_table(self) -> None:
        if table := self._context.document.table:
            selection = self._context.document.selection
            selected = "" if selection is None else f" ({int(selection.sum()):,} selected)"
            rows, columns = wording.count(len(table), "row"), wording.count(len(table.columns), "column")
            self.size_label.setText(f"{rows}{selected}, {columns}")
            self.notes.setText(wording.count(len(table.notes), "note"))
            self.notes.setVisible(bool(table.notes))

    def _show_notes(self) -> None:
        from engine.api.tables import notes_with_edits

        if table := self._context.document.table:
            taken = self._context.messages.fix_taken
            show_notes(self, f"Notes on {table.name}", notes_with_edits(table), lambda fix: taken.emit(fix, None))

    def _show_news(self, text: str) -> None:
        self.news.setText(text)
        self._fade.start()

    def _advance(self) -> None:
        """Only ever from the timer: a progress bar repaints the window at once, in the midst of whatever moved it."""
        if job := self._show_progress():
            self.bar.setMaximum(STEPS if job.fraction else 0)
            self.bar.setValue(round(job.fraction * STEPS))

    def _show_progress(self) -> Job | None:
        jobs = [job for job in self._context.jobs.active if job.label]
        if not jobs:
            self._poll.stop()
        elif not self._poll.isActive():
            self._poll.start()
        job = next((job for job in jobs if time.monotonic() - job.started > SECONDS_BEFORE_SHOWN), None)
        self.progress.setVisible(job is not None)
        if job is not None:
            stage = "stopping" if job.work.stopped else job.stage[:1].lower() + job.stage[1:]
            self.stage.setText(f"{job.label}: {stage}" if stage else job.label)
        return job
