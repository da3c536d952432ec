"""The files that ship with Fitscope: where they are, and whom the sample tables are by."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package once installed; beside it in a clone.
RESOURCES = PACKAGE / "resources" if (PACKAGE / "resources").is_dir() else PACKAGE.parent / "resources"
SAMPLES = RESOURCES / "samples"
ICONS = RESOURCES / "icons"
DOCS = RESOURCES / "docs"
STYLE = RESOURCES / "style.qss"


@dataclass(frozen=True)
class Sample:
    file: str
    title: str
    target: str
    question: str
    credit: str
    source: str
    licence: str
    licence_url: str
    changes: str

    @property
    def path(self) -> Path:
        return SAMPLES / self.file


@cache
def samples() -> tuple[Sample, ...]:
    return tuple(Sample(**entry) for entry in json.loads((SAMPLES / "samples.json").read_text(encoding="utf-8")))
