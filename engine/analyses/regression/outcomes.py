"""Which family of regression an outcome calls for, and how its values are read."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from engine.analyses.choices import MOST_LEVELS, Levels
from engine.analyses.regression.design import CodedInput, refuse_unusable
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Values
from engine.preprocessing.targets import POSITIVE_WORDS
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.validation.events import HAPPENED, NOT_YET
from engine.validation.vocabulary import COUNTS, words_of

FAMILIES = {
    "linear": "A number (linear)",
    "logistic": "Yes or no (logistic)",
    "ordinal": "Ordered levels (proportional odds)",
    "counts": "A count (Poisson or negative binomial)",
    "poisson": "A count (Poisson)",
    "negative_binomial": "A count (negative binomial)",
}
COUNT_FAMILIES = ("counts", "poisson", "negative_binomial")
COUNTED_WORDS = {
    *COUNTS,
    *("number", "num", "visits", "admissions", "episodes", "events", "seizures", "falls", "attacks", "infections"),
    *("claims", "accidents", "incidents", "deaths", "defects", "errors", "complaints", "children", "exacerbations"),
}
MEASURED_WORDS = {
    *("age", "weight", "height", "length", "score", "scores", "scale", "rating", "grade", "stage", "level", "index"),
    *("points", "marks", "pain", "severity", "phq", "gad", "hads", "bdi", "vas", "nrs", "percent", "pct", "rate"),
    *("price", "cost", "income", "salary", "amount", "years", "hours", "minutes", "time", "duration", "kg", "cm", "mm"),
    *("depression", "anxiety", "stress", "satisfaction", "experience", "tenure"),
}
# A larger count, as of platelets, is in effect a measurement.
LARGEST_NAMED_MEDIAN, LARGEST_MEDIAN, LEAST_SKEW = 100, 20, 0.5


@dataclass(frozen=True, eq=False)
class RegressionOutcome:
    """With `levels`, the `values` are places among them; of two, the second is the event."""

    name: str
    family: str
    values: np.ndarray
    levels: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(cls, column: Column, chosen: Values) -> "RegressionOutcome":
        refuse_unusable(column)
        name, family = column.name, chosen["family"] or usual_family(column, chosen["exposure"] is not None)
        if cause := _misfit(column, family):
            raise InputError(f"{wording.quoted(name)} {cause}.")
        if family == "logistic":
            coded = CodedInput.of(column, chosen)
            values, other, event = coded.values != coded.reference, coded.at(coded.reference), coded.compared[0]
            note = Note.of("outcome_level_taken", [name], event=coded.at(event), rows=int(values.sum()), other=other)
            return cls(name, family, 1.0 * values, (other, coded.at(event)), (note,))
        if family == "ordinal":
            levels = Levels.of(column)
            note = Note.of("outcome_order_taken", [name], warning=not levels.ordered, order=" < ".join(levels.names))
            return cls(name, family, levels.codes, levels.names, (note,))
        notes = [Note.of("outcome_taken_as_count", [name])] if family == "counts" and not chosen["family"] else []
        return cls(name, family, column.data, (), tuple(notes))

    @property
    def measure(self) -> str:
        return "Coefficient" if self.family == "linear" else "Odds ratio" if self.levels else "Rate ratio"

    @property
    def described(self) -> str:
        """What the coefficients are of, as the object of a sentence."""
        name = wording.quoted(self.name)
        if self.family == "logistic":
            return f"{name} being {wording.quoted(self.levels[1])}"
        return f"a higher {name}" if self.levels else name

    def extremes(self) -> dict[str, np.ndarray]:
        """The values to which no finite coefficient leads, in words, and the rows that have each."""
        ends = {self.levels[0]: 0, self.levels[-1]: len(self.levels) - 1} if self.levels else {"0": 0}
        words = {f"{wording.quoted(label)} in {wording.quoted(self.name)}": end for label, end in ends.items()}
        return {} if self.family == "linear" else {each: self.values == end for each, end in words.items()}


def usual_family(column: Column, exposed: bool = False) -> str:
    distinct = summary_of(column).distinct
    if exposed:
        return "counts"
    if distinct == 2:
        return "logistic"
    if column.continuous:
        return "counts" if _looks_counted(column) else "linear"
    if not Levels.of(column).ordered:
        raise InputError(
            f"{wording.quoted(column.name)} has {distinct:,} levels in no order. Give them an order or merge them "
            "into two on the Data page, or predict it on the Model page."
        )
    return "ordinal"


def _could_count(column: Column) -> bool:
    return column.continuous and summary_of(column).whole and column.data.min() >= 0


def _looks_counted(column: Column) -> bool:
    """Whole numbers are counts only if the name says so, or if they pile up at 0 and 1 and tail away."""
    words, data = {word.rstrip("0123456789") for word in words_of(column.name)}, column.data
    if not _could_count(column) or column.style.unit or words & MEASURED_WORDS:
        return False
    if words & COUNTED_WORDS:
        return bool(np.median(data) <= LARGEST_NAMED_MEDIAN)
    piled = data.min() == 0 and (data == 1).any() and np.median(data) <= LARGEST_MEDIAN
    # A Poisson count of a larger mean is less skewed, but its variance gives it away.
    least = LEAST_SKEW / 2 if 0.8 < data.var() / data.mean() < 1.25 else LEAST_SKEW
    return bool(piled and stats.skew(data) > least)


def _misfit(column: Column, family: str) -> str:
    distinct = summary_of(column).distinct
    if family == "logistic" and distinct != 2:
        return f"has {distinct:,} values, and logistic regression needs two; choose another kind of outcome"
    if family == "ordinal" and distinct > MOST_LEVELS:
        return f"has {distinct:,} values, too many for ordered levels; treat it as a number"
    if family in COUNT_FAMILIES and not _could_count(column):
        return "is no count, as it does not hold only whole numbers from 0 up; choose another kind of outcome"
    if family == "linear" and not column.continuous:
        return "holds labels, not numbers; choose another kind of outcome, or change its kind to number"
    return ""


def usual_non_event(levels: Levels) -> str:
    """Of two levels. Words such as dead and alive settle it, whichever is commoner."""
    words = [name.casefold() for name in levels.names]
    leanings = [(word in HAPPENED | POSITIVE_WORDS) - (word in NOT_YET) for word in words]
    if words == ["1", "2"]:
        return "1"
    return levels.usual_reference if leanings[0] == leanings[1] else levels.names[int(np.argmin(leanings))]
