"""What the engine tells the user about anything that it dropped, assumed or repaired."""

from dataclasses import dataclass, field

from engine.offers import Offer

# Codes of the notes that logic depends on.
MAY_LEAK, TEST_CHOSEN, UNEVEN_CLASSES, NO_BETTER = "may_leak", "test_chosen", "uneven_classes", "no_better"


@dataclass(frozen=True)
class Note:
    """One plain sentence. A warning is a note that should change how far a result is trusted."""

    text: str
    columns: tuple[str, ...] = ()
    warning: bool = False
    offers: tuple[Offer, ...] = field(default=(), compare=False)
    code: str = ""

    def __str__(self) -> str:
        return self.text
