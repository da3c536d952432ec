"""Why any model answers as it does: regions, importance, dependence and one row's reasons."""
