"""What the graph's inputs and outputs are called."""

from engine.tables.table import unused_name

PREDICTION, PROBABILITIES = OUTPUTS = "prediction", "probabilities"


def input_names(columns: list[str]) -> dict[str, str]:
    """Each column's own name, unless an output has it."""
    return {name: unused_name(name, columns) if name in OUTPUTS else name for name in columns}
