"""Notes on scales and forecasts."""

SENTENCES: dict[str, str] = {
    # Scales
    "items_numbered": "In {columns:names3}, the answers count from {lowest:q} = {low} to {highest:q} = {high}.",
    "answers_off_scale": (
        "{answers:#answer} in {columns:names3}, such as {example:q}, {answers:is|are} not on the scale, and "
        "{answers:counts as a gap|count as gaps}."
    ),
    "items_reversed": "{names} {columns:runs|run} the other way from the rest, and {columns:was|were} reversed.",
    "items_reversed_as_chosen": "{names} {columns:was|were} reversed, as you chose.",
    "items_opposed": "{columns:names} {columns:runs|run} against the rest, which lowers alpha.",
    "items_weak": (
        "{columns:names} {columns:has|have} little in common with the rest, with a correlation under {least}."
    ),
    "items_redundant": (
        "Some of {columns:names} can be worked out exactly from the others, which inflates alpha; leave out any copy "
        "or total. Omega and the factors cannot be found until then."
    ),
    "items_unlike": (
        "{wide:q} varies {ratio:n2} times as much as {narrow:q}, and weighs more in alpha; look for another unit, or a "
        "code such as 99. With equal weights alpha is {alpha:.2f}, and the score uses those."
    ),
    "scale_few_rows": "With only {rows:#row}, omega, the loadings and the number of factors are rough.",
    "scale_too_few_rows": "Omega and the factors need more rows than there are questions.",
    "scale_two_items": "Omega and the loadings need at least three questions.",
    "scale_subjects_repeat": (
        "The {rows:,} rows come from {subjects:,} subjects, going by {columns:names}, so the intervals and the number "
        "of factors allow for only {subjects:,} independent rows."
    ),
    "several_factors": (
        "The questions seem to measure {factors} different things, which one score would blur; see the loadings, and "
        "try each set by itself."
    ),
    "factors_unsettled": "The model with {factors:#factor} did not settle on a possible answer, so {lost} not shown.",
    # Forecasts
    "rows_gathered": "The {rows:,} rows were gathered into the {summary} of {columns:names} for each {noun}.",
    "uneven_weeks": (
        "The rows are weekly, so some months have four weeks and others five, which the forecast takes for chance."
    ),
    "closed_days": "No row falls on {days:listed}, so only the other days are forecast.",
    "closed_days_with_rows": (
        "Only {rows:#row} {rows:falls|fall} on {days:listed}, and {rows:was|were} left out; only the other days are "
        "forecast."
    ),
    "first_period_left_out": (
        "The first {noun}, {name}, is covered only in part, so its {rows:#row} {rows:was|were} left out."
    ),
    "last_period_left_out": (
        "The last {noun}, {name}, looks unfinished, so its {rows:#row} {rows:was|were} left out and it is forecast "
        "instead."
    ),
    "stray_dates_left_out": (
        "Left out {rows:#row} whose {columns:names} lies far from all the rest, such as {example}; look for a slip."
    ),
    "old_periods_left_out": "The forecast uses the periods from {first} on, leaving out {rows:#older row}.",
    "periods_as_zero": (
        "{periods} ({count:|the first is }{first}) {count:has no rows and counts|have no rows and count} as zero."
    ),
    "periods_estimated": (
        "{periods} ({count:|the first is }{first}) {count:has no value and was|have no value and were} "
        "estimated from those on either side."
    ),
    "season_unseen": "A season cannot be judged well from {past}; that takes at least {needed}.",
    "forecast_untested": "With only {past}, the forecast could not be tested on the past; treat it as a rough guess.",
    "naive_not_beaten": "On the past, the {name} ({meaning}) did about as well or better, so this one adds little.",
    "intervals_widened": (
        "On the past, the 95% intervals held {held:%} of the values, so these were made {factor:.2f} times as wide."
    ),
    "horizon_untested": "With {past} to go on, the forecast could be tested only {tested} ahead.",
}
DIRECTIONS = {
    "items_reversed": " Check that against the wording, or choose under Reverse.",
    "items_opposed": " See Reverse.",
    "rows_gathered": " Period and Rows in one period change that.",
    "uneven_weeks": " Set Period to Week for a closer one.",
    **dict.fromkeys(("periods_as_zero", "periods_estimated"), " Empty periods changes that."),
}
