"""A single tree: its diagram, rules and pruning."""
