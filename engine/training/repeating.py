"""Asking again for what made a run, which for a searched one is the search and not its winner."""

from dataclasses import replace
from typing import Any

from engine.training.run import Run


def request_for(run: Run) -> tuple[str, dict[str, Any]]:
    """The name of the function that made the run, and its arguments."""
    if run.search is None:
        return "train", run.arguments
    arguments = {**run.arguments, **run.search.options}
    if run.validation is not None and not run.validation.automatic:
        arguments["validation"] = replace(run.validation, last_only=False)
    return run.search.kind, arguments
