"""The pictures of a table, and what drawing any picture needs."""

from engine.core.views import Drawing, View
from engine.explore import raster
from engine.explore.builder.spec import ChartSpec
from engine.explore.columns import first_of_interest
from engine.explore.findings.finding import Finding
from engine.explore.findings.miniatures import Miniature, MiniMarks
from engine.explore.findings.search import findings
from engine.explore.gaps import GAPS
from engine.explore.raster import Cloud, Colouring, Raster, enclosed
from engine.explore.views import TABLE_VIEWS, first_view, suggestions, view_for, views_of
from engine.export.chart_numbers import save_numbers
