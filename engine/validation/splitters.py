"""Ways of keeping rows back for testing."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.core import wording
from engine.core.errors import InputError
from engine.core.settings import Setting
from engine.core.splitting import GROUP_FOLDS_IN_A_BLOCK, RowStructure, Split, dealing_order
from engine.core.views import pick
from engine.preprocessing.screening import are_years
from engine.tables.table import Table
from engine.validation.dataset import Dataset
from engine.validation.row_keys import group_numbers, moments, orders_rows
from engine.validation.vocabulary import MONTHS, SUBJECTS, words_of

MOST_ROWS_ONE_BY_ONE = 20_000
UNSEEN_ROWS = "rows it had not seen"

FOLDS = Setting(
    "folds",
    "Folds",
    "The rows are dealt into this many parts; each is tested by a model trained on the others.",
    kind="whole",
    default=5,
    low=2,
    high=100,
)
BLOCKS = Setting(
    "blocks",
    "Blocks",
    "The rows are cut into this many stretches of time; each is tested on what came before it.",
    kind="whole",
    default=5,
    low=2,
    high=100,
)
COPIES = Setting(
    "copies_together",
    "Keep copies together",
    "Rows with the same inputs and answer stay in one fold, so that none is tested on its own copy.",
    kind="flag",
    default=False,
    advanced=True,
)
TEST_SHARE = Setting(
    "share",
    "Share for testing",
    "0.25 keeps a quarter of the rows back.",
    kind="number",
    default=0.25,
    low=0.01,
    high=0.95,
)
VALIDATION_PART = Setting(
    "validation",
    "Share for validation",
    "Rows on which to compare settings.",
    kind="number",
    default=0.2,
    low=0.01,
    high=0.9,
)
TEST_PART = Setting(
    "test", "Share for testing", "Rows kept back for the final score.", kind="number", default=0.2, low=0.01, high=0.9
)


# One column, or several that count together.
Columns = str | tuple[str, ...] | None


def as_argument(names: tuple[str, ...]) -> Columns:
    return names if len(names) > 1 else next(iter(names), None)


def as_names(columns: Columns) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(columns or ())


def _keep_together(table: Table) -> Setting:
    help = "Rows of one patient, site or the like stay in one fold, so the test is on new ones."
    return replace(pick("group", "Keep together", help, table.names, none="(nothing)"), advanced=True)


def _subjects(group: Columns, automatic: bool) -> str:
    names = as_names(group)
    if len(names) > 1:
        return "subjects it had not seen"
    known = sorted(words_of(names[0]) & SUBJECTS.keys())
    unnamed = f"subjects ({wording.quoted(names[0])})" if automatic else f"values of {wording.quoted(names[0])}"
    return f"{SUBJECTS[known[0]] if known else unnamed} it had not seen"


@dataclass(frozen=True)
class Validation:
    """`settings` declares the numeric arguments, by their names. Of several tests, `last_only` keeps just one.

    An `automatic` one was chosen from the table, not by the user.
    """

    last_only: bool = field(default=False, kw_only=True, repr=False)
    automatic: bool = field(default=False, kw_only=True, repr=False, compare=False)

    label: ClassVar[str]
    help: ClassVar[str]
    settings: ClassVar[tuple[Setting, ...]] = ()

    def __post_init__(self) -> None:
        for setting in self.settings:
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))

    @property
    def several(self) -> bool:
        """Whether it tests more than one fit."""
        return isinstance(self, Automatic | KFold | LeaveOneOut | TimeOrdered) and not self.last_only

    @property
    def keeps_apart(self) -> str:
        """What its splits respect that a random draw of rows would not, in words; or nothing."""
        return ""

    def _kept(self, splits: list[Split]) -> list[Split]:
        return splits[-1:] if self.last_only else splits

    @classmethod
    def settings_for(cls, table: Table) -> tuple[Setting, ...]:
        """For a form: `settings`, and any argument that names one of this table's columns."""
        return cls.settings

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        raise NotImplementedError

    def structure(self, dataset: Dataset) -> RowStructure:
        """What it keeps apart, among the dataset's rows."""
        return RowStructure()

    def unseen(self, dataset: Dataset) -> str:
        """The question that it answers, to follow 'on'."""
        return UNSEEN_ROWS

    def fits(self, rows: int) -> float:
        """The work of its splits, in fits on all the rows."""
        return 0.75

    def describe(self) -> str:
        """How it reads after 'tested by'."""
        raise NotImplementedError


