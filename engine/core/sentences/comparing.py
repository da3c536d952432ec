"""Notes on any analysis, and on comparing groups, pairs and columns."""

_WAY_BACK = " If each row is another subject, set Subject to None."

SENTENCES: dict[str, str] = {
    "rows_with_gaps_left_out": "Left out {rows:#row} with a gap in {columns:names}; {left:,} {left:is|are} used.",
    "unranked_answers_as_gaps": (
        "In {columns:names}, {labels:names} {labels:has|have} no place in the order, and {labels:counts|count} as a "
        "gap ({rows:#answer})."
    ),
    "rows_stand_for_cases": "{columns:names} counts the cases that each row stands for: {rows:#row} make {cases:,}.",
    "lone_groups_left_out": (
        "In {columns:names}, {levels:names} {levels:is|are} left out, as one {unit} cannot show how a group varies."
    ),
    "pairs_with_reference": "With {groups} groups, each is compared only with {level:q}, not with every other.",
    "ranks_for_order": "{columns:names} runs from {ends[0]:q} up to {ends[1]:q}, so it is compared by ranks.",
    "ranks_for_skew": (
        "With heavy skew in {columns:names} and as few as {rows} values, a test of means would be unreliable, so ranks "
        "are used."
    ),
    "ranks_for_no_spread": (
        "A test of means needs spread, which a group or the changes lack in {columns:names}, so ranks are used."
    ),
    "exact_test_for_small_counts": "Some counts are too small for chi-squared, so Fisher's exact test is used.",
    "exact_test_for_few_changes": "Only {pairs:#pair} changed, so the exact form of McNemar's test is used.",
    "subjects_averaged": (
        "By {columns:names}, the {rows:,} rows are of {subjects:#subject}. Each counts once, with the mean of their "
        "rows."
    ),
    "subjects_matched": (
        "By {columns:names}, the same {subjects:#subject} are in every group, so each is compared with themselves."
    ),
    "subjects_averaged_in_groups": "Where {columns:names} repeats within a group, the mean of those rows is used.",
    "unmatched_left_out": "Left out {subjects:#subject} ({rows:#row}) of {columns:names} with no value in some group.",
    "subjects_clustered": (
        "By {columns:names}, the {rows:,} rows are of {subjects:#subject}; the intervals and p values allow for that."
    ),
    "few_clusters": "With only {subjects} subjects in {columns:names}, the intervals may be too narrow.",
    "first_rows_described": (
        "By {columns:names}, the {rows:,} rows are of {subjects:#subject}, so only the first row of each is used."
    ),
    "shared_subjects_untested": "By {columns:names}, some subjects are in several groups, so there are no p values.",
    "one_group_described": "Every row has {level:q} in {columns:names}, so there are no groups to compare.",
    "columns_not_described": "Left out {columns:names}.",
    "no_order_to_rank": "{columns:names} has no order, so ranks were not used.",
    "labels_as_amounts": "{columns:names} is taken to run from {ends[0]:q} up to {ends[1]:q}.",
    "constant_not_correlated": "Left out {columns:names}, which {columns:does|do} not vary.",
    "pairwise_rows": (
        "Each pair uses the rows that have both values: gaps in {columns:names} leave out up to {rows:,} of {total:,}."
    ),
    "pairs_untested": "For {pairs:#pair}, too few rows have both values, or those do not vary.",
    "spearman_for_extremes": (
        "A few extreme values in {columns:names} would rule Pearson's correlation, so Spearman's is used where they do."
    ),
    "extremes_rule_pearson": "Extreme values in {columns:names} sway Pearson's correlation.",
}
DIRECTIONS = {
    **dict.fromkeys(("subjects_averaged", "subjects_matched", "subjects_clustered", "first_rows_described"), _WAY_BACK),
    "ranks_for_skew": " “Keep to the values” goes back to means.",
    "shared_subjects_untested": " “Do groups differ?” allows for that.",
    "spearman_for_extremes": " “Keep to the values” goes back to Pearson's.",
    "extremes_rule_pearson": " “Use ranks” resists them.",
    "no_order_to_rank": " Put its labels in order first.",
}
