"""Pivot tables: `groups` of rows down and across, and `measures` of the rows in each cell."""
