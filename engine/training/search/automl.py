"""One search against the clock: pipelines are tried until only the time to fit the winners is left."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import psutil

from engine.algorithms.blend import BLEND
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.work import Work
from engine.training.cost_estimate import estimate_cost
from engine.training.run import Attempt
from engine.training.search import portfolio
from engine.training.search.blending import blend_weights, misses
from engine.training.search.inner_cv import InnerCV, Tried
from engine.validation.class_balance import headlines
from engine.validation.dataset import Dataset
from engine.validation.pipeline import Pipeline

# Of the whole time, so that one slow method cannot use it up.
LONGEST_ATTEMPT = 0.25
# Early on no time is set aside for the leaders, or a slow first one would keep quicker, better ones out.
OPEN_SHARE = 0.35
# Estimates are rough, so a pipeline is passed over only if it is expected to overrun by this factor.
FORECAST_DOUBT = 6.0
FINISHING_MARGIN = 1.3
# More attempts than the rows can tell apart only fit noise.
ROWS_PER_VARIATION = 10
MOST_VARIATIONS = 150


@dataclass(frozen=True, eq=False)
class Winner:
    """`finishing` is how many seconds its remaining fits are expected to take."""

    pipeline: Pipeline
    attempts: tuple[Attempt, ...]
    finishing: float


@dataclass(frozen=True, eq=False)
class _Entry:
    tried: Tried
    missed: np.ndarray
    error: float
    finishing: float


class AutoMLSearch:
    """`later_fits` gives the rows of each fit that the winner must still have time for."""

    def __init__(self, dataset: Dataset, inner_cv: InnerCV, fixed: Values, seed: int, later_fits: list[int]) -> None:
        self._dataset, self._inner_cv, self._fixed, self._seed = dataset, inner_cv, fixed, seed
        self._later_fits = later_fits
        balanced = dataset.classes and fixed.get("class_weights") == "balanced"
        self.goal = "balanced_accuracy" if balanced else headlines(dataset)[0]
        self._entries: list[_Entry] = []
        self._refusals: list[InputError] = []

    def run(self, deadline: float, work: Work) -> Winner:
        whole = deadline - time.monotonic()
        for pipeline in self._pipelines():
            if not self._entries:  # there has to be a model, however little time was given
                self._enter(pipeline, work.quiet())
                continue
            spare = deadline - time.monotonic()
            if spare < (1 - OPEN_SHARE) * whole:
                spare -= self._finishing(self._weights(deadline))
            if spare <= 0:
                break
            work.report(0, f"{len(self._entries)} tried, now {pipeline.algorithm.label}")
            allowed = min(LONGEST_ATTEMPT * whole, spare / (1 + self._finishing_ratio(pipeline)))
            cost = estimate_cost(pipeline, None, self._inner_cv.training_rows)
            fits_in_memory = estimate_cost(pipeline, None).memory <= psutil.virtual_memory().available / 2
            if fits_in_memory and cost.seconds * len(self._inner_cv.folds) <= FORECAST_DOUBT * allowed:
                with work.until(time.monotonic() + allowed) as limited:
                    self._enter(pipeline, limited)
        if not self._entries:
            raise self._refusals[0]
        return self._winner(self._weights(deadline))

    def _pipelines(self) -> Iterator[Pipeline]:
        listed = portfolio.FIRST_ROUND + portfolio.SECOND_ROUND
        seen = set()
        for pipeline in portfolio.pipelines_in(listed, self._dataset, self._fixed, self._seed):
            if portfolio.identity(pipeline) not in seen:
                seen.add(portfolio.identity(pipeline))
                yield pipeline
        random = np.random.default_rng(self._seed)
        for _ in range(min(self._inner_cv.training_rows // ROWS_PER_VARIATION, MOST_VARIATIONS) * bool(self._entries)):
            leaders = [self._entries[place].tried.pipeline for place in self._best_of_each_method()]
            if (varied := portfolio.variation(leaders, self._fixed, seen, random)) is None:
                return
            seen.add(portfolio.identity(varied))
            yield varied

    def _enter(self, pipeline: Pipeline, work: Work) -> None:
        try:
            tried = self._inner_cv.attempt(pipeline, work)
        except InputError as refusal:
            self._refusals.append(refusal)
            return
        missed = misses(tried.validated)
        with np.errstate(over="ignore"):
            error = float(np.mean(missed**2))
        if np.isfinite(error) or not self._entries:
            self._entries.append(_Entry(tried, missed, error, tried.seconds * self._finishing_ratio(pipeline)))

    def _finishing_ratio(self, pipeline: Pipeline) -> float:
        """The time of its later fits, in units of its time here."""
        here = len(self._inner_cv.folds) * estimate_cost(pipeline, None, self._inner_cv.training_rows).seconds
        return FINISHING_MARGIN * sum(estimate_cost(pipeline, None, rows).seconds for rows in self._later_fits) / here

    def _best_of_each_method(self) -> list[int]:
        places: dict[str, int] = {}
        for place in sorted(range(len(self._entries)), key=lambda place: self._entries[place].error):
            places.setdefault(self._entries[place].tried.pipeline.algorithm.key, place)
        return list(places.values())

    def _weights(self, deadline: float) -> np.ndarray:
        places = self._best_of_each_method()
        pool = [self._entries[place] for place in places]
        seconds = np.array([each.finishing for each in pool])
        # The margin is there to be spent: a moment's lateness must not cost the blend a member.
        allowed = (deadline - time.monotonic()) * FINISHING_MARGIN
        weights = np.zeros(len(self._entries))
        weights[places] = blend_weights([each.missed for each in pool], seconds, allowed)
        return weights

    def _finishing(self, weights: np.ndarray) -> float:
        return sum(self._entries[place].finishing for place in np.flatnonzero(weights))

    def _winner(self, weights: np.ndarray) -> Winner:
        attempts = tuple(
            Attempt(
                each.tried.pipeline.algorithm.key,
                each.tried.pipeline.settings,
                each.tried.validated.scores().get(self.goal, np.nan),
                each.tried.seconds,
                float(weight),
            )
            for each, weight in zip(self._entries, weights, strict=True)
        )
        pipeline = self._entries[int(weights.argmax())].tried.pipeline
        chosen = sorted((each for each in attempts if each.weight), key=lambda each: -each.weight)
        if len(chosen) > 1:
            members = [{"algorithm": it.algorithm, "settings": it.settings, "weight": it.weight} for it in chosen]
            pipeline = replace(pipeline, algorithm=BLEND, settings={"members": members})
        return Winner(pipeline, attempts, self._finishing(weights))
