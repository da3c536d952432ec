"""Ways of keeping rows back for testing."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine import wording
from engine.errors import InputError
from engine.evaluate.question import Question
from engine.settings import Setting
from engine.tables.table import Table
from engine.views import pick

MOST_ROWS_ONE_BY_ONE = 20_000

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


@dataclass(frozen=True, eq=False)
class Split:
    """Places among a question's rows. Training takes all that are not tested, unless `train` says otherwise."""

    test: np.ndarray
    train: np.ndarray | None = None
    validate: np.ndarray | None = None

    def training(self, rows: int) -> np.ndarray:
        return np.delete(np.arange(rows), self.test) if self.train is None else self.train


@dataclass(frozen=True)
class Validation:
    """`settings` declares the numeric arguments, by their names. Of several tests, `last_only` keeps just one."""

    last_only: bool = field(default=False, kw_only=True, repr=False)

    label: ClassVar[str]
    help: ClassVar[str]
    settings: ClassVar[tuple[Setting, ...]] = ()

    def __post_init__(self) -> None:
        for setting in self.settings:
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))

    @property
    def several(self) -> bool:
        """Whether it tests more than one fit."""
        return isinstance(self, KFold | LeaveOneOut | TimeOrdered) and not self.last_only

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

    def splits(self, question: Question, seed: int) -> list[Split]:
        raise NotImplementedError

    def groups(self, question: Question) -> np.ndarray | None:
        """A number for each row, shared by those that are kept together."""
        return None

    def fits(self, rows: int) -> float:
        """The work of its splits, in fits on all the rows."""
        return 0.75

    def describe(self) -> str:
        """How it reads after 'tested by'."""
        raise NotImplementedError


def _dealing_order(question: Question, seed: int) -> np.ndarray:
    """The rows shuffled, with each class together: even steps through it then take a fair share of every class."""
    order = np.random.default_rng(seed).permutation(len(question.rows))
    strata = question.strata
    return order if strata is None else order[np.argsort(strata[order], kind="stable")]


def _set_aside(order: np.ndarray, share: float, leaving: int) -> tuple[np.ndarray, np.ndarray]:
    size = min(max(round(share * len(order)), 1), len(order) - leaving)
    places = ((np.arange(size) + 0.5) * len(order) / size).astype(np.int64)
    return np.sort(order[places]), np.delete(order, places)


@dataclass(frozen=True)
class KFold(Validation):
    """Shuffled, and stratified for classes. Rows that share a value of `group` stay in one fold."""

    folds: int = 5
    group: str | None = None
    copies_together: bool = False

    label = "Cross-validation"
    help = "Every row is tested once, by a model that did not train on it. The usual choice."
    settings = (FOLDS, COPIES)

    @classmethod
    def settings_for(cls, table: Table) -> tuple[Setting, ...]:
        help = "Rows of one patient, site or the like stay in one fold, so the test is on new ones."
        group = replace(pick("group", "Keep together", help, table.names, none="(nothing)"), advanced=True)
        return FOLDS, group, COPIES

    @property
    def keeps_apart(self) -> str:
        return "the groups" if self.group is not None else "the copies" if self.copies_together else ""

    def splits(self, question: Question, seed: int) -> list[Split]:
        if (groups := self.groups(question)) is not None:
            return self._kept(self._grouped(groups, seed))
        order = _dealing_order(question, seed)
        return self._kept([Split(np.sort(order[fold :: self.folds])) for fold in range(min(self.folds, len(order)))])

    def groups(self, question: Question) -> np.ndarray | None:
        copies = question.copies() if self.copies_together else None
        if self.group is None:
            return copies
        groups = np.unique(question.table[self.group].data[question.rows], return_inverse=True)[1]
        if copies is None:
            return groups
        links = coo_array((np.ones(len(groups)), (groups, len(groups) + copies)), shape=(2 * len(groups),) * 2)
        return np.unique(connected_components(links, directed=False)[1][groups], return_inverse=True)[1]

    def _grouped(self, groups: np.ndarray, seed: int) -> list[Split]:
        sizes = np.bincount(groups)
        if len(sizes) < 2:
            raise InputError(
                f"{wording.quoted(self.group)} has only one value, so it cannot group the folds; choose another."
            )
        folds, order = min(self.folds, len(sizes)), np.random.default_rng(seed).permutation(len(sizes))
        # Largest first, dealt forth and back, which keeps the folds about equal.
        turn = np.arange(len(sizes)) % (2 * folds)
        fold_of = np.empty(len(sizes), np.int64)
        fold_of[order[np.argsort(-sizes[order], kind="stable")]] = np.minimum(turn, 2 * folds - 1 - turn)
        return [Split(np.flatnonzero(fold_of[groups] == fold)) for fold in range(folds)]

    def fits(self, rows: int) -> float:
        return 1 - 1 / self.folds if self.last_only else self.folds - 1

    def describe(self) -> str:
        grouped = f" grouped by {self.group}" if self.group is not None else ""
        folds = f"one of {self.folds} folds" if self.last_only else f"{self.folds} folds"
        return f"{folds}{grouped}, copies together" if self.copies_together else f"{folds}{grouped}"


