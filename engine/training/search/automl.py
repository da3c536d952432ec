"""One search against the clock: candidates are tried until only the time to fit the winners is left."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import psutil

from engine.algorithms.blend import BLEND
from engine.core.errors import InputError
from engine.core.splitting import RowStructure
from engine.core.work import Work
from engine.training.cost_estimate import estimate_cost
from engine.training.run import Attempt
from engine.training.search.blending import Evidence
from engine.training.search.inner_cv import InnerCV, Tried
from engine.training.search.portfolio import TREE_ENSEMBLES, Candidate
from engine.validation.cross_validation import fits_at_once, map_fits
from engine.validation.out_of_fold import Tested
from engine.validation.pipeline import Pipeline

# Of the whole time, so that one slow method cannot use it up.
LONGEST_ATTEMPT = 0.55
# Early on no time is set aside for the leaders, or a slow first one would keep quicker, better ones out.
OPEN_SHARE = 0.25
# Estimates are rough, so a candidate is passed over only if it is expected to overrun by this factor.
ESTIMATE_DOUBT = 2.0
FINISHING_MARGIN = 1.15
PARTS_OF_ONE_TEST = 5
# What a blend may take to train after a Stop.
SECONDS_AFTER_STOP = 1.0


@dataclass(frozen=True, eq=False)
class _Entry:
    """`finishing` is how many seconds its remaining fits are expected to take, beside others."""

    candidate: Candidate
    tried: Tried
    finishing: float


def _quicker_ensemble(candidates: Sequence[Candidate]) -> Candidate | None:
    firsts = {each.plain.algorithm.key: each for each in reversed(candidates)}
    ensembles = [firsts[key] for key in TREE_ENSEMBLES if key in firsts]
    return min(ensembles, key=lambda each: estimate_cost(each.pipeline, None).seconds, default=None)


class AutoMLSearch:
    """`later_fits` gives the rows of each fit that the winner must still have time for."""

    def __init__(self, inner_cv: InnerCV, later_fits: list[int], deadline: float) -> None:
        self._inner_cv, self._later_fits, self._deadline = inner_cv, later_fits, deadline
        self._cells = inner_cv.folds[0].examples.cells
        self._entries: list[_Entry] = []
        self._assured: Candidate | None = None
        self._reserved = 0.0

    @property
    def has_model(self) -> bool:
        return bool(self._entries)

    def run(self, candidates: Sequence[Candidate], work: Work) -> None:
        whole, refusals = self._deadline - time.monotonic(), []
        found: dict[int, _Entry] = {}

        def enter(place: int, part: Work) -> None:
            pipeline = candidates[place].pipeline
            try:
                tried = self._inner_cv.attempt(pipeline, part)
            except InputError as refusal:
                refusals.append(refusal)
                return
            found[place] = _Entry(candidates[place], tried, tried.seconds * self._finishing_ratio(pipeline))
            self._entries = entries = [entry for _, entry in sorted(found.copy().items())]
            everything = np.ones(len(entries), bool), np.ones(len(tried.validated), bool)
            weights = Evidence([each.tried.validated for each in entries]).weights(*everything, quick=True)
            self._reserved = self._time_for(np.array([each.finishing for each in entries])[weights > 0.07])

        def enter_in_time(place: int) -> None:
            pipeline, spare = candidates[place].pipeline, self._deadline - time.monotonic()
            unreserved = spare - self._reserved * (spare < (1 - OPEN_SHARE) * whole)
            ratio = FINISHING_MARGIN * self._finishing_ratio(pipeline)
            allowed = min(LONGEST_ATTEMPT * whole, spare / (1 + ratio), unreserved / (1 + ratio / 2))
            cost = estimate_cost(pipeline, None, self._inner_cv.training_rows)
            fits_in_memory = estimate_cost(pipeline, None).memory <= psutil.virtual_memory().available / 2
            allowed = math.inf if candidates[place] is self._assured else allowed
            if fits_in_memory and cost.seconds * len(self._inner_cv.folds) <= ESTIMATE_DOUBT * allowed:
                work.report(0, f"{len(found)} tried, now {candidates[place].plain.algorithm.label}")
                with work.until(time.monotonic() + allowed) as limited:
                    enter(place, limited)

        self._assured = _quicker_ensemble(candidates)
        waiting = iter(range(len(candidates)))
        for place in waiting:  # there has to be a model, however little time was given
            enter(place, work.relay(lambda *_: work.report(0)))
            if found:
                break
        else:
            raise refusals[0]
        rest = sorted(waiting, key=lambda place: candidates[place] is not self._assured)
        try:
            map_fits(enter_in_time, rest, self._cells, work.quiet())
        finally:
            self._entries = [entry for _, entry in sorted(found.items())]

    def repeat(self, inner_cv: InnerCV, work: Work) -> None:
        """Tests every entry on these folds too, if there is time for all."""
        entries, deadline = self._entries, self._deadline - self._reserved
        if time.monotonic() + self._time_for(np.array([each.tried.seconds for each in entries])) > deadline:
            return

        def again(entry: _Entry) -> _Entry:
            work.report(0, "Testing again on other folds")
            earlier, later = entry.tried.validated, inner_cv.attempt(entry.candidate.pipeline, limited).validated
            return replace(entry, tried=replace(entry.tried, validated=earlier.followed_by(later)))

        with suppress(InputError), work.until(deadline) as limited:
            self._entries = map_fits(again, entries, self._cells, limited)

    def _finishing_ratio(self, pipeline: Pipeline) -> float:
        """The time of its later fits, in units of its time here."""
        here = len(self._inner_cv.folds) * estimate_cost(pipeline, None, self._inner_cv.training_rows).seconds
        return sum(estimate_cost(pipeline, None, rows).seconds for rows in self._later_fits) / here

    def _time_for(self, finishing: np.ndarray) -> float:
        return FINISHING_MARGIN * max(finishing.sum() / fits_at_once(self._cells), finishing.max(initial=0))

    def conclude(
        self, goal: str, tests: int, structure: RowStructure, stopped: bool
    ) -> tuple[Pipeline, list[Attempt], list[Tested]]:
        """The winner, what was tried, and honest predictions for the first `tests` folds.

        Those come from blends that were chosen without the rows that they predict, or any of their group.
        A `stopped` search takes a blend that is quick to train, or else its best single model.
        """
        entries, left = self._entries, SECONDS_AFTER_STOP if stopped else self._deadline - time.monotonic()
        assured = [place for place, each in enumerate(entries) if stopped or each.candidate is self._assured]
        tested = [each.tried.validated for each in entries]
        evidence, first, seconds = Evidence(tested), tested[0], np.array([each.finishing for each in entries])

        def blend(rows: np.ndarray) -> np.ndarray:
            # The margin is there to be spent: a moment's lateness must not cost the blend a member.
            among = seconds <= max(left, seconds.min())
            return evidence.blend(
                among, rows, seconds, lambda some: self._time_for(some) <= left * FINISHING_MARGIN, assured
            )

        predictions = []
        for fold in range(tests):
            own = np.flatnonzero(first.folds == fold)
            parts = RowStructure(structure.take(first.rows[own]).groups).splits(len(own), PARTS_OF_ONE_TEST, 0)
            outputs = np.empty((len(own), first.outputs.shape[1]))
            for part in [each.test for each in parts] if tests == 1 and parts else [np.arange(len(own))]:
                weights = blend(~np.isin(first.rows, first.rows[own[part]]))
                outputs[part] = np.tensordot(weights, [each.outputs[own[part]] for each in tested], 1)
            predictions.append((first.rows[own], first.actual[own], outputs))

        weights = blend(np.ones(len(first), bool))
        attempts = [
            Attempt(
                each.candidate.plain.algorithm.key,
                each.candidate.plain.settings,
                each.tried.validated.scores().get(goal, np.nan),
                each.tried.seconds,
                weight,
                each.candidate.shape,
            )
            for each, weight in zip(entries, weights.tolist(), strict=True)
        ]
        chosen = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        winner = entries[chosen[0]].candidate.pipeline
        if len(chosen) > 1:
            members = [entries[place].candidate.member(float(weights[place])) for place in chosen]
            winner = replace(winner, algorithm=BLEND, settings={"members": members})
        return winner, attempts, predictions
