"""Where the files that ship with Fitscope are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package once installed; beside it in a clone.
RESOURCES = PACKAGE / "resources" if (PACKAGE / "resources").is_dir() else PACKAGE.parent / "resources"
SAMPLES = RESOURCES / "samples"
ICONS = RESOURCES / "icons"
DOCS = RESOURCES / "docs"
STYLE = RESOURCES / "style.qss"
