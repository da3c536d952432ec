"""Adds an example of a method's model here: python -m tests.engine.storage.stored.store KEY TASK [NAME=VALUE]...

Examples stand for what users have saved, so one that has been released is never rewritten.
"""

import json
import sys
from pathlib import Path

import engine
from engine.storage.model_file import MODEL_FORMAT
from tests.invented import mixed_frame, train_mixed

if __name__ == "__main__":
    key, task, *pairs = sys.argv[1:]
    path = Path(__file__).with_name(f"{key}-{task}-{MODEL_FORMAT.version}.fsmodel")
    if path.exists():
        sys.exit(f"{path.name} is already stored.")
    given = dict(pair.split("=", 1) for pair in pairs)
    settings = {name: json.loads(text) if text.startswith("[") else text for name, text in given.items()}
    run = train_mixed(
        key, task, mixed_frame(40), settings=settings, **({"target": "days"} if "target_scale" in settings else {})
    )
    engine.save_model(run.model, path)
    result = run.model.predict(engine.read_table(path.with_name("rows.csv")))
    outputs = next(each for each in (result.probabilities, result.codes, result.values) if each is not None)
    path.with_suffix(".json").write_text(json.dumps(outputs.round(9).tolist()) + "\n")
