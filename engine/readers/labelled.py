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
from engine.readers.apart import DAMAGED, call_apart
from engine.readers.grid import Declared, Grid
from engine.readers.limits import Unreadable
from engine.readers.typed import cells_of, number_cells
from engine.tables.cells.remarks import Other, Remark, Topic, notes_of
from engine.tables.cells.spellings import blanked, mask
from engine.tables.cells.words import is_no_answer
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
# The library knows only the plainest spelling of each format.
_DAYS = re.compile(
    r"(?i)%-?t?d.*|(?:ddmmyy|mmddyy|yymmdd|monyy|yymm|yyq|date|worddat|weekdat|moyr|qyr|wkyr)[a-z]?[\d.]*"
)
_MOMENTS = re.compile(r"(?i)%-?tc.*|(?:datetime|ymdhms)[\d.]*")
_DURATIONS = re.compile(r"(?i)(?:[dm]?time|hhmm)[\d.]*")
_PERIODS_IN_YEAR = {"%tw": 52, "%tm": 12, "%tq": 4, "%th": 2}
XPORT_RECORD = 80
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
    if suffix == "xport" and len(data) % XPORT_RECORD:
        raise Unreadable(DAMAGED)
    formats = {name: written or "" for name, written in meta.original_variable_types.items()}
    days, moments = (list(filter(each.fullmatch, formats.values())) for each in (_DAYS, _MOMENTS))
    frame, meta = read(extra_date_formats=days, extra_datetime_formats=moments)
    # As a time of day, 25 hours would be one.
    timed = [name for name in frame if _DURATIONS.fullmatch(formats[name])]
    seconds = read(disable_datetime_conversion=True)[0] if timed else {}
    labels = meta.variable_value_labels | (_catalogue_labels(source, meta) if suffix == "sas7bdat" else {})
    gappy = [name for name in frame if frame[name].hasnans and suffix in ("sav", "dta", "sas7bdat")]
    coded = read(usecols=gappy, user_missing=True, disable_datetime_conversion=True)[0] if gappy else {}
    columns, remarks = [], []
    for stored in frame:
        name, description = _named(stored, meta.column_names_to_labels.get(stored) or "", meta.file_label)
        if stored in timed:
            texts, declared = number_cells(seconds[stored].to_numpy(float) / 3_600), Declared("number", unit="h")
        else:
            values = _values(frame[stored], formats[stored], meta.readstat_variable_types[stored])
            texts, declared = cells_of(pa.chunked_array([values]))
        if stored in coded and len(codes := coded[stored][frame[stored].isna()].dropna()):
            example = labels.get(stored, {}).get(codes.iloc[0]) or _code(codes.iloc[0])
            remarks.append(Remark(_MISSING, name, len(codes), example))
        if labels.get(stored) and source.options.column(name).kind != "number":
            texts, declared = _labelled(name, texts, declared, labels[stored], remarks)
        ordered = bool(declared.levels) and meta.variable_measure.get(stored) == "ordinal"
        columns.append((name, texts, replace(declared, description=description, ordered=ordered)))
    return Grid.of_columns(columns, form=form, notes=tuple(notes_of(remarks, source)))


def _values(series: Any, written: str, stored_as: str) -> pa.Array:
    """Stata counts weeks, months and quarters from 1960. Its short floats would show 0.1 as 0.10000000149."""
    if periods := _PERIODS_IN_YEAR.get(written.replace("-", "")[:3]):
        years, period = np.divmod(series.fillna(0).to_numpy(np.int64), periods)
        months = (years - 10) * 12 + (0 if periods == 52 else period * 12 // periods)
        days = months.astype("datetime64[M]").astype("datetime64[D]") + 7 * period * (periods == 52)
        return pa.array(days, mask=series.isna().to_numpy())
    values = pa.array(series, from_pandas=True)
    return values.cast(pa.float32()) if stored_as == "float" and pa.types.is_float64(values.type) else values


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
