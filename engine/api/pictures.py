"""The pictures of a table, and what drawing any picture needs."""

from engine.core.views import Drawing, View
from engine.explain.thumbnails import Thumbnail, has_quick_thumbnail, quick_thumbnails, thumbnail_of
from engine.explore import raster
from engine.explore.builder.board import MOST_CHARTS, Board
from engine.explore.builder.choosing import as_view, spec_for, view_of
from engine.explore.builder.drawing import Built, Subset, build
from engine.explore.builder.spec import SLOTS, ChartSpec
from engine.explore.findings.finding import Finding
from engine.explore.findings.miniatures import Miniature, MiniMarks
from engine.explore.findings.search import findings
from engine.explore.gaps import GAPS
from engine.explore.raster import Cloud, Colouring, Raster, enclosed
from engine.explore.structure.embedding import TSNE
from engine.explore.structure.unusual import UNUSUAL
from engine.explore.views import CHART_TYPES, TABLE_VIEWS
from engine.export.chart_numbers import save_numbers
