"""Writes the trial among the samples. Nobody in it is real, so the true effects are known."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

SAMPLE = Path(__file__).resolve().parents[1] / "resources" / "samples" / "simulated_trial.csv"
PATIENTS = 600
ODDS_RATIO, HAZARD_RATIO = 4.0, 0.65


def simulated() -> pd.DataFrame:
    random = np.random.default_rng(1)
    treated = random.permutation(PATIENTS) < PATIENTS / 2
    age = random.normal(62, 10, PATIENTS).round().clip(30, 90)
    male, smoker, advanced = (random.random(PATIENTS) < share for share in (0.52, 0.25, 0.4))
    marker = random.normal(50, 10, PATIENTS).round(1)
    log_odds = np.log(ODDS_RATIO) * treated + 0.35 * (marker - 50) - 0.05 * (age - 62) - 1.8 * advanced
    responded = random.random(PATIENTS) < expit(log_odds)
    hazard = 0.012 * HAZARD_RATIO**treated * np.exp(0.03 * (age - 62) + 0.7 * advanced + 0.3 * smoker)
    death, last_seen = random.exponential(1 / hazard), random.uniform(24, 60, PATIENTS)
    return pd.DataFrame(
        {
            "arm": np.where(treated, "drug", "placebo"),
            "age": age.astype(int),
            "sex": np.where(male, "male", "female"),
            "smoker": np.where(smoker, "yes", "no"),
            "stage": np.where(advanced, "advanced", "early"),
            "marker": marker,
            "responded": np.where(responded, "yes", "no"),
            "months": np.ceil(np.minimum(death, last_seen) * 10) / 10,
            "died": np.where(death < last_seen, "yes", "no"),
        }
    )


if __name__ == "__main__":
    simulated().to_csv(SAMPLE, index=False, lineterminator="\n")
