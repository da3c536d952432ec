"""Notes on edits, and on matching a table to a model's inputs."""

SENTENCES: dict[str, str] = {
    # Edits
    "column_renamed": "{old:q} is now named {columns:names}.",
    "columns_removed": "Removed {names:names}, leaving {left:#column}.",
    "kind_changed": "{columns:names} is now read as {kind}.",
    "kind_changed_with_gaps": (
        "{columns:names} is now read as {kind}, with gaps in place of {cells:#cell} such as {example:q}."
    ),
    "formula_added": "Added the {kind} column {columns:names}{gaps}.",
    "formula_unanswered": (
        "Added the {kind} column {columns:names}{gaps}; the formula has no answer in {rows:#row} with "
        "nothing missing, such as row {first:,}."
    ),
    "formula_replaced": "Replaced {columns:names}, now a {kind} column{gaps}.",
    "formula_replaced_unanswered": (
        "Replaced {columns:names}, now a {kind} column{gaps}; the formula has no answer in {rows:#row} with "
        "nothing missing, such as row {first:,}."
    ),
    "labels_merged": "Changed {rows:#row} of {columns:names}, which had {before:#label} and now has {after:,}.",
    "labels_ordered": "The order of {columns:names} is now {levels:names}.",
    "bins_added": "Added {columns:names}, with {count:#bin}: {bins:listed}.",
    "gaps_filled_with_value": "Filled {gaps:#gap} in {columns:names} with {value:q}.",
    "cell_edited": "In row {row:,}, {columns:names} changed from {before} to {after}.",
    "rows_labelled": "Labelled {rows:#row} {label:q} in {columns:names}.",
    "rows_removed": "Removed {rows:#row}, leaving {left:,}.",
    "rows_with_gaps_removed": "Removed {rows:#row}, leaving {left:,}; {gaps:,} of those removed had a gap in {where}.",
    "rows_grouped": "{rows:#row} became {groups:#group}.",
    "made_long": "Stacked {stacked:#column} into {columns:names}, making {rows:#row}{dropped}{doubt}.",
    "made_wide": "{before:#row} became {rows:,}, with {added:#new column}{lost}.",
    "table_appended": "Added {rows:#row} from {table}, making {total:,}{lone}{mixed}.",
    "table_joined": "{matched:,} of {rows:#row} found a match{unmatched}{unused}.",
    "step_left_out": "Step {step} ({title}) was left out. {refusal}",
    "step_failed": "Step {step} ({title}): {refusal}",
    "step_not_repeatable": "Step {step} ({title}) cannot be repeated. {refusal}",
    # Pivot tables
    "pivot_rows": "From {rows:#row}.",
    "pivot_dates": "{name:q} runs from {first} to {last}.",
    "pivot_percentages": "Each percentage is of {base}.",
    "pivot_totals": "Each Total is the same summary of all its rows together.",
    "gaps_not_summarised": "Gaps were left out of the summaries of {gaps:counts}.",
    # A model's inputs
    "empty_inputs": "{columns:names} {columns:is|are} empty, so {columns:it was|they were} left out.",
    "constant_inputs": (
        "{columns:names} {columns:has|have} the same value in every row, so {columns:it was|they were} left out."
    ),
    "text_inputs": (
        "{columns:names} {columns:is|are} names, codes or other text, different in most rows, so {columns:it "
        "was|they were} left out."
    ),
    "text_read_as_words": (
        "{columns:names} {columns:is|are} free text, so the model learned from {columns:its|their} words and word "
        "pairs. Saved, it lists those found in three or more rows, and none of the texts."
    ),
    "texts_cut_short": "Some texts in {columns:names} are very long, and only their first {most:,} characters count.",
    "export_lacks_words": "The word score of {columns:names} comes from the text, and only Fitscope can work it out.",
    "input_without_words": "{columns:names} holds numbers or dates, but in training it was free text.",
    "id_inputs": (
        "{columns:names} {columns:looks like an ID, which says|look like IDs, which say} nothing about new "
        "rows, so {columns:it was|they were} left out."
    ),
    "columns_derived": "Prepared {columns:names} by the same steps as in training.",
    "assumed_unedited": (
        "{columns:names} was taken to be as in the raw file, before its names or labels were given new "
        "meanings; if this file has already been edited, predict the raw one instead."
    ),
    "assumed_replaced": (
        "{columns:names} was taken to have been changed by its formula already, as this table has other columns that "
        "the steps make; if it was not, remove those columns."
    ),
    "replaced_since_training": (
        "In {table}, {columns:names} was not changed by the same formulas as in training; check that it still means "
        "what it did there."
    ),
    "no_earlier_row": (
        "{rows:#row} {rows:has|have} no earlier row in this table for {columns:names} to look back at, so a prediction "
        "is less sure there; include the period before, if there was one."
    ),
    "no_earlier_row.in_short": "no earlier row: {name}",
    "answers_not_replaced": "A formula changed {target:q} in training, and cannot be repeated on this table.",
    "reasons_added": (
        "Each effect estimates how far its reason moves {measure} from the average. It describes the model, and is "
        "no proof of a cause."
    ),
    "stand_in_column": "{source:q} was used as the model's {columns:names}.",
    "input_all_gaps": "{columns:names} is empty in all {rows:#row}.",
    "input_without_time": "{columns:names} has no time of day, as it had in training, so it counts as midnight.",
    "input_blank_as_unticked": "In {columns:names}, an empty cell was read as not ticked.",
    "input_gap_codes": "In {columns:names}, {codes} stood for no answer, and was read as a gap.",
    "input_decimal_mark": (
        "In {columns:names}, numbers that can be read in two ways were read in the way that suits the "
        "model's training table."
    ),
    "input_unit_converted": (
        "In {columns:names}, {given} were converted to {meant} as in training, so that {before} became {after}."
    ),
    "labels_read_as": "In {columns:names}, the model read {pairs:listed}.",
    "neither_yes_nor_no": "In {columns:names}, {labels:names} is neither yes nor no, and became a gap.",
    "unseen_labels": "{columns:names} holds {labels:names}, which training never saw; a prediction is less sure there.",
    "unseen_labels_in_rows": (
        "{columns:names} holds {labels:names}, which training never saw, in {rows}; a prediction is less sure there."
    ),
    "input_out_of_range": (
        "{columns:names} is far outside its training range ({span}), at {value}; check the value and its "
        "unit, as the model is guessing there."
    ),
    "input_out_of_range_in_rows": (
        "{columns:names} is far outside its training range ({span}) in {rows}, at {value}{count:| for one}; "
        "check the value and its unit, as the model is guessing there."
    ),
    "more_inputs_out_of_range": "Values in {columns:names} are far outside training too.",
    # Parts of the above
    "a_gap": "a gap",
    "formula_gaps": ", with {gaps:#gap}",
    "formula_first_rows": "; {rows:#row} {rows:has|have} no earlier one",
    "gaps_given_no_row": "; {gaps:#gap} got no row",
    "stacked_kinds_differ": "; {one:q} and {other:q} differ in kind, so all the values are now labels",
    "stacked_units_differ": "; their units differ ({units:listed}), and were not converted",
    "columns_left_behind": "; removed {names:names}",
    "columns_in_one_table": "; only one of the tables has {names:names}, so the other's rows have gaps there",
    "columns_from_steps": (
        "; only one of the tables has {names:names}, so the other's rows have gaps there (File ▸ Add rows from files "
        "takes your steps on the new rows too)"
    ),
    "columns_of_two_kinds": "; the tables differ in the kind of {names:names}, now read as labels",
    "unmatched_rows_kept": "; {rows:,} did not, such as {example} (kept with gaps)",
    "unmatched_rows_removed": "; {rows:,} did not, such as {example} (removed)",
    "other_rows_unmatched": "; {rows:#row} of {table} matched nothing",
    "label_as_label": "{label:q} as {known:q}",
    "label_as_flag": "{label:q} as {flag:d}",
}
