"""The Explore page: the overview, the chart builder, the board and the pivot table."""
