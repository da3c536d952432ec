"""The computer's decimal mark. Fitscope shows a point everywhere, but a spreadsheet beside it expects this one."""

import re

from PySide6.QtCore import QLocale

NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?(e[-+]?\d+)?%?")


def decimal_mark() -> str:
    return "," if QLocale().decimalPoint() == "," else "."


def for_spreadsheet(text: str) -> str:
    """Where a comma begins the decimals, Excel takes 1.234 for a thousand, and 3.5 for the third of May."""
    return text.replace(",", "").replace(".", ",") if decimal_mark() == "," and NUMBER.fullmatch(text) else text
