"""The two ways in which work ends early on purpose."""

from engine.core.notes import QuickFix


class InputError(ValueError):
    """A refusal. Its text names the cause and the remedy, and is fit to show to the user."""

    def __init__(self, text: str, fixes: tuple[QuickFix, ...] = ()) -> None:
        super().__init__(text)
        self.fixes = fixes


class Stopped(Exception):
    """The user asked for the work to stop."""
