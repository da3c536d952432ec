"""All presentation. Does no statistics."""

import os

# PySide otherwise makes each of its classes on first use, and crashes if the window and the thread that imports the
# pages do so at once. It reads this when it is first imported.
os.environ["PYSIDE6_OPTION_LAZY"] = "0"
