"""The two ways in which work ends early on purpose."""


class InputError(ValueError):
    """A refusal. Its text names the cause and the remedy, and is fit to show to the user."""


class Stopped(Exception):
    """The user asked for the work to stop."""
