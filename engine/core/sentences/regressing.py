"""Notes on regressions."""

SENTENCES = {
    "outcome_level_taken": "The odds are of {columns:names} being {event:q} ({rows:#row}) rather than {other:q}.",
    "outcome_order_taken": "The levels of {columns:names} were taken in the order {order}.",
    "outcome_taken_as_count": "{columns:names} looks like a count, so effects are rate ratios.",
    "level_left_out": (
        "Left out {rows:#row} with {level:q} in {columns:names}: {rows:it has|all have} {outcome}, so that level has "
        "no finite ratio."
    ),
    "subjects_modelled": (
        "{columns:names} shows that the {rows:,} rows come from {subjects:#subject}, so the model allows for their "
        "repeats."
    ),
    "subjects_do_not_repeat": "No value of {columns:names} has more than one row, so the rows count as independent.",
    "rows_may_share_subjects": (
        "Rows that agree in {columns:names} may be one subject's, which would make the intervals too narrow."
    ),
    "outcome_fixed_in_subjects": (
        "The outcome never changes within a subject, so no mixed model can be fitted; robust standard errors allow "
        "for the repeats instead."
    ),
    "codes_as_amount": "{columns:names} was taken as an amount.",
    "few_subjects": "With only {subjects:#subject}, robust intervals are approximate; they were widened to suit.",
    "few_per_coefficient": (
        "There are only {cases} for {width:#coefficient}. With under 10 for each, ratios tend to be exaggerated and "
        "their intervals are rough."
    ),
    "inputs_overlap": (
        "{columns:names} {columns:is|are} largely told by the other inputs (variance inflation up to "
        "{inflation:,.0f}), which widens the intervals."
    ),
    "tallies_not_weighed": (
        "{columns:names} seems to say how many cases each row stands for, but each row counted once here."
    ),
    "robust_errors_used": (
        "The residuals clearly differ in spread, so the intervals use robust standard errors ({kind}), which do not "
        "assume that it is equal. The estimates are unchanged."
    ),
    "negative_binomial_used": (
        "The counts are overdispersed, with {dispersion:n2} times the variance that Poisson regression assumes, so "
        "negative binomial regression was used."
    ),
    "counts_overdispersed": (
        "The counts are overdispersed, with {dispersion:n2} times the variance that Poisson regression assumes, so "
        "its intervals are too narrow."
    ),
    "odds_not_checked": "There are too few rows at each level to check that the odds are proportional.",
    "odds_not_proportional": (
        "The odds are not proportional ({p}), so each odds ratio is an average over the cuts between levels. A "
        "further table has them at each cut, without that assumption."
    ),
    "hazards_not_checked": "All the events came at one time, so proportional hazards could not be checked.",
    "hazards_not_proportional": (
        "The hazards are not proportional for {columns:names} ({p}), so {columns:its ratio is an average|their ratios "
        "are averages} over the follow-up.{more}"
    ),
    "hazards_not_proportional.periods": " A further table has the ratios for early and late apart.",
}
DIRECTIONS = {
    "outcome_taken_as_count": " If it is a score or a measurement, set Kind of outcome to a number.",
    "level_left_out": " Merge it with another to keep its rows.",
    "subjects_modelled": " To undo that, tick Treat rows as independent.",
    "rows_may_share_subjects": " If so, choose a column that names the subject.",
    "codes_as_amount": " If its few values are codes for groups, choose one to compare with.",
    "inputs_overlap": " Consider leaving one out.",
    "tallies_not_weighed": " If so, use a table with a row for each case.",
    "counts_overdispersed": " Choose negative binomial instead.",
}
