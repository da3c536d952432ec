"""What each edit asks the user. A form is a function that asks its questions in turn and returns the step."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from engine.core.errors import InputError
from engine.core.settings import Setting, choices
from engine.edits.columns import ChangeKind, RemoveColumns, RenameColumn
from engine.edits.combining import AppendTable, JoinTable
from engine.edits.conditions import first_condition
from engine.edits.formulas.formula import AddFormula
from engine.edits.grouping import STATISTICS, Summarise
from engine.edits.picked import LabelSelection
from engine.edits.recoding import MOST_BINS, BinNumbers, FillGaps, MergeCategories
from engine.edits.rows import DropGaps, FilterRows, RemoveDuplicates, SampleRows
from engine.edits.values import typed_value
from engine.tables.cells.alike import alike_labels
from engine.tables.column import KINDS, Column
from engine.tables.table import Step, Table, loose_name, unused_name

MOST_LABELS_LISTED = 2_000


@dataclass(frozen=True)
class Entry:
    """A question that a `Setting` cannot ask.

    The answer to "ticks" is some of `choices`. For "labels", `choices` pairs each label with its count of rows, and
    the answer pairs old labels with new.
    """

    name: str
    label: str
    help: str
    kind: Literal["text", "ticks", "conditions", "labels", "formula"]
    default: Any = ""
    choices: tuple[tuple[Any, Any], ...] = ()


Field = Setting | Entry


@dataclass
class Form:
    """`column` is the one being looked at. A question that changes is a new one, and goes back to its default.

    A faulty answer is kept as `problem`, so that the questions after it are still asked.
    """

    table: Table
    column: str = ""
    others: Sequence[Table] = ()
    selection: np.ndarray | None = None
    answers: Mapping[Field, Any] = field(default_factory=dict)
    asked: list[Field] = field(default_factory=list)
    problem: str = ""

    def ask(self, dataset: Field) -> Any:
        self.asked.append(dataset)
        answer = self.answers.get(dataset, dataset.default)
        if isinstance(dataset, Entry) or dataset.kind == "choice":
            return answer
        try:
            return dataset.check(answer)
        except InputError as refusal:
            self.problem = self.problem or str(refusal)
            return dataset.default

    def text(self, name: str, label: str, default: str = "", help: str = "") -> str:
        return self.ask(Entry(name, label, help, "text", default)).strip()

    def choice(
        self, name: str, label: str, options: Iterable[tuple[Any, str]], first: Any = None, help: str = ""
    ) -> Any:
        options = tuple(options)
        default = first if first in dict(options) else options[0][0]
        return self.ask(Setting(name, label, help, "choice", default, choices=options))

    def one_column(self, suits: Callable[[Column], object] = lambda _: True, lacking: str = "") -> Column:
        names = [each.name for each in self.table.columns if suits(each)]
        if not names:
            raise InputError(lacking)
        return self.table[self.choice("column", "Column", _named(names), self.column)]

    def ticks(self, name: str, label: str, names: Iterable[str], default: Iterable[str] = (), help: str = "") -> Any:
        return self.ask(Entry(name, label, help, "ticks", tuple(default), _named(names)))

    def other_table(self) -> Table:
        if not self.others:
            raise InputError("Only one table is open; open the other with File ▸ Open, and then come back to this one.")
        return self.others[self.choice("table", "Other table", enumerate(each.name for each in self.others))]


def _named(names: Iterable[str]) -> tuple[tuple[str, str], ...]:
    return tuple((name, name) for name in names)


def _filter(form: Form) -> Step:
    keep = form.choice("keep", "Rows that match are", ((True, "Kept"), (False, "Removed")))
    conditions = form.ask(
        Entry("conditions", "Conditions", "", "conditions", (first_condition(form.table[form.column]),))
    )
    ways = ((True, "Every condition"), (False, "Any condition"))
    return FilterRows(conditions, keep, len(conditions) < 2 or form.choice("match_all", "A row must meet", ways))


def _drop_gaps(form: Form) -> Step:
    names = [each.name for each in form.table.columns if each.gap_count]
    if not names:
        raise InputError("This table has no gaps, so there are no such rows to remove.")
    first = [form.column] if form.column in names else names[:1]
    return DropGaps(form.ticks("columns", "Remove a row with a gap in any of", names, first))


def _duplicates(form: Form) -> Step:
    names, help = form.table.names, "The first of each set of such rows stays."
    return RemoveDuplicates(form.ticks("columns", "Rows are duplicates if they agree in all of", names, names, help))


def _sample(form: Form) -> Step:
    rows = len(form.table)
    return SampleRows(
        form.ask(Setting("rows", "Rows", "Drawn at random, and kept in order.", "whole", max(rows // 10, 1), 1, rows)),
        form.ask(Setting("seed", "Seed", "The same seed draws the same rows.", "whole", 0, 0, 1_000_000)),
    )


def _formula(form: Form) -> Step:
    name = form.text("name", "Name", unused_name("new column", form.table.names))
    help = "It is worked out for each row. Use + - * / ^, compare with = <> < >, and join text with &."
    return AddFormula(name, form.ask(Entry("formula", "Formula", help, "formula")))


def _rename(form: Form) -> Step:
    name = form.one_column().name
    return RenameColumn(name, form.text("name", "New name", name))


def _remove(form: Form) -> Step:
    return RemoveColumns(form.ticks("columns", "Columns to remove", form.table.names, [form.column]))


def _kind(form: Form) -> Step:
    column = form.one_column()
    kinds = ((kind, kind.capitalize()) for kind in KINDS if kind != column.kind)
    return ChangeKind(column.name, form.choice("kind", "Read it as", kinds, help=f"Its kind is now {column.kind}."))


def _merge(form: Form) -> Step:
    column = form.one_column(
        lambda each: 0 < each.level_count <= MOST_LABELS_LISTED,
        f"No column holds from 1 to {MOST_LABELS_LISTED:,} labels; change one's kind to category, or use a formula.",
    )
    suggested = tuple(alike_labels(column).items())
    help = "Labels that are given the same new label become one. An empty one becomes a gap."
    if suggested:
        help += " Those in bold are suggestions; check them."
    counts = tuple(zip(column.levels, column.label_counts().tolist(), strict=True))
    pairs = form.ask(Entry("labels", "Labels", help, "labels", suggested, counts))
    return MergeCategories(column.name, tuple(old for old, _ in pairs), tuple(new for _, new in pairs))


def _bin(form: Form) -> Step:
    column = form.one_column(lambda each: each.kind == "number", "No column holds numbers; change one's kind first.")
    name = form.text("name", "New column", unused_name(f"{column.name} group", form.table.names))
    methods = choices(count="Equal numbers of rows", width="Equal widths", cuts="Values that I give")
    method = form.choice("method", "Cut by", methods)
    if method != "cuts":
        bins = Setting("bins", "Bins", "Fewer are made if many rows share a value.", "whole", 4, 2, MOST_BINS)
        return BinNumbers(column.name, name, method, form.ask(bins))
    typed = form.text("cuts", "New bins start at", help="Such as 18; 40; 65.")
    cuts = tuple(typed_value(each, "number") for each in re.split(r",\s|[;\s]|,$", typed) if each)
    return BinNumbers(column.name, name, method, cuts=cuts)


def _fill(form: Form) -> Step:
    column = form.one_column(lambda each: each.gap_count, "This table has no gaps, so there is nothing to fill.")
    methods = choices(median="The median", mean="The mean") if column.continuous else ()
    methods += choices(commonest="The commonest value", value="A value that I give")
    help = "Models cope with gaps themselves. Fill them if you know better."
    method = form.choice("method", "Fill with", methods, help=help)
    return FillGaps(column.name, method, form.text("value", "Value") if method == "value" else "")


def _summarise(form: Form) -> Step:
    table = form.table
    categories = [each.name for each in table.columns if each.kind == "category"]
    first = [form.column] if form.column in categories else categories[:1]
    return Summarise(
        form.ticks("by", "One row for each", table.names, first),
        form.ticks("columns", "Summarise", table.names),
        form.ask(Entry("statistics", "By their", "", "ticks", ("mean",), tuple(STATISTICS.items()))),
    )


def _append(form: Form) -> Step:
    other = form.other_table()
    return AppendTable(other.name, other.columns)


def _join(form: Form) -> Step:
    other = form.other_table()
    theirs = {loose_name(name): name for name in other.names}
    shared = next((name for name in form.table.names if loose_name(name) in theirs), form.column)
    help = "The column that says which row is which, such as a patient's number."
    key = form.choice("key", "Key in this table", _named(form.table.names), shared, help)
    other_key = form.choice("other_key", "Key in the other", _named(other.names), theirs.get(loose_name(key)))
    keep = form.choice("keep_unmatched", "Rows with no match", ((True, "Keep, with gaps"), (False, "Remove")))
    return JoinTable(other.name, other.columns, key, other_key, keep)


def _label(form: Form) -> Step:
    if form.selection is None:
        raise InputError("No rows are selected; click their numbers in the table first.")
    existing = _named(each.name for each in form.table.columns if each.kind == "category")
    column = form.choice("column", "Write in", ((None, "A new column"), *existing))
    if column is not None:
        return LabelSelection(form.selection, column, form.text("label", "Label", "selected"))
    return LabelSelection(
        form.selection,
        form.text("name", "Name", unused_name("group", form.table.names)),
        form.text("label", "Label", "selected"),
        form.text("others", "Other rows", "other", "Leave it empty for gaps."),
    )


FORMS: dict[str, Callable[[Form], Step]] = {
    "filter": _filter,
    "drop_gaps": _drop_gaps,
    "duplicates": _duplicates,
    "sample": _sample,
    "formula": _formula,
    "rename": _rename,
    "remove": _remove,
    "kind": _kind,
    "merge": _merge,
    "bin": _bin,
    "fill": _fill,
    "summarise": _summarise,
    "append": _append,
    "join": _join,
    "label": _label,
}
