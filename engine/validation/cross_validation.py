"""The one loop that fits on some rows and tests on others. Training, searching and the pictures all go through it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.splitting import Split
from engine.core.work import THREADS, Item, Result, Work
from engine.validation.dataset import MOST_CELLS, Samples
from engine.validation.out_of_fold import OutOfFold, Tested, gather
from engine.validation.pipeline import FittedPipeline, Pipeline


def fits_at_once(cells: int) -> int:
    return THREADS if cells <= MOST_CELLS else 1


def map_fits(fit: Callable[[Item], Result], items: Iterable[Item], cells: int, work: Work) -> list[Result]:
    """`cells` is the size of the largest raw matrix among them."""
    return work.map(fit, items) if fits_at_once(cells) > 1 else list(map(fit, items))


@dataclass(frozen=True, eq=False)
class Fold:
    """Places in `examples`, so that a list of folds holds no copies. `outside` are test rows from another table."""

    examples: Samples
    train: np.ndarray
    test: np.ndarray
    outside: Samples | None = None

    @classmethod
    def of(cls, examples: Samples, split: Split) -> "Fold":
        return cls(examples, split.training(len(examples)), split.test)

    def stretch(self, start: int, end: int) -> "Fold":
        return replace(self, train=self.train[start:end])

    def training(self, work: Work | None = None) -> Samples:
        if len(self.train) == len(self.examples):
            return self.examples
        return self.examples.take(np.sort(self.train), self._relearned(work))

    def unseen(self, places: np.ndarray | None = None) -> Samples:
        """Its test rows, or any others, as edits that learned from its training rows alone leave them."""
        if self.outside is not None and places is None:
            return self.outside
        return self.examples.take(self.test if places is None else places, self._relearned(None))

    def _relearned(self, work: Work | None) -> dict[int, np.ndarray]:
        dataset = self.examples.dataset
        if dataset is None or len(self.train) == len(self.examples):
            return {}
        return dataset.relearned(self.examples.rows[self.train], work or Work())


Judge = Callable[[FittedPipeline, Fold, Work], Result]


def predictions(fitted: FittedPipeline, fold: Fold, work: Work) -> Tested:
    return fitted.test(fold.unseen(), work)


def cross_validate(
    pipelines: Pipeline | Sequence[Pipeline],
    folds: Sequence[Fold],
    judge: Judge[Result],
    work: Work,
    text: Callable[[int], str] = lambda _: "",
) -> list[Result]:
    """What `judge` makes of each fold's fit, by the one pipeline or its own. `text` is told how many are done."""
    shares = work.shares(len(folds), text)

    def fit_and_judge(place: int) -> Result:
        pipeline, share = pipelines if isinstance(pipelines, Pipeline) else pipelines[place], shares[place]
        result = judge(
            pipeline.fit(folds[place].training(share.quiet()), share.part(0, 0.8)), folds[place], share.part(0.8, 1)
        )
        share.report(1)
        return result

    return map_fits(fit_and_judge, range(len(folds)), folds[0].examples.cells, work.quiet())


def out_of_fold(pipeline: Pipeline, folds: Sequence[Fold], work: Work) -> OutOfFold:
    return gather(cross_validate(pipeline, folds, predictions, work), pipeline.dataset.classes, pipeline.cut)
