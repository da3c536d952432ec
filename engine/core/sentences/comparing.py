"""Notes on any analysis, and on comparing groups, pairs and columns."""

SENTENCES: dict[str, str] = {
    "rows_with_gaps_left_out": "Left out {rows:#row} with a gap in {columns:names}; {left:,} {left:is|are} used.",
}