def _dealing_order(dataset: Dataset, seed: int) -> np.ndarray:
    return dealing_order(len(dataset.rows), seed, dataset.strata)


def _set_aside(order: np.ndarray, share: float, leaving: int) -> tuple[np.ndarray, np.ndarray]:
    size = min(max(round(share * len(order)), 1), len(order) - leaving)
    places = ((np.arange(size) + 0.5) * len(order) / size).astype(np.int64)
    return np.sort(order[places]), np.delete(order, places)


@dataclass(frozen=True)
class Automatic(Validation):
    """Stands for the test that suits the table, which `planning` puts in its place. A long table has one split."""

    label = "Automatic"
    help = "Shuffled folds, unless the table has several rows for a subject, copies, or a target that drifts."


@dataclass(frozen=True)
class KFold(Validation):
    """Shuffled, and stratified for classes. Rows that share a value of `group` stay in one fold."""

    folds: int = 5
    group: Columns = None
    copies_together: bool = False

    label = "Cross-validation"
    help = "Every row is tested once, by a model that did not train on it."
    settings = (FOLDS, COPIES)

    @classmethod
    def settings_for(cls, table: Table) -> tuple[Setting, ...]:
        return FOLDS, _keep_together(table), COPIES

    @property
    def keeps_apart(self) -> str:
        return "the groups" if self.group is not None else "the copies" if self.copies_together else ""

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        if splits := self.structure(dataset).splits(len(dataset.rows), self.folds, seed, dataset.strata):
            return self._kept(splits)
        cause = f"{wording.names(as_names(self.group))} has only one value" if self.group else "All the rows are copies"
        raise InputError(f"{cause}, so it cannot group the folds; choose another.")

    def structure(self, dataset: Dataset) -> RowStructure:
        copies = dataset.copies() if self.copies_together else None
        groups = copies if self.group is None else group_numbers(dataset, as_names(self.group))
        if groups is None or copies is None or groups is copies:
            return RowStructure(groups)
        links = coo_array((np.ones(len(groups)), (groups, len(groups) + copies)), shape=(2 * len(groups),) * 2)
        return RowStructure(np.unique(connected_components(links, directed=False)[1][groups], return_inverse=True)[1])

    def unseen(self, dataset: Dataset) -> str:
        return UNSEEN_ROWS if self.group is None else _subjects(self.group, self.automatic)

    def fits(self, rows: int) -> float:
        return 1 - 1 / self.folds if self.last_only else self.folds - 1

    def describe(self) -> str:
        grouped = f" grouped by {wording.listed(as_names(self.group), 3)}" if self.group is not None else ""
        folds = f"one of {self.folds} folds" if self.last_only else f"{self.folds} folds"
        return f"{folds}{grouped}, copies together" if self.copies_together else f"{folds}{grouped}"


@dataclass(frozen=True)
class HoldOut(Validation):
    share: float = 0.25

    label = "Hold-out"
    help = "One share of the rows is kept back for testing. Quick, and enough for a large table."
    settings = (TEST_SHARE,)

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        return [Split(_set_aside(_dealing_order(dataset, seed), self.share, leaving=2)[0])]

    def describe(self) -> str:
        return f"holding out {self.share:.0%}"


@dataclass(frozen=True)
class TrainValidateTest(Validation):
    validation: float = 0.2
    test: float = 0.2

    label = "Train, validate and test"
    help = "Three parts: one to train on, one to compare settings on, and one for the final score."
    settings = (VALIDATION_PART, TEST_PART)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.validation + self.test > 0.95:
            raise InputError("The validation and test shares leave too little to train on; keep their sum to 0.95.")

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        test, rest = _set_aside(_dealing_order(dataset, seed), self.test, leaving=2)
        validate, train = _set_aside(rest, self.validation / (1 - self.test), leaving=1)
        return [Split(test, np.sort(train), validate)]

    def describe(self) -> str:
        return f"a {self.test:.0%} test part, after {self.validation:.0%} for validation"


