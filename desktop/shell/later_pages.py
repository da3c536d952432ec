"""The pages and tabs that need the whole engine or the plotting library, and so come after the Overview."""

from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from desktop.pages.analyse.page import AnalysePage
from desktop.pages.data.page import DataPage
from desktop.pages.explore.board import BoardTab
from desktop.pages.explore.builder import ChartBuilder
from desktop.pages.explore.pivot import PivotTab
from desktop.pages.model.page import ModelPage
from desktop.pages.predict.page import PredictPage
from desktop.services.context import Context
from desktop.shell.workspace import Workspace
from engine.api.pictures import TSNE, UNUSUAL

Made = TypeVar("Made", bound=QWidget)


def add_pages(workspace: Workspace, context: Context) -> Iterator[None]:
    """It yields between the slow steps, where the window may catch up."""

    def made(make: Callable[[Context], Made]) -> Generator[None, None, Made]:
        yield
        with context.document.catching_up():
            widget = make(context)
            yield
        yield
        return widget

    workspace.data = yield from made(DataPage)
    workspace.put_page("Data", workspace.data)
    workspace.columns.menu_asked.connect(workspace.data.show_edits_of)
    builder = yield from made(ChartBuilder)
    pivot = yield from made(PivotTab)
    board = yield from made(lambda context: BoardTab(context, builder))
    workspace.explore.complete(builder, board, pivot)
    workspace.explore.overview.link_to((UNUSUAL, TSNE))
    workspace.analyse = yield from made(AnalysePage)
    workspace.put_page("Analyse", workspace.analyse)
    workspace.model = yield from made(ModelPage)
    workspace.put_page("Model", workspace.model)
    workspace.predict = yield from made(PredictPage)
    workspace.put_page("Predict", workspace.predict)
    workspace.model.predict_asked.connect(workspace.predict_a_file)
    for page in (workspace.data, builder, pivot, board, workspace.analyse, workspace.model, workspace.predict):
        yield
        page.ensurePolished()
