"""Preparation and algorithm fitted together, on exactly the rows given."""

from dataclasses import dataclass

import numpy as np

from engine.algorithms.algorithm import Algorithm, Fit, Problem
from engine.algorithms.fitting import fit_or_guess, prepare
from engine.core import wording
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Values
from engine.core.work import Work
from engine.edits.derivation import derivations_of
from engine.predictors.decision import EVEN, BaseRates, Cut
from engine.predictors.model import Model, gap_notes, predict_outputs
from engine.preprocessing.categories import RARE_NAME
from engine.preprocessing.preprocessor import Preparation
from engine.preprocessing.summaries import summarise
from engine.validation.dataset import Examples, Question
from engine.validation.out_of_fold import Tested

UNTESTED = "Trained on every row and not tested, so how good it is is not known."


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fold's training rows may lack a rare class; `present` marks, among all the classes, those that they had."""

    preparation: Preparation
    fit: Fit
    present: np.ndarray

    def outputs(self, raw: np.ndarray, work: Work) -> np.ndarray:
        known = predict_outputs(self.preparation, self.fit.shape, raw, work)
        if self.present.all():
            return known
        outputs = np.zeros((len(raw), len(self.present)))
        outputs[:, self.present] = known
        return outputs

    def test(self, examples: Examples, work: Work) -> Tested:
        return examples.rows, examples.answers, self.outputs(examples.raw, work)


@dataclass(frozen=True, eq=False)
class Recipe:
    question: Question
    algorithm: Algorithm
    settings: Values
    seed: int

    @property
    def cut(self) -> Cut | None:
        """Balanced classes move the decision to the base rates, and leave the probabilities as they are."""
        question, members = self.question, (each["settings"] for each in self.settings.get("members", ()))
        if not question.classes or all(each.get("class_weights") != "balanced" for each in (self.settings, *members)):
            return None
        counts = np.bincount(question.answer_column.data)
        shares = counts / counts.sum()
        if len(shares) > 2:
            return BaseRates(tuple(shares.tolist()))
        positive = question.classes.index(question.positive)
        rarer = float(f"{shares.min():.3g}")
        return positive, rarer if shares[positive] <= EVEN else round(1 - rarer, 12)

    def training_problem(self, work: Work) -> Problem:
        return self.problem(self.question.examples(), work.quiet())[1]

    def problem(self, examples: Examples, work: Work) -> tuple[Preparation, Problem, np.ndarray]:
        """What the algorithm is given for these rows, and which classes they have."""
        answers, present = examples.answers, np.ones(0, bool)
        if self.question.classes:
            present = np.bincount(answers, minlength=len(self.question.classes)) > 0
            answers = (np.cumsum(present, dtype=np.int32) - 1)[answers]
        given = examples.raw, answers, int(present.sum()), self.question.inputs
        structure = self.question.structure.take(examples.rows)
        return *prepare(*given, structure, self.algorithm, self.settings, self.seed, work), present

    def fit(self, examples: Examples, work: Work) -> Fitted:
        try:
            with serial_blas(), np.errstate(over="raise"):
                preparation, problem, present = self.problem(examples, work)
                if preparation.width == 0 and self.question.task in ("survival", "clustering"):
                    raise InputError("None of the inputs varies, so there is nothing to learn from; choose others.")
                fit = fit_or_guess(self.algorithm, problem, self.settings, work)
        except FloatingPointError:
            raise InputError(
                "Some numbers are too large for this method to compute with; turn on Normalise numbers, or check "
                "the largest values of the inputs."
            ) from None
        work.report(1)
        return Fitted(preparation, fit, present)

    def model(self, fitted: Fitted, rows: int) -> Model:
        """The fit on all the rows, as a model that has yet to be judged."""
        question, cut = self.question, self.cut
        return Model(
            self.algorithm.key,
            question.task,
            question.target,
            question.classes,
            question.positive,
            self.settings,
            question.inputs,
            fitted.preparation,
            fitted.fit.shape,
            fitted.fit.details,
            rows,
            self.seed,
            summary=UNTESTED,
            event=question.event,
            threshold=cut[1] if isinstance(cut, tuple) else None,
            base_rates=cut if isinstance(cut, BaseRates) else None,
            summaries=summarise(question.columns),
            target_style=question.table[question.target].style if question.target else None,
            derivations=derivations_of(
                question.table, [question.target, question.event, *(each.name for each in question.inputs)]
            ),
        )

    def notes(self, fitted: Fitted, examples: Examples) -> list[Note]:
        """What the preparation and the fit did with these rows."""
        notes = gap_notes(examples.raw, self.question.inputs, fitted.preparation)
        for category in fitted.preparation.categories:
            if category.names[-1] == RARE_NAME and not category.part:
                name = self.question.inputs[category.source].name
                pooled = int(np.count_nonzero(category.slots[:-2] == len(category.names) - 1))
                text = f"In {wording.quoted(name)}, {wording.count(pooled, 'rare label')} were pooled into one."
                notes.append(Note(text, (name,)))
        return [*notes, *fitted.fit.notes]
