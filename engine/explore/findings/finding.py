"""One thing worth a look."""

from dataclasses import dataclass, field
from typing import Literal

from engine.explore.builder.spec import ChartSpec
from engine.explore.findings.miniatures import Miniature

FindingKind = Literal["relation", "groups", "trend", "season", "reversal", "odd_rows", "gaps"]


@dataclass(frozen=True)
class Finding:
    """`text` is one sentence about the `columns`, and `spec` the chart that shows it.

    `score`, from 0 to 1, says how striking it is. `rows` are the places of odd rows, the oddest first.
    """

    kind: FindingKind
    columns: tuple[str, ...]
    text: str
    spec: ChartSpec
    score: float
    miniature: Miniature = field(repr=False, compare=False)
    rows: tuple[int, ...] = ()

    def __str__(self) -> str:
        return self.text