@dataclass(frozen=True)
class LeaveOneOut(Validation):
    label = "Leave one out"
    help = "Each row is tested by a model trained on all the others. Slow; for small tables."

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        if len(dataset.rows) > MOST_ROWS_ONE_BY_ONE:
            raise InputError(
                f"Leaving one out would train {len(dataset.rows):,} models, and the limit is "
                f"{MOST_ROWS_ONE_BY_ONE:,}; use cross-validation, which is as good with this many rows."
            )
        return [Split(np.array([row])) for row in range(len(dataset.rows))]

    def fits(self, rows: int) -> float:
        return rows

    def describe(self) -> str:
        return "leaving one out"


@dataclass(frozen=True)
class TimeOrdered(Validation):
    """Ordered by `column`, or as in the file. Rows of one moment stay in one block; the first block is never tested.

    With a `group`, a row is tested by a model that has seen no row of its group either.
    """

    column: Columns = None
    blocks: int = 5
    group: Columns = None

    label = "In time order"
    help = "Later rows are tested by models trained on earlier ones, as a forecast would be."
    settings = (BLOCKS,)

    @classmethod
    def settings_for(cls, table: Table) -> tuple[Setting, ...]:
        names = [column.name for column in table.columns if orders_rows(column)]
        dates = next((name for name in names if table[name].kind == "date"), None)
        order = pick("column", "Ordered by", "The column that says when.", names, dates, "(order of the file)")
        return order, BLOCKS, _keep_together(table)

    @property
    def keeps_apart(self) -> str:
        return "the order in time"

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        if not (splits := self.structure(dataset).splits(len(dataset.rows), self.blocks, seed)):
            names = wording.names((*as_names(self.column), *as_names(self.group)))
            raise InputError(f"{names} hardly varies, so it cannot order the rows; choose another.")
        return splits[-(1 if self.group is None else GROUP_FOLDS_IN_A_BLOCK) :] if self.last_only else splits

    def can_split(self, dataset: Dataset) -> bool:
        return bool(self.structure(dataset).splits(len(dataset.rows), self.blocks, 0))

    def structure(self, dataset: Dataset) -> RowStructure:
        groups = None if self.group is None else group_numbers(dataset, as_names(self.group))
        return RowStructure(groups, moments(dataset, as_names(self.column)))

    def unseen(self, dataset: Dataset) -> str:
        names, unit = as_names(self.column), "rows"
        if names and (column := dataset.table[names[-1]]).kind != "number":
            unit = "dates" if column.kind == "date" else "periods"
        elif names and (len(names) > 1 or words_of(column.name) & MONTHS):
            unit = "months"
        elif names and are_years(column.data[~column.gaps]):
            unit = "years"
        return f"later {unit}" if self.group is None else f"{_subjects(self.group, self.automatic)}, in later {unit}"

    def fits(self, rows: int) -> float:
        return (1 if self.last_only else self.blocks / 2) * (1 if self.group is None else GROUP_FOLDS_IN_A_BLOCK - 1)

    def describe(self) -> str:
        blocks = f"{self.blocks} blocks in order of {wording.listed(as_names(self.column)) or 'the file'}"
        blocks += "" if self.group is None else f", grouped by {wording.listed(as_names(self.group), 3)}"
        return f"the last of {blocks}" if self.last_only else blocks


@dataclass(frozen=True)
class TestTable(Validation):
    """Trains on the whole table and tests on another that has the same columns."""

    table: Table

    __test__ = False  # the name would make pytest collect it
    label = "Another table"
    help = "The model trains on all of this table, and is tested on a second file that also holds the answers."

    def __post_init__(self) -> None:
        if not isinstance(self.table, Table):
            raise InputError("TestTable needs a Table; make one with read_table or Table.from_frame.")

    def splits(self, dataset: Dataset, seed: int) -> list[Split]:
        return []

    def describe(self) -> str:
        return self.table.name


AUTOMATIC = Automatic()
VALIDATIONS: tuple[type[Validation], ...] = (
    Automatic,
    KFold,
    HoldOut,
    TrainValidateTest,
    LeaveOneOut,
    TimeOrdered,
    TestTable,
)
