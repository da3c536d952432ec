"""What the engine tells the user about anything that it dropped, assumed or repaired."""

from dataclasses import dataclass, field

from engine.offers import Offer


@dataclass(frozen=True)
class Note:
    """One plain sentence. A warning is a note that should change how far a result is trusted."""

    text: str
    columns: tuple[str, ...] = ()
    warning: bool = False
    offers: tuple[Offer, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return self.text
