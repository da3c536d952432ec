"""The two ways in which work ends early on purpose."""

from engine.core.notes import Offer


class InputError(ValueError):
    """A refusal. Its text names the cause and the remedy, and is fit to show to the user."""

    def __init__(self, text: str, offers: tuple[Offer, ...] = ()) -> None:
        super().__init__(text)
        self.offers = offers


class Stopped(Exception):
    """The user asked for the work to stop."""
