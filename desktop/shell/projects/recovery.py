"""The folders in which windows keep copies of unsaved work, and the strip that offers an abandoned copy.

Each folder is locked for as long as its window lives.
"""

import json
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from PySide6.QtCore import QDateTime, QLocale, QLockFile
from PySide6.QtWidgets import QFrame

from desktop.services.dialogs import ask
from desktop.widgets.layouts import row
from desktop.widgets.text import button, label

PROJECT, LABEL = "work.fsproject", "label.json"
NAME_LENGTH = 16


@dataclass(frozen=True)
class Label:
    """`path` is the project that the work belongs to, if any, and `stamp` says how that file then was."""

    name: str = "a table"
    contents: str = ""
    path: str = ""
    stamp: str = ""


class Locker:
    def __init__(self, folder: Path) -> None:
        self.folder, self.project = folder, folder / PROJECT
        # Beside the folder, so that the folder never exists unlocked while its window lives.
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # a lock is stale when its process has gone, and never through age

    @classmethod
    def new_in(cls, home: Path) -> "Locker":
        home.mkdir(0o700, parents=True, exist_ok=True)
        locker = cls(home / secrets.token_hex(NAME_LENGTH // 2))
        if not locker.take():
            raise OSError("The lock could not be made.")
        locker.folder.mkdir()
        return locker

    def take(self) -> bool:
        """Fails while another window has it."""
        return self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        """Only for whoever has taken it."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()

    @property
    def written(self) -> float:
        """When, in Unix seconds; 0 if it holds no work."""
        with suppress(OSError):
            return self.project.stat().st_mtime
        return 0

    @property
    def label(self) -> Label:
        """The work is worth offering even if its label is lost."""
        with suppress(OSError, ValueError, TypeError):
            label = Label(**json.loads((self.folder / LABEL).read_bytes()))
            if all(isinstance(each, str) for each in asdict(label).values()):
                return label
        return Label()

    def write_label(self, label: Label) -> None:
        from engine.storage.destinations import write_whole

        write_whole(self.folder / LABEL, lambda file: file.write(json.dumps(asdict(label)).encode()))


def abandoned(home: Path) -> list[Locker]:
    """Those with work whose window has gone, newest first. Any that was left empty is cleared away."""
    found = []
    for name in {each.stem for each in home.glob("?" * NAME_LENGTH + "*")}:
        locker = Locker(home / name)
        if not locker.take():
            continue
        if locker.written:
            found.append(locker)
            locker.release()
        else:
            locker.discard()
    return sorted(found, key=lambda locker: -locker.written)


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
            when, about = QLocale.c().toString(moment, "d MMMM 'at' HH:mm"), lockers[0].label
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
