"""Projects and reports."""

from engine.export.report.blocks import Block, Items, Plot, Report, ReportTable, Text, column_bands, grid_of
from engine.export.report.contents import Material, board_of, compose
from engine.export.report.web_page import web_page
from engine.export.report.word import write_word
from engine.storage.project import (
    Pages,
    PictureChoices,
    Pin,
    PredictChoices,
    Project,
    Question,
    Zoom,
    is_simple,
    lineage_of,
    pinned,
)
