"""Saving and opening a project."""

import os
from pathlib import Path
from typing import Any

from engine.core.errors import InputError
from engine.core.work import Work
from engine.storage.archive import Build, Format
from engine.storage.model_file import check_method
from engine.storage.packing import pack
from engine.storage.project import Project
from engine.storage.project_records import StoredProject
from engine.storage.records import ArrayAt, rebuild
from engine.storage.unpacking import unpack

PROJECT_FORMAT = Format("project", version=3)


def save_project(
    project: Project,
    path: str | os.PathLike[str],
    *,
    compress: bool = True,
    replace: bool = False,
    work: Work | None = None,
) -> None:
    """If saving fails, a file already at `path` is left as it was. Not to `compress` is several times quicker."""
    if not isinstance(project, Project):
        raise InputError("Only a project can be saved as one; open one with load_project.")
    work = work or Work()
    PROJECT_FORMAT.write(Path(path), pack(project), work, _builder(Path(path), work), compress, replace)


def load_project(path: str | os.PathLike[str], *, work: Work | None = None) -> Project:
    """Nothing is trained, no step is done again, and no other file is read."""
    work = work or Work()
    return PROJECT_FORMAT.read(Path(path), _builder(Path(path), work), work)


def _builder(path: Path, work: Work) -> Build[Project]:
    def build(record: Any, array_at: ArrayAt) -> Project:
        for model in (*(run["model"] for run in record["runs"]), *dict(record["models"]).values()):
            check_method(model, path)
        return unpack(rebuild(StoredProject, record, array_at), work)

    return build
