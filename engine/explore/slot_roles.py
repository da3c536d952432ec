"""What a column can serve as in a chart, and how a chart takes the builder's X and Y."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.core.views import View
from engine.explore.interest import MOST_NUMBERS_AS_GROUPS
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

# A number with this few values is likelier a code, such as 0 and 1 for no and yes.
MOST_CODES = 5


@dataclass(frozen=True)
class SlotRole:
    """Which columns `can` serve in it, and which `plainly` do."""

    can: Callable[[Column], object]
    plainly: Callable[[Column], object] = lambda _: False


def _is_filled(column: Column) -> bool:
    return column.gap_count < len(column)


def _is_number(column: Column) -> bool:
    return column.kind == "number" and _is_filled(column)


def _is_code(column: Column, most: int = MOST_CODES) -> bool:
    summary = summary_of(column)
    return not column.continuous or (summary.distinct <= most and summary.whole)


def _is_time(column: Column) -> bool:
    if not _is_number(column):
        return column.kind == "date" and _is_filled(column)
    summary = summary_of(column)
    return summary.whole and summary.statistics["minimum"] >= 1_800 and summary.statistics["maximum"] <= 2_100


ANY = SlotRole(_is_filled)
NUMBER = SlotRole(_is_number, lambda column: not _is_code(column))
MEASURE = SlotRole(lambda column: column.continuous and _is_filled(column), lambda column: not _is_code(column))
GROUP = SlotRole(lambda column: _is_filled(column) and _is_code(column, 3 * MOST_NUMBERS_AS_GROUPS), _is_code)
GROUP_OR_TIME = SlotRole(
    lambda column: GROUP.can(column) or _is_time(column), lambda column: _is_code(column) or _is_time(column)
)
TIME = SlotRole(MEASURE.can, _is_time)
DATE = SlotRole(_is_time, lambda column: column.kind == "date")


class Takes:
    """The view's options that take X and Y, each with its role: `Takes(by=GROUP, column=NUMBER)`. Either way round."""

    def __init__(self, **roles: SlotRole) -> None:
        self.roles = roles


@dataclass(frozen=True)
class ChartType:
    """With no `takes`, it is a picture of the whole table. `icon` is a name in Material Design's set."""

    view: View[Table]
    icon: str = "chart-box-outline"
    takes: tuple[Takes, ...] = ()

    @classmethod
    def of(cls, view: View[Table], icon: str, *takes: Takes) -> "ChartType":
        return cls(view, icon, takes)
