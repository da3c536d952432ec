"""Every analysis, by each of its methods, since statsmodels and scipy load some of their parts only on first use."""

from typing import Any

import numpy as np

import engine
from engine.api.analyses import Result

ROWS = 120
ITEMS = ["first", "second", "third", "fourth"]
QUESTIONS: dict[str, list[dict[str, Any]]] = {
    "compare_groups": [
        *({"outcome": "first", "group": group, "ranks": ranks} for group in ("arm", "ward") for ranks in (False, True)),
        *({"outcome": outcome, "group": group} for outcome in ("died", "rare") for group in ("arm", "ward")),
    ],
    "paired": [
        *({"first": "first", "second": "second", "ranks": ranks} for ranks in (False, True)),
        {"first": "died", "second": "rare"},
    ],
    "correlation": [{"columns": ITEMS, "ranks": ranks} for ranks in (False, True)],
    "table_one": [{"columns": ["first", "days", "ward", "rare"], "group": "arm"}],
    "regression": [
        {"outcome": "first", "inputs": ["arm", "ward"], "interactions": [("arm", "ward")]},
        *({"outcome": outcome, "inputs": ["arm", "second"]} for outcome in ("died", "health", "falls")),
    ],
    "survival": [{"time": "days", "event": "died", "group": "arm", "times": [100]}],
    "cox": [{"time": "days", "event": "died", "inputs": ["arm", "first"]}],
    "reliability": [{"items": ITEMS}],
    "forecast": [{"date": "month", "value": "sales", "horizon": 6}],
}


def _invented() -> engine.Table:
    random, rows = np.random.default_rng(0), np.arange(ROWS)
    trait = random.normal(size=ROWS // 3).repeat(3)
    columns: dict[str, Any] = {name: trait + random.normal(size=ROWS) for name in ITEMS}
    columns |= {
        "family": [f"F{row // 3}" for row in rows],
        "arm": random.choice(["placebo", "drug"], ROWS),
        "ward": random.choice(["north", "south", "west"], ROWS),
        "died": np.where(trait + random.normal(0, 0.5, ROWS) > 0, "yes", "no"),
        "rare": np.where(rows % 20, "no", "yes"),
        "health": random.choice(["poor", "fair", "good", "very good", "excellent"], ROWS),
        "falls": random.poisson(np.exp(1 + trait)),
        "days": random.exponential(200, ROWS).round() + 1,
        "month": [f"{2010 + row // 12}-{row % 12 + 1:02}-01" for row in rows],
        "sales": 100 + rows + 20 * np.sin(rows * np.pi / 6) + random.normal(size=ROWS),
    }
    lines = (",".join(map(str, row)) for row in (columns, *zip(*columns.values(), strict=True)))
    return engine.read_source(engine.Source(text="\n".join(lines)))


def answers() -> dict[str, list[Result]]:
    """Each is asked with and without the families, as rows that belong together call for other methods."""
    related = _invented()
    tables = (engine.Table(tuple(each for each in related.columns if each.name != "family")), related)
    return {
        key: [engine.analyse(table, key, **options) for table in tables for options in QUESTIONS[key]]
        for key in engine.ANALYSES
    }
