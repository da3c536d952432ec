"""Saving and opening the window's project, and seeing that no work is lost on the way."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

import engine
from desktop.services import dialogs, operations, preferences
from desktop.services.context import Context
from desktop.services.dialogs import ask
from desktop.session.document import Mark
from desktop.shell.navigator import Navigator
from desktop.shell.projects.autosave import Autosave
from desktop.shell.projects.recovery import Label, Locker, RecoveryBar, abandoned
from engine.core.work import Work
from engine.storage.destinations import PROJECT

if TYPE_CHECKING:
    from engine.api.documents import Project

SAVING, OPENING = "save project", "open project"
LOOK_EVERY_MS = 1_000

Then = Callable[[], object]


def _stamp_of(path: Path) -> str:
    """Changes when the file does. Empty if there is none."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


class ProjectController(QObject):
    """`path` is the project's file, once it has one. `changed` says that it or `unsaved` may have."""

    changed = Signal()

    def __init__(self, context: Context, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._navigator, self._context, self._document = navigator, context, context.document
        self.path: Path | None = None
        self._stamp = ""
        self._saved: Mark | None = None
        self._after_saving: Then | None = None
        self._autosave = Autosave(self._context, lambda: (self._project(), self._label()))
        self.bar = RecoveryBar(self._recover)
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self.keep_copy)
        self._context.messages.project_sought.connect(self.open)
        document = self._document
        for event in (document.table_changed, document.runs_changed, document.pins_changed, document.questions_changed):
            event.connect(self.changed.emit)

    @property
    def unsaved(self) -> bool:
        if self._document.table is None or self._saved == self._document.mark():
            return False
        return self.path is not None or bool(self._document.work_done())

    @property
    def at_risk(self) -> bool:
        return self.unsaved or self._context.jobs.running(SAVING)

    def start(self, home: Path) -> None:
        """From now on, copies of unsaved work are kept in `home`. Any that were left there are offered."""
        self._autosave.home = home
        self.bar.offer(abandoned(home))
        self._timer.start()

    def keep_copy(self) -> None:
        if not self.unsaved:
            self._autosave.discard()
        elif self._navigator.loaded:
            self._autosave.keep(self._document.mark())
        self.changed.emit()

    def finish(self, keep_copy: bool) -> None:
        self._timer.stop()
        if keep_copy and self.unsaved:
            self._autosave.leave(self._document.mark())
        else:
            self._autosave.discard()

    def save(self, then: Then | None = None) -> None:
        path = self.path
        if path is None:
            self.save_as(then)
        elif self._context.jobs.running(SAVING) or _stamp_of(path) in ("", self._stamp):
            self._write(path, then)
        else:
            text = f"{path.name} has been changed elsewhere, perhaps in another window. Replacing it loses that work."
            choices = {"Save as…": lambda: self.save_as(then), "Replace it": lambda: self._write(path, then)}
            ask(self._navigator, "Save project", text, choices, "Save as…")

    def save_as(self, then: Then | None = None) -> None:
        name = Path(self._name).stem
        dialogs.ask_to_save(
            self._context, self._navigator, "Save project", name, PROJECT, partial(self._write, then=then)
        )

    def when_safe(self, doing: str, then: Then) -> None:
        """`then` would lose the work, so it waits until that is saved or given up. `doing` reads after 'before'."""
        if self._context.jobs.running(SAVING):
            self._after_saving = lambda: self.when_safe(doing, then)
        elif not self.unsaved:
            then()
        else:
            what = (
                f"the changes to {self._name}"
                if self.path
                else f"your work ({self._document.work_done()}) as a project"
            )
            choices = {"Save": lambda: self.save(lambda: self.when_safe(doing, then)), "Don't save": then}
            ask(self._navigator, "Unsaved work", f"Save {what} before {doing}?", choices, "Save")

    def open(self, path: Path) -> None:
        """If it cannot be read, what was open stays."""
        path = path.absolute()

        def opened(project: Project) -> None:
            self._show(project, path, stamp)
            self._saved = self._document.mark()
            self._autosave.discard()
            preferences.add_recent(path)
            self.changed.emit()

        stamp = _stamp_of(path)
        self._load(path, f"opening {path.name}", opened)

    def _recover(self, locker: Locker) -> None:
        def recovered(project: Project) -> None:
            self.bar.withdraw(locker)
            if not locker.take() or locker.written != written:
                locker.release()
                self._context.messages.problem.emit("Another window has taken that copy; look for the work there.")
                return
            label = locker.label
            self._show(project, Path(label.path) if label.path else None, label.stamp)
            self._saved = None
            self._autosave.adopt(locker, self._document.mark())
            self._context.messages.succeeded("Your work is back. Keep it with File ▸ Save project.")
            self.changed.emit()

        written = locker.written
        self._load(locker.project, "recovering the copy", recovered)

    def _load(self, path: Path, doing: str, then: Callable[[Project], None]) -> None:
        def load(work: Work) -> Project:
            project = engine.load_project(path, work=work.part(0, 0.85))
            for table in project.tables:
                operations.surveyed(table, work.quiet())
            return project

        def loaded(project: Project) -> None:
            stamp = _stamp_of(path)
            # Saving first may have replaced the very file that was read.
            self.when_safe(doing, lambda: then(project) if _stamp_of(path) == stamp else self._again(path, doing, then))

        self._context.jobs.start(OPENING, doing[0].upper() + doing[1:], load, loaded)

    def _again(self, path: Path, doing: str, then: Callable[[Project], None]) -> None:
        if path == self.path and not self.unsaved:
            self._context.messages.succeeded(f"Saved {path}")
        else:
            self._load(path, doing, then)

    def _show(self, project: Project, path: Path | None, stamp: str) -> None:
        from desktop.shell.projects.state import show_pages, tables_in

        # Their results belong to the work that is going. A job that writes a file has its path for a channel.
        self._context.jobs.drop_all(lambda channel: not isinstance(channel, Path))
        self.path, self._stamp = path, stamp
        self._context.messages.succeeded()
        operations.note_sources(self._context, tables_in(project))
        self._document.open_project(project)
        show_pages(project, self._document, self._navigator.whole_workspace())

    def _write(self, path: Path, then: Then | None) -> None:
        project, mark = self._project(), self._document.mark()

        def write(work: Work) -> str:
            engine.save_project(project, path, replace=True, work=work)
            return _stamp_of(path)

        def done(stamp: str) -> None:
            self.path, self._stamp, self._saved = path, stamp, mark
            preferences.add_recent(path)
            self._context.messages.succeeded(f"Saved {path}")
            self.keep_copy()
            after, self._after_saving = self._after_saving, None
            if after:
                after()

        self._after_saving = then
        self._context.jobs.start(SAVING, f"Saving {path.name}", write, done)

    @property
    def _name(self) -> str:
        return self.path.name if self.path else self._document.histories[0].source.name

    def _project(self) -> Project:
        from desktop.shell.projects.state import project_of

        return project_of(self._document, self._navigator.whole_workspace())

    def _label(self) -> Label:
        return Label(self._name, self._document.work_done(), str(self.path or ""), self._stamp)
