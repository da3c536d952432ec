"""The dataset, its splitters, the one cross-validation loop, and metrics."""
