"""How a survival model's event and times are spoken of: “alive” and “180 days”, where its columns' names allow."""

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


@dataclass(frozen=True)
class EventWords:
    model: Model

    @property
    def _is_death(self) -> bool:
        words, label = set(name_words(self.model.event)) - PADDING, self.model.positive.casefold()
        named = DEATH if label in YES else LIFE if label in NO else set()
        return label in DEATH or (bool(words) and words <= named)

    @property
    def event(self) -> str:
        if self._is_death:
            return "death"
        name = wording.quoted(self.model.event)
        return name if self.model.positive.casefold() in YES else f"{name} = {wording.quoted(self.model.positive)}"

    @property
    def spared(self) -> str:
        return "alive" if self._is_death else f"free of {self.event}"

    @property
    def axes(self) -> tuple[Axis, Axis]:
        return Axis(self.model.target), Axis(f"Still {self.spared} (%)", span=(-2, 102))

    def moment(self, time: float) -> str:
        words = name_words(self.model.target)
        units = [unit for unit in UNITS if f"{unit}s" in words or unit in words]
        if len(units) != 1:
            return f"time {wording.number(time)}"
        return f"{wording.number(time)} {units[0]}{'' if time == 1 else 's'}"
