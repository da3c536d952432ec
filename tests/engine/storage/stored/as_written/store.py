"""Wrote the files in this folder with version 1 of the formats, in which no column had a meaning beyond its kind."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from engine.edits.formulas.formula import AddFormula
from engine.edits.history import History
from engine.edits.step import perform
from engine.storage.project import Project

HERE, ROWS = Path(__file__).parent, 60

if __name__ == "__main__":
    random = np.random.default_rng(0)
    cells = {
        "tick": ["1", ""],
        "cross": ["x", ""],
        "rating": [1, 2, 3, 4, 5, 99],
        "zip": [10115, 20095, 80331],
        "pain": ["mild", "moderate", "severe"],
        "signs": ["", "a", "b", "c", "a;b", "b;c", "c;a"],
        "seen": [f"2024-03-01 {hour}:30" for hour in range(10, 20)],
        "trip": ["1 mile", "2 miles", "5 miles"],
        "share": ["5%", "20%", "45%"],
    }
    frame = pd.DataFrame({name: random.choice(some, ROWS) for name, some in cells.items()})
    frame.assign(y=random.normal(size=ROWS).round(2)).to_csv(HERE / "rows.csv", index=False)
    history = History(replace(engine.read_table(HERE / "rows.csv"), source=None))
    history.add(*perform(AddFormula("sum", "rating + zip / 1000"), history.table))
    table = history.table
    run = engine.train(table, "y", "ridge", inputs=[*cells, "sum"])
    model = run.model
    engine.save_project(
        Project((history.track(),), {1: run}, table_to_predict=history.source), HERE / "ridge.fsproject"
    )
    engine.save_model(model, HERE / "ridge.fsmodel")
    (HERE / "ridge.json").write_text(json.dumps(model.predict(table).values.tolist()))
