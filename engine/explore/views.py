"""The pictures of a table. Of those that suit the chosen columns, the builder starts with the first."""

from engine.core.views import View, listed
from engine.explore.boxes import BOX, VIOLIN
from engine.explore.counts import COUNTS, SHARES, TOTALS
from engine.explore.cross_table import CROSS_TABLE
from engine.explore.crowding import DENSITY
from engine.explore.curves.curve_view import CURVE
from engine.explore.distributions.fit_view import FITS, fittable
from engine.explore.distributions.prior_view import PRIOR
from engine.explore.distributions.share_views import ECDF, PMF
from engine.explore.gap_map import GAP_MAP
from engine.explore.gaps import GAPS
from engine.explore.histogram import HISTOGRAM
from engine.explore.means import HEAT_MAP, MEANS
from engine.explore.pairs import CORRELATIONS, MATRIX
from engine.explore.projection import PCA
from engine.explore.ratings import RATINGS, steps_of
from engine.explore.related import RELATED
from engine.explore.scatter import SCATTER
from engine.explore.slot_roles import ANY, DATE, GROUP, GROUP_OR_TIME, MEASURE, NUMBER, TIME, ChartType, SlotRole, Takes
from engine.explore.structure.embedding import TSNE
from engine.explore.structure.unusual import UNUSUAL
from engine.explore.timeline import TIMELINE
from engine.explore.words import TEXT, WORDS
from engine.tables.table import Table

_type = ChartType.of
_BY_GROUP = Takes(by=GROUP, column=MEASURE), Takes(column=SlotRole(MEASURE.can))

_SECTIONS = {
    "Over time": [
        _type(TIMELINE, "chart-line", Takes(time=TIME, value=NUMBER), Takes(time=DATE), Takes(time=DATE, colour=GROUP)),
    ],
    "Spread": [
        _type(HISTOGRAM, "chart-histogram", Takes(column=MEASURE)),
        _type(BOX, "chart-waterfall", *_BY_GROUP),
        _type(VIOLIN, "violin", *_BY_GROUP),
    ],
    "Text": [
        _type(WORDS, "text-box-outline", Takes(column=TEXT), Takes(column=TEXT, colour=SlotRole(ANY.can, ANY.can)))
    ],
    "Groups": [
        _type(MEANS, "format-vertical-align-center", Takes(by=GROUP, column=NUMBER)),
        _type(COUNTS, "chart-bar", Takes(column=GROUP), Takes(column=GROUP, colour=GROUP)),
        _type(SHARES, "chart-bar-stacked", Takes(column=GROUP, colour=GROUP)),
        _type(TOTALS, "sigma", Takes(column=SlotRole(GROUP_OR_TIME.can, GROUP.plainly), value=NUMBER)),
        _type(RATINGS, "align-horizontal-center", Takes(columns=SlotRole(steps_of))),
        _type(CROSS_TABLE, "table-large", Takes(across=GROUP, down=GROUP)),
        _type(HEAT_MAP, "grid", Takes(across=GROUP_OR_TIME, down=GROUP_OR_TIME)),
    ],
    "Relations": [
        _type(SCATTER, "scatter-plot", Takes(x=MEASURE, y=MEASURE), Takes(x=ANY, y=ANY)),
        _type(DENSITY, "blur", Takes(x=MEASURE, y=MEASURE)),
        _type(CURVE, "chart-bell-curve-cumulative", Takes(x=NUMBER, y=NUMBER)),
        _type(RELATED, "link-variant", Takes(column=ANY)),
    ],
    "Distributions": [
        _type(PMF, "poll", Takes(column=ANY)),
        _type(ECDF, "stairs-up", Takes(column=MEASURE)),
        _type(FITS, "chart-bell-curve", Takes(column=SlotRole(fittable))),
        _type(PRIOR, "scale-balance", Takes(column=SlotRole(fittable))),
    ],
    "Whole table": [
        _type(MATRIX, "view-grid-outline"),
        _type(CORRELATIONS, "checkerboard"),
        _type(PCA, "axis-arrow"),
        _type(TSNE, "chart-bubble"),
        _type(UNUSUAL, "alert-decagram-outline"),
        _type(GAPS, "circle-off-outline"),
        _type(GAP_MAP, "table-question"),
    ],
}
CHART_TYPES = {each.view.key: each for types in _SECTIONS.values() for each in types}
TABLE_VIEWS: dict[str, View[Table]] = listed({name: (each.view for each in types) for name, types in _SECTIONS.items()})
