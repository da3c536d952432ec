import numpy as np
import pandas as pd
import pytest

import engine
from engine.export.report.methods import methods_paragraph
from engine.training.thresholds import adopt_threshold
from engine.validation.splitters import (
    VALIDATIONS,
    HoldOut,
    KFold,
    LeaveOneOut,
    TestTable,
    TimeOrdered,
    TrainValidateTest,
)
from engine.version import __version__


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    dose = random.normal(size=60)
    frame = pd.DataFrame(
        {
            "dose": np.where(np.arange(60) < 3, np.nan, dose),
            "ward": ["north", "south", "east"] * 20,
            "weight": np.where(np.arange(60) < 58, 70 + 5 * dose + random.normal(size=60), np.nan),
            "days": random.exponential(50, 60).round(1) + 1,
            "ended": ["yes", "no", "no", "no"] * 15,
        }
    )
    return engine.Table.from_frame(frame, "trial.csv")


def paragraph(table, target, algorithm, settings=None, inputs=("dose", "ward"), **more):
    return methods_paragraph(engine.train(table, target, algorithm, settings, inputs, **more))


def test_it_gives_the_rows_scores_seed_and_version(table):
    run = engine.train(table, "weight", "least_squares", inputs=["dose", "ward"], seed=7)
    text, (low, high) = methods_paragraph(run), run.intervals["r2"]
    assert "60 rows and 5 columns. Excluding 2 rows with no recorded outcome left 58." in text
    assert f"R² was {run.scores['r2']:.3f} (95% CI {low:.3f} to {high:.3f}; baseline " in text
    assert text.endswith(f"Fitscope {__version__} with random seed 7.")
    assert "stratified" not in text and "one of" not in text
    assert "one of 3 models" in methods_paragraph(run, rivals=3)


def test_it_claims_only_the_preparation_that_was_done(table):
    assert "median, categories were dummy-coded with the commonest as reference and numbers were standardised" in (
        paragraph(table, "ended", "lda")
    )
    assert "standardised" not in paragraph(table, "ended", "knn", {"normalise": False})
    assert "missing" not in paragraph(table, "ended", "knn", inputs=["ward"])
    tree = paragraph(table, "ended", "cart")
    assert "left to the method" in tree and not any(word in tree for word in ("median", "dummy", "standardised"))
    bent = paragraph(table, "weight", "ridge", {"degree": 3, "components": 2})
    assert "powers up to degree 3" in bent and "2 principal components" in bent


def test_every_way_of_testing_is_described(table):
    expected = {
        engine.Automatic(): "by 5-fold cross-validation",
        KFold(4): "by 4-fold cross-validation, stratified by class.",
        KFold(5, group="ward"): "by 3-fold cross-validation, keeping rows with the same “ward” in one fold.",
        KFold(5, last_only=True): "on one held-out fold of 5 (12 rows)",
        HoldOut(0.25): "25% of the rows (15) held out",
        TrainValidateTest(
            0.3, 0.2
        ): "20% of the rows (12) held out for testing, stratified by class, with a further 30%",
        LeaveOneOut(): "leave-one-out",
        TimeOrdered("days", 4): "in the order of “days”, on successive blocks",
        TestTable(table): "on 60 rows of a separate table (trial.csv)",
        None: "fitted to all 60 rows and not tested",
    }
    assert set(map(type, expected)) >= set(VALIDATIONS)
    for validation, words in expected.items():
        text = paragraph(table, "ended", "naive_bayes", validation=validation)
        assert words in text and ("the accuracy was" in text.lower()) == (validation is not None)


def test_a_search_says_what_it_saw(table):
    def tuned(validation):
        vary = {"neighbours": [3, 5]}
        return methods_paragraph(engine.tune(table, "ended", "knn", inputs=["dose"], validation=validation, vary=vary))

    nested, single = tuned(KFold(3)), tuned(HoldOut())
    assert "grid search over neighbours tried 2 combinations" in nested and "nested" in nested
    assert "did not see the test rows" in single and "nested" not in single
    run = engine.find_best(table, "weight", 1, inputs=["dose"])
    found = methods_paragraph(run)
    assert f"given up to 1 s, that tried {len(run.search.attempts)} model" in found
    assert "may choose another model" in found


def test_a_blend_names_its_members(table):
    members = [
        {"algorithm": "knn", "settings": {"neighbours": 7}, "weight": 0.25},
        {"algorithm": "lda", "settings": {}, "weight": 0.75},
    ]
    text = paragraph(table, "ended", "blend", {"members": members})
    assert "nearest neighbours (k-NN; neighbours: 7) at 25% and linear discriminant (LDA) at 75%" in text


def test_a_threshold_picked_on_the_test_is_owned_up_to(table):
    run = engine.train(table, "ended", "lda", inputs=["dose"], threshold=0.3)
    assert "probability was 0.3 or more" in methods_paragraph(run) and "by the cost" not in methods_paragraph(run)
    assert "by the cost" in methods_paragraph(adopt_threshold(0.2, run, miss=3))


def test_survival_clusters_and_samples(table):
    survival = paragraph(table, "days", "survival_forest", {"trees": 10}, event="ended")
    assert "until “ended” was “yes”, with 15 events and 45 censored rows" in survival and "Harrell" in survival
    clusters = paragraph(table, None, "kmeans")
    assert "mean silhouette" in clusters and not any(word in clusters for word in ("outcome", "held", "training"))
    assert "A random sample of 30 rows" in paragraph(table, "ended", "lda", sample=30)
