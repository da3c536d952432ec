"""The tables that come with Fitscope, and whom they are by."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from desktop.platform.locations import SAMPLES


@dataclass(frozen=True)
class Sample:
    file: str
    title: str
    target: str
    dataset: str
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
