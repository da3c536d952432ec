"""CatBoost or AutoGluon on one table. It runs in their own Python, as AutoGluon needs an older pandas than we do.

    python rivals.py RIVAL FOLDER TASK SECONDS

It reads train.parquet and test.parquet, whose last column is the target, and writes answer.json beside them.
"""

import json
import sys
import time
from pathlib import Path

import pandas as pd


def catboost(train, test, classes, seconds, folder):
    from catboost import CatBoostClassifier, CatBoostRegressor

    labels = list(test.select_dtypes("category").columns)
    inputs, test = (each[test.columns].astype(dict.fromkeys(labels, str)) for each in (train, test))
    model = (CatBoostClassifier if classes else CatBoostRegressor)(verbose=0, allow_writing_files=False)
    started = time.perf_counter()
    model.fit(inputs, train.iloc[:, -1], cat_features=labels)
    taken = time.perf_counter() - started
    return (model.predict_proba(test), list(model.classes_), taken) if classes else (model.predict(test), None, taken)


def autogluon(train, test, classes, seconds, folder):
    from autogluon.tabular import TabularPredictor

    target = train.columns[-1]
    kind = "regression" if not classes else "binary" if train[target].nunique() == 2 else "multiclass"
    metric, fewest = "log_loss" if classes else "rmse", {"label_count_threshold": 1}
    model = TabularPredictor(target, kind, metric, str(folder / "models"), verbosity=0, learner_kwargs=fewest)
    started = time.perf_counter()
    model.fit(train, time_limit=seconds)
    taken = time.perf_counter() - started
    outputs = model.predict_proba(test) if classes else model.predict(test)
    return outputs.to_numpy(), list(outputs.columns) if classes else None, taken


def main(rival, folder, task, seconds):
    train, test = (pd.read_parquet(Path(folder, f"{part}.parquet")) for part in ("train", "test"))
    fit = {"catboost": catboost, "autogluon": autogluon}[rival]
    outputs, classes, taken = fit(train, test.iloc[:, :-1], task == "classification", float(seconds), Path(folder))
    Path(folder, "answer.json").write_text(json.dumps([outputs.tolist(), classes, taken]))


if __name__ == "__main__":
    main(*sys.argv[1:])
