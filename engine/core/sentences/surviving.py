"""Notes on the time to an event."""

SENTENCES: dict[str, str] = {
    "other_endings_censored": (
        "In {columns:names}, {others:names} all count as censored. If one of them rules the event out, as another "
        "cause of death does, the curves overstate how many have the event."
    ),
    "rival_ending_censored": (
        "{other:q} counts as censored, as if those rows could still have the event, so the curves overstate how many "
        "have it. Of all the rows, {share} did."
    ),
    "zero_times_kept": "{columns:names} is 0 in {rows:#row}, which {rows:is|are} kept; an event there counts at once.",
    "groups_cut_at_quartiles": (
        "{columns:names} has many values, so it was cut at its quartiles into {groups} groups. Cox regression can use "
        "it uncut."
    ),
    "survival_subjects_once": (
        "The {rows:,} rows repeat the same time and event for each of {subjects:,} values of {columns:names}, so each "
        "was counted once."
    ),
    "survival_subjects_repeat": (
        "The {rows:,} rows come from {subjects:,} values of {columns:names}, which the intervals and any test allow "
        "for. Each row still counts as followed from time 0, so they must not be stretches of one follow-up."
    ),
    "group_without_events": "{groups:names} had no events, so {groups:its curve has|their curves have} no interval.",
    "median_not_reached": (
        "The median is not reached for {groups:names}: more than half were still free of the event when follow-up "
        "ended."
    ),
    "time_beyond_follow_up": "Nothing is known at {moment} for {groups:names}, whose follow-up ended by {last}.",
    "few_at_risk": "At {moment}, few rows are still at risk in {groups:counts}, so the share there is rough.",
    "no_log_rank": (
        "The groups of {columns:names} cannot be tested, as too few rows or subjects were at risk side by side when "
        "the events happened."
    ),
    "log_rank_permuted": (
        "Only {expected:n2} events were expected in one group, so p comes from a permutation (exact) test; the usual "
        "chi-squared approximation gives {usual}."
    ),
    "log_rank_rough": (
        "Only {expected:n2} events were expected in one group of {columns:names}, so the log-rank p is approximate."
    ),
    "survival_curves_cross": (
        "The curves cross, so the log-rank test can miss a real difference; compare the groups at chosen times."
    ),
    "predicted_beyond_follow_up": (
        "No chance is given at {moments:listed}, as {columns:names} went no further than {last:n} in training."
    ),
    "predicted_beyond_last_event": (
        "No chance is given at {moments:listed}: this model was saved without its length of follow-up, and knows "
        "nothing beyond {last:n}. Train it again to reach the end of follow-up."
    ),
}
