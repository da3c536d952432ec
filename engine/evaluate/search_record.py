"""What a search tried and chose, kept with its run."""

from dataclasses import dataclass
from typing import Literal

from engine.settings import Values


@dataclass(frozen=True, eq=False)
class Attempt:
    """`score` is from the search's own validation rows. `weight` is its part in the final model."""

    algorithm: str
    settings: Values
    score: float
    seconds: float
    weight: float = 0.0


@dataclass(frozen=True)
class Pick:
    """Of a run that was the best of `rivals`, itself included: its first headline score, less the luck of that."""

    rivals: int
    score: float
    among: str = "methods"

    def matters(self, own: float) -> bool:
        return own - self.score >= 0.005


@dataclass(frozen=True, eq=False)
class Search:
    """`kind` names the function that searched, and `options` are its arguments that differ from those of `train`.

    `goal` names the score of the attempts. `varied` are the settings that were tuned.
    """

    kind: Literal["tune", "find_best"]
    options: Values
    goal: str
    attempts: tuple[Attempt, ...]
    varied: tuple[str, ...] = ()
