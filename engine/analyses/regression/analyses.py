"""The regressions, as the Analyse page lists them."""

from engine.analyses.analysis import Analysis
from engine.analyses.regression.cox import explain_times
from engine.analyses.regression.explaining import explain_outcome
from engine.analyses.regression.options import cox_further, cox_options, regression_further, regression_options

_FAMILIES_BY_NAME = {
    "Linear regression": "linear",
    "Logistic regression": "logistic",
    "Ordinal regression": "ordinal",
    "Proportional odds": "ordinal",
    "Poisson regression": "poisson",
    "Negative binomial regression": "negative_binomial",
}
REGRESSIONS: tuple[Analysis, ...] = (
    Analysis(
        "regression",
        "What explains this outcome?",
        "How each input goes with an outcome, with the other inputs held fixed.",
        (
            *("Linear regression", "Multiple regression", "Logistic regression", "Ordinal regression"),
            *("Proportional odds", "Poisson regression", "Negative binomial regression", "Two-way ANOVA", "ANCOVA"),
            *("Mixed model", "Repeated measures", "GEE", "Interaction", "Subgroup analysis", "Adjusted odds ratio"),
            "Forest plot",
        ),
        "function-variant",
        explain_outcome,
        regression_options,
        ("outcome", "inputs"),
        regression_further,
        {name: {"family": family} for name, family in _FAMILIES_BY_NAME.items()},
    ),
    Analysis(
        "cox",
        "What goes with how soon it happens?",
        "How each input goes with the time to an event, with the other inputs held fixed.",
        ("Cox regression", "Proportional hazards", "Hazard ratio", "Schoenfeld residuals", "Forest plot"),
        "timer-sand",
        explain_times,
        cox_options,
        ("time", "event", "inputs"),
        cox_further,
    ),
)
