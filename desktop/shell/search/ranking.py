"""Which things answer to the user's words, and in what order."""

import difflib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from desktop.help import manual

WHOLE_NAME, IN_NAME, IN_WORDS, IN_DETAIL, WITHIN_NAME = 20.0, 10.0, 8.0, 3.0, 2.0
# A word that is only begun counts for less than a whole one: "mean" is the average before it is "meaning".
BEGUN = 0.75
LIKENESS = 0.75


@dataclass(frozen=True)
class Findable:
    """`words` find it too, and are not shown. If it cannot be used just now, `needs` says what to do first."""

    name: str
    kind: str
    icon: str
    run: Callable[[], object]
    about: str = ""
    words: str = ""
    keys: str = ""
    needs: str = ""
    weight: float = 1.0

    @property
    def detail(self) -> str:
        return " · ".join(filter(None, [self.kind, self.needs or self.about]))


def ranked(things: Sequence[Findable], query: str) -> list[Findable]:
    """Those that answer to every word, the best first. Of equals, what can be used now comes first."""
    wanted = [(re.compile(each, re.I), re.compile(rf"{each}s?(?![^\W_])", re.I)) for each in manual.patterns(query)]
    typed = query.strip().casefold().rstrip("…")

    def fit(thing: Findable, start: re.Pattern[str], whole: re.Pattern[str]) -> float:
        best = 0.0
        for worth, text in ((IN_NAME, thing.name), (IN_WORDS, thing.words), (IN_DETAIL, f"{thing.kind} {thing.about}")):
            if found := start.search(text):
                later = min(found.start() / 100, 1) if worth == IN_WORDS else 0
                best = max(best, worth * (1 if whole.search(text) else BEGUN) - later)
        return best

    def score(thing: Findable) -> float:
        name = thing.name.casefold().rstrip("…")
        if name == typed:
            return WHOLE_NAME * thing.weight
        fits = [fit(thing, *each) for each in wanted]
        if fits and all(fits):
            in_order = len(fits) > 1 and typed in name
            return (sum(fits) / len(fits) + in_order) * thing.weight
        return WITHIN_NAME * (1 + name.startswith(typed)) * thing.weight if typed in name else 0

    scored = [(points, thing) for thing in things if (points := score(thing))]
    return [thing for _, thing in sorted(scored, key=lambda each: (-each[0], bool(each[1].needs)))]


def respelled(things: Sequence[Findable], query: str) -> str:
    """With each word as the nearest that these things answer to."""
    known = set(re.findall(r"[^\W_]+", " ".join(f"{thing.name} {thing.words}" for thing in things).casefold()))
    return " ".join(
        next(iter(difflib.get_close_matches(word, known, 1, LIKENESS)), word) for word in query.casefold().split()
    )
