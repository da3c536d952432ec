import re

import numpy as np
import pytest
from scipy.special import expit, softmax

import engine
from tests.exported import model_of
from tests.invented import INPUTS, mixed_frame, table_of, train_mixed


def worked_out(line, frame):
    """The right-hand side, as a reader would take it. The frame's dates are at midnight."""
    days = frame.assign(days=(frame.seen - np.datetime64("1970-01-01")).dt.days)
    text = line.partition(" = ")[2].replace("seen (days)", "days").replace("×", "*").replace("²", "**2")
    text = re.sub(r"\[ward = (.*?)\]", lambda found: f"(ward == {found[1]!r})", text)
    text = re.sub(r"\[seen \(hour\) = (\d+):00 to (\d+):59\]", lambda found: str(int(found[1] == "00")), text)
    return eval(
        text, {name: days[name].to_numpy(object if name == "ward" else float) for name in [*INPUTS[:4], "days"]}
    )


@pytest.mark.parametrize(
    ("key", "task", "settings"),
    [
        ("least_squares", "regression", {"intercept": False}),
        ("ridge", "regression", {"degree": 2, "products": True}),
        ("lda", "classification", {"components": 3, "calibrate": False}),
    ],
)
def test_the_equation_gives_the_predictions(key, task, settings):
    model, frame = train_mixed(key, task, settings=settings, validation=None).model, mixed_frame(30, seed=1).dropna()
    expected, lines = model.predict(engine.Table.from_frame(frame)), engine.equation(model).splitlines()
    if task == "regression":
        assert worked_out(lines[0], frame) == pytest.approx(expected.values, abs=1e-6)
    else:
        scores = np.array([worked_out(line, frame) for line in lines[:3]])
        assert softmax(scores.T, axis=1) == pytest.approx(expected.probabilities, abs=1e-6)


def test_two_classes_give_the_probability_of_the_positive_one_and_the_threshold():
    model, frame = model_of("threshold"), mixed_frame(30, seed=1).dropna()
    score, probability, _, threshold, *_ = engine.equation(model).splitlines()
    assert probability == "probability that pair is a = 1 / (1 + exp(-score))" and "at least 0.9" in threshold
    expected = model.predict(engine.Table.from_frame(frame)).probabilities[:, 0]
    assert expit(worked_out(score, frame)) == pytest.approx(expected, abs=1e-6)


def test_a_plain_line_reads_plainly():
    table = table_of(x=[0.0, 1, 2, 3, 4], y=[5, 2.5, 0, -2.5, -5])
    model = engine.train(table, "y", "least_squares", inputs=["x"], task="regression", validation=None).model
    assert engine.equation(model) == "y = 5 - 2.5 × x\n\nFor a gap, use x = 2."
    with pytest.raises(engine.InputError, match="no equation"):
        engine.equation(model_of("qda"))


def test_a_scale_is_given_its_numbers():
    table = table_of(pain=["mild", "none", "severe"] * 3, y=[3.0, 1, 5] * 3)
    lines = engine.equation(engine.train(table, "y", "least_squares", task="regression", validation=None).model)
    assert lines.startswith("y = -1 + 2 × pain\n\npain is 1 for none, 2 for mild and 3 for severe.")


def test_rules_follow_the_threshold():
    table = table_of(x=[0.0] * 10 + [1.0] * 10, y=["no"] * 7 + ["yes"] * 3 + ["yes"] * 10)
    options = {"inputs": ["x"], "validation": None, "positive": "yes", "threshold": 0.2}
    assert (
        "is yes (30% of 10 rows)" in engine.rules(engine.train(table, "y", "cart", {"pruning": 0}, **options).model)[0]
    )
