"""The few things that every part of the window shares."""

from PySide6.QtCore import QObject

from desktop.appearance import Appearance
from desktop.compiler import Compiler
from desktop.document import Document
from desktop.jobs import Jobs
from desktop.messages import Messages


class Context:
    def __init__(self, owner: QObject) -> None:
        self.document = Document(owner)
        self.jobs = Jobs(owner)
        self.messages = Messages(owner)
        self.appearance = Appearance(owner)
        self.compiler = Compiler(owner)
        self.jobs.refused.connect(self.messages.problem)
        self.jobs.remedies.connect(self.messages.remedies)
        self.jobs.crashed.connect(self.messages.unexpected)
        self.jobs.stopped.connect(self.messages.news)
