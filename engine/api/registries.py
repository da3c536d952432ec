"""What menus and file dialogs list. It imports no library, so that the window can start with it."""

from engine.edits.registry import edit_labels
from engine.readers.registry import table_suffixes
