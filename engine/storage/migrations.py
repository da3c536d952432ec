"""Records of earlier formats, as those that mean the same now."""

from typing import Any

from engine.core.errors import InputError
from engine.core.integrity import IntegrityError, require
from engine.edits.formulas.parsing import with_powers_bracketed

# Format 1 could ask for <5 to be read as 5, which it now always is.
RETIRED_FIELDS = {"bare_limits"}


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """A step of an earlier format, as the step that gives the same results now."""
    fields = stored.get("fields")
    # Every field is always written, so only a formula of format 1 lacks this one.
    if stored.get("step") != "add_formula" or not isinstance(fields, dict) or "binary" in fields:
        return stored
    require(isinstance(fields.get("formula"), str))
    try:
        text = with_powers_bracketed(fields["formula"])
    except InputError:
        raise IntegrityError from None
    return stored | {"fields": fields | {"formula": text, "binary": True}}
