"""The distribution of one column: its shares, the families fitted to it, and estimates under a prior."""
