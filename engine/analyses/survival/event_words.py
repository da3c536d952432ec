"""How an event and its times are spoken of: “alive” and “180 days”, where the columns' names allow."""

from dataclasses import dataclass

from engine.core import wording
from engine.core.charts import Axis
from engine.predictors.model import Model
from engine.preprocessing.screening import name_words

DEATH = {"died", "death", "dead", "deceased", "mortality"}
LIFE = {"alive", "survived"}
# These add nothing to a name. With any other, as in 'death_or_relapse', the event may be more than a death.
PADDING = {"event", "status", "is", "has", "patient"}
YES, NO = {"1", "yes", "y", "true"}, {"0", "no", "n", "false"}
UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
DISCHARGE = {"discharged", "discharge", "home", "recovered", "cured"}


def ends_the_risk(label: str) -> bool:
    """Whether rows that ended so can no longer have another event: a competing risk, rather than censoring."""
    return not (DEATH | DISCHARGE).isdisjoint(name_words(label))


@dataclass(frozen=True)
class EventWords:
    """From the names of the two columns, and the `positive` value that means the event."""

    time_name: str
    event_name: str
    positive: str

    @classmethod
    def of(cls, model: Model) -> "EventWords":
        return cls(model.target, model.event, model.positive)

    @property
    def is_death(self) -> bool:
        words, label = set(name_words(self.event_name)) - PADDING, self.positive.casefold()
        named = DEATH if label in YES else LIFE if label in NO else set()
        return label in DEATH or (bool(words) and words <= named)

    @property
    def coding(self) -> str:
        return f"{wording.quoted(self.event_name)} = {wording.quoted(self.positive)}"

    @property
    def event(self) -> str:
        if self.is_death:
            return "death"
        return wording.quoted(self.event_name) if self.positive.casefold() in YES else self.coding

    @property
    def spared(self) -> str:
        return "alive" if self.is_death else f"free of {self.event}"

    @property
    def axes(self) -> tuple[Axis, Axis]:
        return Axis(self.time_name), Axis(f"Still {self.spared} (%)", span=(-2, 102))

    def amount(self, time: float) -> str:
        """With its unit, if the column's name has one."""
        words = name_words(self.time_name)
        units = [unit for unit in UNITS if f"{unit}s" in words or unit in words]
        return wording.number(time) + (f" {units[0]}{'' if time == 1 else 's'}" if len(units) == 1 else "")

    def moment(self, time: float) -> str:
        amount = self.amount(time)
        return f"time {amount}" if amount == wording.number(time) else amount
