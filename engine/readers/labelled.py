"""SPSS, Stata and SAS files, with their variable labels, value labels and declared missing codes."""

import io
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core import wording
from engine.core.work import Work
from engine.readers import limits
from engine.readers.apart import call_apart
from engine.readers.grid import Declared, Grid
from engine.readers.limits import Unreadable
from engine.readers.typed import cells_of
from engine.tables.cells.remarks import Other, Remark, Topic, notes_of
from engine.tables.cells.spellings import blanked, mask
from engine.tables.meanings.words import is_no_answer
from engine.tables.source import Source

# A file with this label keeps each name that its format forbids at the start of the variable's label.
OWN_FILE_LABEL, AFTER_NAME = "Saved by Fitscope", " | "
FEWEST_LABELLED_ROWS = 0.8

_FORMS = {
    rb"\$FL[23]": ("SPSS", "sav"),
    rb".{0,240}SPSS PORT FILE": ("SPSS", "por"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00": ("Stata", "dta"),
    rb"\0{12}\xc2\xea\x81\x60": ("SAS", "sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "xport"),
}
_MISSING = Topic("declared_missing")
_LABELLED = Topic("value_labels", others=(Other("Read as their codes", {"kind": "number"}),), most_separate=1)


def recognises(data: bytes, source: Source) -> bool:
    return any(re.match(signature, data[:400], re.DOTALL) for signature in _FORMS)


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    return call_apart(_read, data, source, size=len(data), work=work)


def _read(data: bytes, source: Source) -> Grid:
    import pyreadstat

    form, suffix = next(found for signature, found in _FORMS.items() if re.match(signature, data[:400], re.DOTALL))
    chosen = {"encoding": source.options.encoding} if source.options.encoding and suffix != "por" else {}

    def read(**options: Any) -> tuple[Any, Any]:
        try:
            return getattr(pyreadstat, f"read_{suffix}")(io.BytesIO(data), **chosen, **options)
        except (pyreadstat.ReadstatError, UnicodeError) as error:
            if re.search("(?i)encoding|character set|codec", str(error)):
                raise Unreadable(
                    "has text that does not fit its encoding; choose one in the import options", True
                ) from None
            raise

    meta = read(metadataonly=True)[1]
    limits.check_shape(meta.number_rows or 0, meta.number_columns, len(data))
    frame, meta = read()
    labels = meta.variable_value_labels | (_catalogue_labels(source, meta) if suffix == "sas7bdat" else {})
    gappy = [name for name in frame if frame[name].hasnans and suffix in ("sav", "dta", "sas7bdat")]
    coded = read(usecols=gappy, user_missing=True, disable_datetime_conversion=True)[0] if gappy else {}
    columns, remarks = [], []
    for stored in frame:
        name, description = _named(stored, meta.column_names_to_labels.get(stored) or "", meta.file_label)
        texts, declared = cells_of(pa.chunked_array([pa.array(frame[stored], from_pandas=True)]))
        if stored in coded and len(codes := coded[stored][frame[stored].isna()].dropna()):
            example = labels.get(stored, {}).get(codes.iloc[0]) or _code(codes.iloc[0])
            remarks.append(Remark(_MISSING, name, len(codes), example))
        if labels.get(stored) and source.options.column(name).kind != "number":
            texts, declared = _labelled(name, texts, declared, labels[stored], remarks)
        ordered = bool(declared.levels) and meta.variable_measure.get(stored) == "ordinal"
        columns.append((name, texts, replace(declared, description=description, ordered=ordered)))
    return Grid.of_columns(columns, form=form, notes=tuple(notes_of(remarks, source)))


def _catalogue_labels(source: Source, meta: Any) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in another file beside the table."""
    import pyreadstat

    path = Path(source.path)
    found = [each for each in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if each.is_file()]
    formats = pyreadstat.read_sas7bcat(str(found[0]))[1].value_labels if found else {}
    return {name: formats[used] for name, used in meta.variable_to_label.items() if used in formats}


def _named(stored: str, label: str, file_label: str | None) -> tuple[str, str]:
    """The column's name and its description."""
    name, marked, rest = f"{label} ".partition(AFTER_NAME)
    if file_label == OWN_FILE_LABEL and marked:
        return name, rest.strip()
    return stored, "" if label == stored else " ".join(label.split())


def _code(value: object) -> str:
    return wording.exact(float(value)) if isinstance(value, float | int | np.number) else str(value)


def _labelled(
    name: str, texts: pa.ChunkedArray, declared: Declared, labels: Mapping[Any, str], remarks: list[Remark]
) -> tuple[pa.ChunkedArray, Declared]:
    """A category if its codes have labels. If only the ends of a scale do, it stays a number."""
    words = {_code(code): label.strip() for code, label in labels.items() if label.strip()}
    counts = {each["values"]: each["counts"] for each in pc.value_counts(texts).to_pylist() if each["values"]}
    codes = sorted(counts, key=float) if declared.kind == "number" else sorted(counts)
    named = [code for code in codes if code in words]
    answers = [place for place, code in enumerate(codes) if code in words and not is_no_answer(words[code])]
    unbroken = len(answers) > 1 and all(code in words for code in codes[answers[0] : answers[-1]])
    most = sum(counts[code] for code in named) >= FEWEST_LABELLED_ROWS * sum(counts.values())
    if named and (named == codes or (unbroken and most) or declared.kind != "number"):
        uses = Counter(words[code] for code in named)
        levels = [
            words.get(code, code) if uses[words.get(code, "")] < 2 else f"{words[code]} ({code})" for code in codes
        ]
        remarks.append(Remark(_LABELLED, name, sum(counts[code] for code in named), words[named[0]]))
        shown = pa.array(levels, pa.string()).take(pc.index_in(texts, value_set=pa.array(codes, pa.string())))
        return shown, Declared("category", levels=tuple(levels))
    if unanswered := [code for code in named if is_no_answer(words[code])]:
        remarks.append(Remark(_MISSING, name, sum(counts[code] for code in unanswered), words[unanswered[0]]))
        texts = blanked(texts, mask(pc.is_in(texts, value_set=pa.array(unanswered))))
    return texts, declared
