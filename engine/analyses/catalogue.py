"""Every analysis, in the order of the Analyse page."""

from typing import Any

from engine.analyses.analysis import Analysis, Result
from engine.analyses.groups.analyses import GROUP_ANALYSES
from engine.analyses.regression.analyses import REGRESSIONS
from engine.analyses.scales_and_forecasts import SCALES_AND_FORECASTS
from engine.analyses.survival.analyses import SURVIVAL_ANALYSES
from engine.core import wording
from engine.core.errors import InputError
from engine.core.work import Work
from engine.tables.table import Table

_ALL = (*GROUP_ANALYSES, *REGRESSIONS, *SURVIVAL_ANALYSES, *SCALES_AND_FORECASTS)
ANALYSES: dict[str, Analysis] = {each.key: each for each in _ALL}


def analyse(table: Table, key: str, /, *, work: Work | None = None, **options: Any) -> Result:
    if key not in ANALYSES:
        raise InputError(
            f"There is no analysis named {wording.quoted(key)}; choose {wording.listed(ANALYSES, 20, 'or')}."
        )
    return ANALYSES[key].run(table, options, work or Work())
