"""Made edits.fsproject, which has the steps that the first examples lack."""

import json
from pathlib import Path

import engine
from engine.edits.conditions import Condition
from engine.edits.formulas.formula import AddFormula, ReplaceByFormula
from engine.edits.ordering import OrderLabels
from engine.edits.repeating import repeat_steps
from engine.edits.reshaping import ToLong, ToWide
from engine.edits.rows import FilterRows
from tests.projects import digest_of, project_with

STEPS = (
    FilterRows((Condition("shop", "one_of", values=("x", "y", "z")), Condition("first", "top", "2"))),
    OrderLabels("shop", ("z", "y")),
    ToLong(("shop",), "visit", "sales"),
    ReplaceByFormula("sales", "sales * 10"),
    AddFormula("rise", "sales - PREVIOUS(sales, visit, shop)"),
    ToWide(("shop",), "visit", ("rise",)),
)

if __name__ == "__main__":
    raw = engine.read_source(engine.Source(text="shop,first,last\nw,9,1\nx,1,2\ny,3,7\nz,5,6\n"))
    project = project_with(
        repeat_steps(STEPS, raw)[0],
        form={"target": "last", "task": "regression", "algorithm": "ridge", "validation": engine.Automatic()},
    )
    path = Path(__file__).with_name("edits.fsproject")
    engine.save_project(project, path)
    path.with_suffix(".json").write_text(json.dumps(digest_of(project)) + "\n")
