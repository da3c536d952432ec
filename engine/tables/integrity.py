"""What must hold of columns that come out of a file, before anything computes on them."""

from collections.abc import Sequence

import numpy as np

from engine.core.integrity import require, require_within
from engine.tables.column import GAP_CODE, Column


def verify_column(column: Column) -> None:
    require(column.data.ndim == 1 and column.data.dtype == (np.float64 if column.continuous else np.int32))
    require(column.continuous == (column.labels is None))
    require(column.cells is None or len(column.cells) == len(column))
    require(column.style.decimal_mark in (".", ","))
    if column.labels is not None:
        require(column.labels.null_count == 0)
        require_within(column.data, GAP_CODE, column.level_count)


def verify_together(columns: Sequence[Column]) -> None:
    """That they make a table."""
    require(0 < len(columns) == len({column.name for column in columns}))
    require(len({column.data.shape for column in columns}) == 1)
