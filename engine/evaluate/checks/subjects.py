"""Several rows for one patient, customer or the like. Split at random, they test memory rather than prediction."""

import re
from enum import IntEnum

import numpy as np

from engine import wording
from engine.evaluate.checks.neighbours import comparable, likeness_within, values_at
from engine.evaluate.question import Question
from engine.prepare.screening import ID_WORDS, SERIAL_WORDS, name_words
from engine.tables.column import Column
from engine.work import Work

SUBJECT_WORDS = {
    *("patient", "pt", "subject", "subj", "participant", "person", "respondent", "volunteer", "donor", "mrn"),
    *("customer", "client", "user", "student", "pupil", "employee", "player", "speaker", "child", "household"),
    *("animal", "mouse", "rat", "individual"),
}
ROWS_SAMPLED = 2_000
FEWEST_NAMED, FEWEST_UNNAMED = 5, 15
LARGEST_SHARE = 0.25
# The share of the rows that repeat an earlier subject.
REPEATS_IF_NAMED, REPEATS_IF_UNNAMED = 0.1, 0.45
ALIKE, FIXED = 0.15, 0.98
MOST_INPUTS_COMPARED = 30


class Naming(IntEnum):
    """What a column's name or labels say that it holds, the surest last."""

    NOTHING = 0
    IDS = 1
    SUBJECTS = 2


def repeated_subject(question: Question, work: Work) -> tuple[str, int] | None:
    """The column that most surely names subjects who recur, and how many there are. It need not be an input."""
    found = []
    for column in question.table.columns:
        work.check()
        if column.name in (question.target, question.event) or column.kind == "date":
            continue
        naming = _naming(column)
        if not _could_name_subjects(column, naming):
            continue
        values = values_at(column, question.rows)
        filled = np.flatnonzero(np.isfinite(values))
        _, groups, sizes = np.unique(values[filled], return_inverse=True, return_counts=True)
        fewest, repeats = (FEWEST_NAMED, REPEATS_IF_NAMED) if naming else (FEWEST_UNNAMED, REPEATS_IF_UNNAMED)
        if len(sizes) < fewest or sizes.max() > LARGEST_SHARE * len(filled) or len(sizes) > (1 - repeats) * len(filled):
            continue
        if naming is Naming.SUBJECTS or _rows_are_alike(question, column.name, filled, groups, bool(naming)):
            found.append((naming, len(sizes), column.name))
    if not found:
        return None
    _, subjects, name = max(found)
    return name, subjects


def subject_sentence(question: Question, name: str, subjects: int) -> str:
    return (
        f"Rows seem to share a subject, as {wording.quoted(name)} has {subjects:,} values in "
        f"{len(question.rows):,} rows: a model is tested on subjects that it has trained on, so it may do worse on "
        "new ones."
    )


def _naming(column: Column) -> Naming:
    words = set(name_words(re.sub(r"(?i)(?<=[a-z]{4})id$", " id", column.name)))
    if words & SUBJECT_WORDS and words <= SUBJECT_WORDS | SERIAL_WORDS | {"name"}:
        return Naming.SUBJECTS
    some = [] if column.labels is None else column.labels[:20].to_pylist()
    coded = column.level_count >= FEWEST_UNNAMED and all(re.fullmatch(r"\D{1,12}\d+", label) for label in some)
    return Naming.IDS if coded or ID_WORDS.intersection(name_words(column.name)) else Naming.NOTHING


def _could_name_subjects(column: Column, naming: Naming) -> bool:
    """A quick look at the first rows. Whole numbers with no telling name count only if equal ones stand together."""
    if column.gap_count > len(column) / 5:
        return False
    if not column.continuous:
        return column.level_count >= FEWEST_NAMED
    head = column.data[:ROWS_SAMPLED]
    head = head[~np.isnan(head)]
    if len(head) < 2 or (head != np.round(head)).any():
        return False
    stretches = 1 + int(np.count_nonzero(np.diff(head)))
    return bool(naming) or stretches <= min(1.2 * len(np.unique(head)), (1 - REPEATS_IF_UNNAMED) * len(head))


def _rows_are_alike(question: Question, name: str, filled: np.ndarray, groups: np.ndarray, named: bool) -> bool:
    """Whether the rows of one group have like answers and, unless it is `named`, traits that never change."""
    random = np.random.default_rng(0)
    sizes = np.bincount(groups)
    # Whole groups are drawn, as a sample of rows would part them.
    share = max(ROWS_SAMPLED / len(groups), 2 * FEWEST_UNNAMED / len(sizes))
    kept = random.permutation(np.flatnonzero((random.random(len(sizes)) < share)[groups]))[: 2 * ROWS_SAMPLED]
    rows, groups = filled[kept], groups[kept]
    subjects = len(np.unique(groups))
    alike = likeness_within(groups, comparable(question.answer_column, rows), bool(question.classes))
    if alike < max(ALIKE, 3 / np.sqrt(max(len(rows) - subjects, 1))):
        return False
    if named or alike >= FIXED:
        return True
    traits = 0
    for column in [each for each in question.columns if each.name != name][:MOST_INPUTS_COMPARED]:
        codes = np.unique(values_at(column, rows), return_inverse=True)[1]
        traits += likeness_within(groups, codes, True) >= FIXED
    return traits >= 2
