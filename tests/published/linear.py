"""Published figures for the linear, discriminant and nearest-neighbour methods."""

from functools import cache
from pathlib import Path

import numpy as np

import engine

BENCH = Path(__file__).parents[3] / "shared" / "data" / "bench"
AS_GIVEN = {"normalise": False}
UNPENALISED = {"regularisation": "none"}


@cache
def _frame(name):
    return engine.read_table(BENCH / name).frame


def _fit(frame, target, key, settings=None, **options):
    inputs = list(frame.columns.drop(target))
    return engine.train(engine.Table.from_frame(frame), target, key, settings, inputs, validation=None, **options).model


def _predict(model, frame):
    return model.predict(engine.Table.from_frame(frame))


def _mistakes(model, frame):
    return _predict(model, frame).values != frame[model.target].to_numpy(str)


def _split(frame):
    return [frame[frame.split == part].drop(columns="split") for part in ("train", "test")]


def _prostate():
    frame = _frame("prostate.csv").copy()
    inputs = frame.columns.drop(["lpsa", "split"])
    frame[inputs] = (frame[inputs] - frame[inputs].mean()) / frame[inputs].std()
    return _split(frame)


def _prostate_model(key, **settings):
    return _fit(_prostate()[0], "lpsa", key, settings)


def _squared_errors(model, frame):
    return (_predict(model, frame).values - frame.lpsa.to_numpy(float)) ** 2


def _prostate_least_squares():
    return engine.coefficients(_prostate_model("least_squares"))


def _prostate_errors():
    (training, test), model = _prostate(), _prostate_model("least_squares")
    guessing = _squared_errors(_prostate_model("baseline"), test)
    return [_squared_errors(model, test).mean(), guessing.mean(), _squared_errors(model, training).sum()]


def _prostate_ridge():
    return _prostate_model("ridge", penalty=24, **AS_GIVEN)


def _prostate_lasso_error():
    training, test = _prostate()
    return _squared_errors(_prostate_model("lasso", penalty=2 * len(training) * 0.2115, **AS_GIVEN), test).mean()


def _vowels():
    return _frame("vowel.train.csv"), _frame("vowel.test.csv")


def _vowel_errors(key, settings=None):
    model = _fit(_vowels()[0], "vowel", key, settings)
    return [_mistakes(model, frame).mean() for frame in _vowels()]


def _vowel_indicator_errors():
    training = _vowels()[0]
    vowels = np.unique(training.vowel.to_numpy(str))
    models = [
        _fit(training.assign(vowel=(training.vowel == each).astype(float)), "vowel", "least_squares", task="regression")
        for each in vowels
    ]
    answers = [vowels[np.argmax([_predict(model, frame).values for model in models], axis=0)] for frame in _vowels()]
    return [(said != frame.vowel.to_numpy(str)).mean() for said, frame in zip(answers, _vowels(), strict=True)]


def _vowels_right():
    training, test = _vowels()
    return int((~_mistakes(_fit(training, "vowel", "knn", {"neighbours": 1} | AS_GIVEN), test)).sum())


def _spam_error():
    training, test = _split(_frame("spam.csv"))
    return _mistakes(_fit(training, "class", "logistic", UNPENALISED), test).mean()


def _default_logistic(*inputs):
    frame = _frame("default.csv")
    frame = frame.assign(income=frame.income / 1_000)[["default", *inputs]]
    return engine.coefficients(_fit(frame, "default", "logistic", UNPENALISED), "Yes")


def _default_confusion(threshold):
    frame = _frame("default.csv")[["default", "balance", "student"]]
    result = _predict(_fit(frame, "default", "lda"), frame)
    said = result.probabilities[:, result.classes.index("Yes")] > threshold
    return np.bincount(2 * (frame.default == "Yes").to_numpy(int) + said).tolist()


def _adult_error():
    """The published figure scales each number to the range 0 to 1."""
    training, test = (_frame(f"adult.{part}.csv").dropna() for part in ("train", "test"))
    numbers = training.select_dtypes("number")
    low, span = numbers.min(), numbers.max() - numbers.min()
    training, test = (frame.assign(**(frame[numbers.columns] - low) / span) for frame in (training, test))
    return _mistakes(_fit(training, "income", "knn", {"neighbours": 1} | AS_GIVEN), test).mean()


FIGURES = {
    "prostate_ols_coefficients": lambda: _prostate_least_squares().values.tolist(),
    "prostate_ols_standard_errors": lambda: _prostate_least_squares().errors.tolist(),
    "prostate_ols_z": lambda: _prostate_least_squares().statistics.tolist(),
    "prostate_ols_errors": _prostate_errors,
    "prostate_ridge_slopes": lambda: engine.coefficients(_prostate_ridge()).values[1:].tolist(),
    "prostate_ridge_test_mse": lambda: _squared_errors(_prostate_ridge(), _prostate()[1]).mean(),
    "prostate_lasso_test_mse": _prostate_lasso_error,
    "vowel_linear": _vowel_indicator_errors,
    "vowel_lda": lambda: _vowel_errors("lda"),
    "vowel_qda": lambda: _vowel_errors("qda"),
    "vowel_logistic": lambda: _vowel_errors("logistic", UNPENALISED),
    "vowel_1nn": _vowels_right,
    "spam_logistic": _spam_error,
    "default_logistic_balance": lambda: _default_logistic("balance").values.tolist(),
    "default_logistic_balance_se": lambda: _default_logistic("balance").errors.tolist(),
    "default_logistic_full": lambda: _default_logistic("balance", "income", "student").values.tolist(),
    "default_logistic_full_se": lambda: _default_logistic("balance", "income", "student").errors.tolist(),
    "default_lda_confusion": lambda: _default_confusion(0.5),
    "default_lda_confusion_0.2": lambda: _default_confusion(0.2),
    "adult_1nn": _adult_error,
}
SLOW = {"adult_1nn"}
