"""What the values of a table decide about a dataset: the inputs that no new row could use, and its test."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.compiled import serial_blas
from engine.core.notes import Note, QuickFix, Retrain, sentence
from engine.core.splitting import RowStructure
from engine.core.work import Work
from engine.diagnostics.copies import copy_notes, first_of_each, repeated_rows
from engine.diagnostics.drift import find_drift
from engine.diagnostics.lags import lagged_answers
from engine.diagnostics.restating import restatements
from engine.diagnostics.subjects import Subjects, find_subjects
from engine.validation.dataset import Dataset, Inputs, at_rows, ticked
from engine.validation.row_keys import group_numbers
from engine.validation.splitters import Automatic, KFold, TestTable, TimeOrdered, Validation, as_argument, as_names
from engine.validation.suggested_inputs import suggested_inputs


def subjects_of(usual: Dataset, work: Work) -> Subjects | None:
    """`usual` has every usable input, so that runs with other inputs are still tested on the same rows."""
    if usual.counts:
        return None
    found = usual.remembered("subjects", lambda: find_subjects(usual, work))
    # With nothing else to learn from, the groups are what the user is asking about.
    return None if found and found.is_label and [each.name for each in usual.columns] == [*found.columns] else found


def choose_test(usual: Dataset, dataset: Dataset, work: Work) -> tuple[Validation, list[Note]]:
    """For `dataset`, with a note on it unless it is the ordinary one."""
    if usual.counts:
        return KFold(automatic=True), []
    subjects = subjects_of(usual, work)
    names = subjects.columns if subjects else ()
    groups = group_numbers(usual, names) if names else None
    lags = {name: clock for name, clock in lagged_answers(usual).items() if clock}
    clock = next(iter(lags.values()), None) or usual.remembered("drift", lambda: find_drift(usual, groups, names, work))
    copies = 0 if clock else repeated_rows(dataset, work)
    test: Validation = KFold(group=as_argument(names), copies_together=bool(copies), automatic=True)
    findings = []
    if subjects and groups is not None:
        code, shown = ("named_subjects", names) if subjects.is_label else ("same_traits", wording.names(names, 3))
        findings.append(sentence(f"test_chosen.{code}", names=shown, subjects=groups.max() + 1, rows=len(groups)))
    if copies and not subjects:
        findings.append(sentence("test_chosen.copies", rows=copies))
    if clock:
        timed = TimeOrdered(as_argument(clock.columns), group=as_argument(names), automatic=True)
        if timed.can_split(dataset):
            test, code = timed, "lags" if lags else "drift" if clock.columns else "drift_down_the_file"
            findings.append(sentence(f"test_chosen.{code}", target=dataset.target, names=lags or clock.columns))
    if not findings:
        return test, []
    why = wording.listed(findings)
    code = "ordered" if isinstance(test, TimeOrdered) else "grouped" if subjects or clock else "copies_together"
    note = Note.of(
        "test_chosen",
        (*names, *(clock.columns if clock else ())),
        fixes=_ways_back(usual, dataset, test, subjects),
        findings=why[0].upper() + why[1:],
        test=sentence(f"test_chosen.{code}", unseen=test.unseen(dataset)),
    )
    return test, [note]


def _ways_back(usual: Dataset, dataset: Dataset, test: Validation, subjects: Subjects | None) -> tuple[QuickFix, ...]:
    wanted = {each.name for each in dataset.columns}
    if subjects and subjects.is_label:
        wanted |= {each.name for each in usual.columns} & {*subjects.columns}
    inputs = {"inputs": [name for name in dataset.table.names if name in wanted]} if subjects else {}
    shuffle = Retrain("Shuffle the rows instead", {"validation": KFold(), **inputs})
    if not (subjects and isinstance(test, TimeOrdered)):
        return (shuffle,)
    return Retrain(
        "Same subjects, later", {"validation": replace(test, group=None, automatic=False), **inputs}
    ), shuffle


def one_of_each(dataset: Dataset, work: Work, subjects: Subjects | None) -> np.ndarray:
    """The places of rows that are separate witnesses: one for each subject, or for each set of copies."""
    if subjects is None and not repeated_rows(dataset, work):
        return np.arange(len(dataset.rows))
    groups = group_numbers(dataset, subjects.columns) if subjects else dataset.copies(work)
    order = np.random.default_rng(0).permutation(len(groups))
    return np.sort(order[first_of_each(groups[order])])


def usual_dataset(dataset: Dataset) -> Dataset:
    """The same with every usable input, whichever were chosen."""
    outcomes = [name for name in (dataset.target, dataset.event, dataset.counts) if name]
    names = suggested_inputs(dataset.table, dataset.task, outcomes, False, {})[0]
    own = {each.name: each for each in dataset.columns}
    if list(own) == names or not names:
        return dataset
    columns = (own[name] if name in own else at_rows(dataset.table[name], dataset.rows) for name in names)
    return replace(dataset, columns=tuple(columns))


@serial_blas()  # or BLAS leaves its threads spinning beside those of the fit
def designed(
    dataset: Dataset, inputs: Inputs, validation: Validation | None, work: Work
) -> tuple[Dataset, Validation | None]:
    """Without the inputs that no new row could use, and with the structure that every inner test must respect."""
    usual = usual_dataset(dataset)
    if inputs is None or isinstance(inputs, Mapping):
        dataset = _without_unusable(dataset, unusable_inputs(usual, validation, work), ticked(inputs))
    guide = validation
    if guide is None or isinstance(guide, Automatic | TestTable):
        guide, notes = choose_test(usual, dataset, work)
        if isinstance(validation, TestTable) and isinstance(guide, KFold) and guide.copies_together:
            # Where the test file has copies of training rows, new rows do too, and knowing them is worth something.
            guide = replace(guide, copies_together=not copy_notes(dataset, validation, 0, work))
        if isinstance(validation, Automatic):
            validation, dataset = guide, replace(dataset, notes=(*notes, *dataset.notes))
    own = guide.structure(dataset)
    groups, times = (each if each is None else _for_table(each, dataset) for each in (own.groups, own.times))
    return replace(dataset, structure=RowStructure(groups, times)), validation


def _for_table(values: np.ndarray, dataset: Dataset) -> np.ndarray:
    spread = np.zeros(len(dataset.table), values.dtype)
    spread[dataset.rows] = values
    return spread


def unusable_inputs(usual: Dataset, validation: Validation | None, work: Work) -> dict[str, str]:
    """Inputs that only their values show to be of no use for new rows, each with the code of its reason."""
    subjects = subjects_of(usual, work)
    found = usual.remembered("restating", lambda: restatements(usual, one_of_each(usual, work, subjects), work))
    reasons = {name: f"restates.{how}" for name, how in found.items()}
    if subjects is None or not subjects.is_label:
        return reasons
    # A test of the user's own may be on subjects that the model knows, and then their label is a fair input.
    on_new = (
        isinstance(validation, Automatic | None) or as_names(getattr(validation, "group", None)) == subjects.columns
    )
    return reasons | {subjects.columns[0]: "column.subjects"} if on_new else reasons


def _without_unusable(dataset: Dataset, reasons: dict[str, str], wanted: list[str]) -> Dataset:
    names = [each.name for each in dataset.columns]
    unwanted = [name for name in names if name in reasons and name not in wanted]
    if len(unwanted) == len(names):  # then the link is what the user is asking about, and the run is marked
        return dataset
    notes = []
    for name in unwanted:
        anyway = Retrain("Use it anyway", {"inputs": [each for each in names if each == name or each not in unwanted]})
        fixes = [] if reasons[name] == "column.subjects" else [anyway]  # the note on the test has a subject's way back
        reason = sentence(reasons[name], target=dataset.target)
        notes.append(Note.of("input_left_out", [name], fixes=fixes, reason=reason))
    return replace(dataset.without(unwanted), notes=(*notes, *dataset.notes))
