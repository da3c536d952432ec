"""Preprocessor and algorithm fitted together, on exactly the rows given."""

from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.algorithm import Algorithm, Fit, TrainingData
from engine.algorithms.fitting import fit_or_guess, prepare
from engine.algorithms.out_of_sample import at_hand
from engine.algorithms.target_scale import AS_IT_IS, on_scale
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.notes import Note, Retrain
from engine.core.settings import Values
from engine.core.tasks import Task
from engine.core.wording import quoted
from engine.core.work import Work
from engine.edits.derivation import derivations_of
from engine.predictors.adjustments import Adjusted, TargetScale, parted
from engine.predictors.decision import EVEN, BaseRates, Cut
from engine.predictors.ensembles import Blend
from engine.predictors.linear import Constant
from engine.predictors.model import Model, gap_notes, predict_outputs
from engine.predictors.predictor import Predictor
from engine.preprocessing.categories import RARE_NAME
from engine.preprocessing.preprocessor import Preprocessor
from engine.preprocessing.summaries import summarise
from engine.validation.dataset import Dataset, Samples
from engine.validation.out_of_fold import Tested

UNTESTED = "Trained on every row and not tested, so how good it is is not known."


@dataclass(frozen=True, eq=False)
class FittedPipeline:
    """A fold's training rows may lack a rare class; `present` marks, among all the classes, those that they had."""

    preprocessor: Preprocessor
    fit: Fit
    present: np.ndarray

    def outputs(self, raw: np.ndarray, work: Work) -> np.ndarray:
        known = predict_outputs(self.preprocessor, self.fit.predictor, raw, work)
        if self.present.all():
            return known
        outputs = np.zeros((len(raw), len(self.present)))
        outputs[:, self.present] = known
        return outputs

    def test(self, examples: Samples, work: Work) -> Tested:
        return examples.rows, examples.answers, self.outputs(examples.raw, work)


@dataclass(frozen=True, eq=False)
class Pipeline:
    """With `keeps_errors`, a fit has its `out_of_fold` wherever that takes no further training."""

    dataset: Dataset
    algorithm: Algorithm
    settings: Values
    seed: int
    keeps_errors: bool = False

    @property
    def cut(self) -> Cut | None:
        """Balanced classes move the decision to the base rates, and leave the probabilities as they are."""
        dataset, members = self.dataset, (each["settings"] for each in self.settings.get("members", ()))
        if not dataset.classes or all(each.get("class_weights") != "balanced" for each in (self.settings, *members)):
            return None
        counts = np.bincount(dataset.answer_column.data)
        shares = counts / counts.sum()
        if len(shares) > 2:
            return BaseRates(tuple(shares.tolist()))
        positive = dataset.classes.index(dataset.positive)
        rarer = float(f"{shares.min():.3g}")
        return positive, rarer if shares[positive] <= EVEN else round(1 - rarer, 12)

    def training_problem(self, work: Work, scale: TargetScale | None = None) -> TrainingData:
        return on_scale(self.prepare(self.dataset.examples(), work.quiet())[1], scale)

    def prepare(self, examples: Samples, work: Work) -> tuple[Preprocessor, TrainingData, np.ndarray]:
        """What the algorithm is given for these rows, and which classes they have."""
        answers, present = examples.answers, np.ones(0, bool)
        if self.dataset.classes:
            present = np.bincount(answers, minlength=len(self.dataset.classes)) > 0
            answers = (np.cumsum(present, dtype=np.int32) - 1)[answers]
        given = examples.source, answers, int(present.sum()), self.dataset.inputs
        structure = self.dataset.structure.take(examples.rows)
        return *prepare(*given, structure, self.algorithm, self.settings, self.seed, work), present

    def fit(self, examples: Samples, work: Work) -> FittedPipeline:
        try:
            with serial_blas(), np.errstate(over="raise"):
                preprocessor, data, present = self.prepare(examples, work)
                if preprocessor.width == 0 and self.dataset.task in (Task.SURVIVAL, Task.CLUSTERING):
                    raise InputError("None of the inputs varies, so there is nothing to learn from; choose others.")
                fit = fit_or_guess(self.algorithm, data, self.settings, work)
                if self.keeps_errors and not isinstance(fit.predictor, Adjusted | Constant):
                    fit = replace(fit, out_of_fold=at_hand(self.algorithm, fit, data, work))
        except FloatingPointError:
            raise InputError(
                "Some numbers are too large for this method to compute with; turn on Normalise numbers, or check "
                "the largest values of the inputs."
            ) from None
        work.report(1)
        return FittedPipeline(preprocessor, fit, present)

    def model(self, fitted: FittedPipeline, rows: int) -> Model:
        """The fit on all the rows, as a model that has yet to be judged."""
        dataset, cut = self.dataset, self.cut
        predictor, adjustment = parted(fitted.fit.predictor)
        return Model(
            self.algorithm.key,
            dataset.task,
            dataset.target,
            dataset.classes,
            dataset.positive,
            self.settings,
            dataset.inputs,
            fitted.preprocessor,
            predictor,
            fitted.fit.details,
            rows,
            self.seed,
            summary=UNTESTED,
            event=dataset.event,
            adjustment=adjustment,
            threshold=cut[1] if isinstance(cut, tuple) else None,
            base_rates=cut if isinstance(cut, BaseRates) else None,
            summaries=summarise(dataset.columns),
            target_style=dataset.table[dataset.target].style if dataset.target else None,
            derivations=derivations_of(
                dataset.table, [dataset.target, dataset.event, *(each.name for each in dataset.inputs)]
            ),
        )

    def notes(self, fitted: FittedPipeline, examples: Samples) -> list[Note]:
        """What the preprocessor and the fit did with these rows."""
        notes = gap_notes(examples.gap_counts(), self.dataset.inputs, fitted.preprocessor)
        by_statistic = {each.source for each in fitted.preprocessor.statistics}
        for category in fitted.preprocessor.categories:
            if category.names[-1] == RARE_NAME and not category.part and category.source not in by_statistic:
                name = self.dataset.inputs[category.source].name
                pooled = int(np.count_nonzero(category.slots[:-2] == len(category.names) - 1))
                notes.append(Note.of("rare_labels_pooled", [name], labels=pooled))
        return [*notes, *self._scale_notes(fitted.fit.predictor), *fitted.fit.notes]

    def _scale_notes(self, predictor: Predictor) -> list[Note]:
        target, undo = self.dataset.target, "Fit it as it is"
        if isinstance(predictor, Blend):
            count = sum(isinstance(parted(each.predictor)[1], TargetScale) for each in predictor.members)
            members = [{**each, "settings": {**each["settings"], **AS_IT_IS}} for each in self.settings["members"]]
            fix = Retrain(undo, {"algorithm": self.algorithm.key, "settings": {"members": members}})
            return [Note.of("members_rescaled", [target], fixes=(fix,), members=count)] if count else []
        if not isinstance(scale := parted(predictor)[1], TargetScale):
            return []
        fix = Retrain(undo, {"algorithm": self.algorithm.key, "settings": {**self.settings, **AS_IT_IS}})
        code = "target_rescaled" if self.settings["target_scale"] == "auto" else "target_rescaled_as_set"
        return [Note.of(code, [target], fixes=(fix,), scale=scale.describe(quoted(target)), ceiling=scale.ceiling)]