@dataclass(frozen=True)
class HoldOut(Validation):
    share: float = 0.25

    label = "Hold-out"
    help = "One share of the rows is kept back for testing. Quick, and enough for a large table."
    settings = (TEST_SHARE,)

    def splits(self, question: Question, seed: int) -> list[Split]:
        return [Split(_set_aside(_dealing_order(question, seed), self.share, leaving=2)[0])]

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

    def splits(self, question: Question, seed: int) -> list[Split]:
        test, rest = _set_aside(_dealing_order(question, seed), self.test, leaving=2)
        validate, train = _set_aside(rest, self.validation / (1 - self.test), leaving=1)
        return [Split(test, np.sort(train), validate)]

    def describe(self) -> str:
        return f"a {self.test:.0%} test part, after {self.validation:.0%} for validation"


@dataclass(frozen=True)
class LeaveOneOut(Validation):
    label = "Leave one out"
    help = "Each row is tested by a model trained on all the others. Slow; for small tables."

    def splits(self, question: Question, seed: int) -> list[Split]:
        if len(question.rows) > MOST_ROWS_ONE_BY_ONE:
            raise InputError(
                f"Leaving one out would train {len(question.rows):,} models, and the limit is "
                f"{MOST_ROWS_ONE_BY_ONE:,}; use cross-validation, which is as good with this many rows."
            )
        return [Split(np.array([row])) for row in range(len(question.rows))]

    def fits(self, rows: int) -> float:
        return rows

    def describe(self) -> str:
        return "leaving one out"


@dataclass(frozen=True)
class TimeOrdered(Validation):
    """Ordered by `column`, or as in the file. Rows of one moment stay in one block; the first block is never tested."""

    column: str | None = None
    blocks: int = 5

    label = "In time order"
    help = "Later rows are tested by models trained on earlier ones, as a forecast would be."
    settings = (BLOCKS,)

    @classmethod
    def settings_for(cls, table: Table) -> tuple[Setting, ...]:
        names = [column.name for column in table.columns if column.continuous]
        dates = next((name for name in names if table[name].kind == "date"), None)
        return pick("column", "Ordered by", "The column that says when.", names, dates, "(order of the file)"), BLOCKS

    @property
    def keeps_apart(self) -> str:
        return "the order in time"

    def splits(self, question: Question, seed: int) -> list[Split]:
        times = np.arange(len(question.rows), dtype=np.float64)
        if self.column is not None:
            column = question.table[self.column]
            if not column.continuous or column.gaps[question.rows].any():
                raise InputError(
                    f"{wording.quoted(self.column)} cannot order the rows, as it lacks a date or number for some; "
                    "choose another column, or the order of the file."
                )
            times = column.data[question.rows]
        order = np.argsort(times, kind="stable")
        ordered = times[order]
        cuts = np.unique(np.searchsorted(ordered, ordered[np.arange(self.blocks) * len(order) // self.blocks]))[1:]
        if len(cuts) == 0:
            raise InputError(
                f"{wording.quoted(self.column)} hardly varies, so it cannot order the rows; choose another."
            )
        ends = [*cuts[1:], len(order)]
        stretches = zip(cuts, ends, strict=True)
        return self._kept([Split(np.sort(order[start:end]), np.sort(order[:start])) for start, end in stretches])

    def fits(self, rows: int) -> float:
        return 1 if self.last_only else self.blocks / 2

    def describe(self) -> str:
        order = "the file" if self.column is None else self.column
        blocks = f"{self.blocks} blocks in order of {order}"
        return f"the last of {blocks}" if self.last_only else blocks


@dataclass(frozen=True)
class TestTable(Validation):
    """Trains on the whole table and tests on another that has the same columns."""

    table: Table

    __test__ = False  # the name would make pytest collect it
    label = "Another file"
    help = "The model trains on all of this table, and is tested on a second file that also holds the answers."

    def __post_init__(self) -> None:
        if not isinstance(self.table, Table):
            raise InputError("TestTable needs a Table; make one with read_table or Table.from_frame.")

    def splits(self, question: Question, seed: int) -> list[Split]:
        return []

    def describe(self) -> str:
        return self.table.name


VALIDATIONS: tuple[type[Validation], ...] = (KFold, HoldOut, TrainValidateTest, LeaveOneOut, TimeOrdered, TestTable)
