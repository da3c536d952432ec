"""Made formulas.*, with a Fitscope of format 1: formulas whose text a spreadsheet would read in another way."""

import json
from pathlib import Path

import engine
from engine.edits.formulas.formula import AddFormula
from engine.edits.history import History
from engine.edits.step import perform
from engine.storage.project import Project

FORMULAS = [
    "=EXP(-a ^ 2)",
    "b^a^2 + 2^-a^2 * -b",
    "1 - a^2 - -b^2 + 2^+a^2",
    'IF(−[a]^2 < -1; 1; 0) * (-b)^2 + ("-a^2" = "x")',
    "--a^2 + -(a + 1)^2^50% + -ABS(-a^2)^2",
    "INT(a * 100) + 100 * MOD(b, 0.1)",
    '"dose " & b * 3',
]
RAW = "a,b,y\n" + "".join(
    f"{(0.29, 0.57, 1.15, 1.5)[n % 4]},{(0.1, 0.3, 0.7)[n % 3]},{n * n % 11}.5\n" for n in range(36)
)

if __name__ == "__main__":
    raw = engine.read_source(engine.Source(text=RAW))
    history, names = History(raw), [f"f{place}" for place in range(len(FORMULAS))]
    for name, formula in zip(names, FORMULAS, strict=True):
        history.add(*perform(AddFormula(name, formula), history.table))
    run = engine.train(history.table, "y", "ridge", {"penalty": 1}, names[:-1], "regression")
    engine.save_project(Project((history.track(),), {1: run}), "formulas.fsproject")
    engine.save_model(run.model, "formulas.fsmodel")
    cells = {name: history.table[name].texts().to_pylist() for name in names}
    Path("formulas.json").write_text(json.dumps({"cells": cells, "values": run.model.predict(raw).values.tolist()}))
