"""The Report window: what goes in, the methods paragraph, and saving."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QPushButton, QTabWidget, QWidget

from desktop.services import dialogs, operations
from desktop.services.context import Context
from desktop.session.document import Document
from desktop.shell.report.parts import PartsEditor
from desktop.shell.report.writing import ReportWriter, material_of
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.text import button, label, named
from engine.api.documents import Material
from engine.storage.destinations import REPORT

FIRST_SIZE = QSize(980, 640)
NO_METHODS = "Train a model, and a paragraph on how it was made and tested will appear here."


def open_report(context: Context, window: QWidget) -> None:
    if material := material_of(context.document):
        writer = window.findChild(ReportWriter) or ReportWriter(window)  # it works on after the dialog has closed
        dialog = ReportDialog(context, material, writer, window)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()


class ReportDialog(QDialog):
    manual = "reports.md"

    def __init__(self, context: Context, material: Material, writer: ReportWriter, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report")
        self._context, self._writer = context, writer
        run = material.run
        self.parts = PartsEditor(context, material)
        self.finished.connect(self.parts.stop)
        self.methods = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Methods paragraph")
        self.methods.setPlainText(material.methods or NO_METHODS)
        self.copy = button("Copy the paragraph", lambda: QGuiApplication.clipboard().setText(material.methods))
        self.copy.setEnabled(run is not None)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.parts, "What goes in")
        self.tabs.addTab(boxed(column((self.methods, 1), row(self.copy, None), margin=8)), "Methods paragraph")
        self.save_pdf = button("Save as PDF…", partial(self._ask_where, "pdf"), "primary", "For printing and sending.")
        self.save_html = button("Save as HTML…", partial(self._ask_where, "html"), help="One file for a web browser.")
        self.save_word = button(
            "Save for Word…", partial(self._ask_where, "docx"), help="With tables that you can edit."
        )
        usual = material.title
        self.title = named(QLineEdit(writer.titles.get(usual, usual), placeholderText=usual), "Title of the report")
        self.title.textChanged.connect(partial(writer.titles.__setitem__, usual))
        title = row(label("Title", "strong"), (self.title, 1))
        about = label(_about(context.document, material), "faint", wrap=True)
        buttons = row(None, button("Close", self.reject), self.save_word, self.save_html, self.save_pdf)
        self.setLayout(column(title, about, (self.tabs, 1), buttons, margin=12))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(each.parent() is self)
        self.save_pdf.setDefault(True)
        self.resize(FIRST_SIZE.boundedTo(parent.size()))

    def _ask_where(self, extension: str) -> None:
        context, writer = self._context, self._writer
        material = replace(self.parts.chosen(), own_title=self.title.text().strip())

        def write(path: Path) -> None:
            operations.save(context, path, partial(writer.write, material, path, REPORT.format_of(path)))
            self.accept()

        name = f"{Path(material.table.name).stem} report"
        dialogs.ask_to_save(context, self, "Save report", name, REPORT, write, extension)


def _about(document: Document, material: Material) -> str:
    run, chosen = material.run, document.run
    sentences = [f"About model {document.run_name(run)}." if run else "No model of this table is chosen."]
    if chosen is not None and chosen is not run:
        sentences.append(f"For model {document.number_of(chosen)}, show {chosen.dataset.table.name} first.")
    elif run is not None:
        sentences.append("For another, choose it on the Model page.")
    of_run = "the result, the method and its test, " if run else ""
    sentences.append(f"The report holds {of_run}a summary of each column, the cleaning steps and what is ticked.")
    if len(material.pins) < len(document.pins) or len(material.boards) < len(material.groups):
        sentences.append(f"What is not from {material.table.name} stays out unless you tick it.")
    return " ".join(sentences)
