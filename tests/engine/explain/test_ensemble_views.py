import numpy as np
import pytest

import engine
from tests.invented import labels, matrix_table, numbers

SETTINGS = {"random_forest": {}, "adaboost": {"max_depth": 3}, "gradient_boosting": {"early_stopping": False}}


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("key", SETTINGS)
def test_error_by_trees_is_the_error_of_training_that_many(key, classes):
    matrix, signal = numbers(rows=150)
    answers = labels(signal, classes) if classes else signal
    table = matrix_table(matrix, answers)
    runs = {
        n: engine.train(table, "y", key, SETTINGS[key] | {"trees": n}, validation=engine.KFold(3)) for n in (1, 4, 9)
    }
    seen, unseen = engine.run_views(runs[9])["error_by_trees"].draw(runs[9]).layers
    assert list(unseen.x) == list(range(1, 10))
    for count, run in runs.items():
        said = run.model.predict(table).values
        assert seen.y[count - 1] == pytest.approx(np.mean(100 * (said != answers) if classes else abs(said - answers)))
        assert unseen.y[count - 1] == pytest.approx(
            100 - 100 * run.scores["accuracy"] if classes else run.scores["mae"]
        )
