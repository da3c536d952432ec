"""Notes on reading a file."""

_WHICH_ROWS = "({rows:row|the first is row} {first:,}{example})"
_RETYPE = "correct them unless they mean “not known”, or make the column a category if it holds codes"


def _left_out(what: str, advice: str = "") -> str:
    return "{rows:#row} " + what + " {rows:was|were} left out " + _WHICH_ROWS + (advice and f"; {advice}") + "."


def _cells(finding: str, advice: str = "") -> str:
    ending = advice and "{advised:; " + advice + "|}"
    return "In {columns:names}, " + finding + " ({cells:#cell}{example})" + ending + "."


# Each is also said, with no warning, where the file's other columns settle it.
_GUESSES = {
    "comma_as_thousands": "the comma could be a decimal mark but was read as grouping thousands",
    "comma_as_decimal": "the comma could be grouping thousands but was read as the decimal mark",
    "dot_as_decimal": "the dot could be grouping thousands but was read as the decimal mark",
    "dot_as_thousands": "the dot could be a decimal mark but was read as grouping thousands",
    "guessed_day_first": "dates could be month first but were read day first",
    "guessed_month_first": "dates could be day first but were read month first",
}

SENTENCES: dict[str, str] = {
    # The file
    "encoding_used": "The text was read as {encoding}{example}; if letters look wrong, choose another encoding.",
    "files_joined": "The rows of {files:#file} were put together, and {columns:names} says where each came from.",
    "files_differ": (
        "{one} and {other} do not have the same columns: {names:names} {names:is|are} in only one. Open them one at a "
        "time, and use Append or Join."
    ),
    "file_sampled": (
        "Only a random sample was read: {rows:,} of {among:#row}. Counts and totals are those of the sample."
    ),
    "in_files": "{files:names2}: {text}",
    "likewise_in_files": " Likewise in {files:names2}.",
    "nul_characters": "The file was read without its {count:#invisible NUL character}.",
    "spaces_as_separator": "Spaces were read as the separator between columns.",
    "quoted_rows_split": "Each row was one quoted cell, and was split into columns.",
    "unevenly_aligned": (
        "The rows seem to be lined up with spaces but have unequal numbers of cells, so each was read as one "
        "cell; export the table again as CSV."
    ),
    "swallowed_rows": (
        "Whole rows seem to lie inside {cells:#quoted cell}, such as {example:q}; check for a stray quotation mark."
    ),
    "stray_quotes": (
        "Quotation marks that do not enclose a whole cell were kept as text in {cells:#cell}, such as {example:q}."
    ),
    "unused_sheet_option": "The choice of {sheet:q} was not used, as only a workbook has sheets.",
    "unused_column_options": "The choices for {names:names} were not used, as no column has such a name.",
    "other_sheets": "The {noun} {sheet:q} was read; there {others:is|are} also {others:names}.",
    "merged_cells": (
        "Cells merged downwards were repeated in each of their rows ({cells:#cell}, such as {example:q} in "
        "column {column}, row {row:,})."
    ),
    "uncalculated_formulas": (
        "The workbook stores no result for {count:#formula}, such as that in {cell}, which leaves gaps; open "
        "it in a spreadsheet program and save it again."
    ),
    "stray_cells": "{count:#cell} far from the table {count:was|were} left out ({count:|the first is }{cell}).",
    "columns_without_text": "{names:names} {names:holds|hold} neither numbers nor text, and {names:was|were} left out.",
    "zoned_columns": "The times in {names:names} were converted to UTC.",
    "sheet_errors_unknown": (
        "In this kind of workbook, any error such as #DIV/0! reads as an empty cell and any code loses its "
        "leading zeros; save it as .xlsx to keep them."
    ),
    # Its columns
    "headings_joined": "The headings in rows {upper:,} and {lower:,} were joined, as in {example:q}.",
    "grid_headings": "{count:,} headings repeat a question, so the part in brackets names each: {columns:names1}.",
    "no_header": "The first row looks like data, not names, so the columns became {names}.",
    "numeric_header": "Row {row:,} was read as the column names although it is mostly numbers or dates.",
    "recurring_header": "Row {row:,} was read as the column names although some of its words come again below.",
    "row_labels": "The rows have one cell more than there are column names, so the first was read as a row label.",
    "unnamed_columns": "{count:#column} had no name and became {columns:names}.",
    "repeated_names": "{count:#column} repeated an earlier name and became {columns:names}.",
    "blank_columns_skipped": "The table was read without its {count:#empty, unnamed column}.",
    "empty_columns": "There are no values in {columns:names}.",
    "side_table": "{columns:names} stand apart and end early, and may be another table; if so, remove them.",
    # Its rows
    "rows_above_table": _left_out("above the table"),
    "subheading_rows": _left_out("of units or headings under the column names"),
    "repeated_header_rows": _left_out("repeating the column names"),
    "footer_totals": _left_out("of totals or other figures below the table"),
    "footer_notes": _left_out("of notes below the table"),
    "comment_rows": _left_out("of comments or page headings"),
    "blank_rows": _left_out("with nothing in any cell"),
    "rows_after_last": _left_out("after the chosen last row"),
    "another_table": _left_out("of another table", "one table is read at a time"),
    "other_tables": _left_out("of {tables} other tables", "one table is read at a time"),
    "total_rows": _left_out("with the total of other rows"),
    "overlong_rows_joined": (
        "There are more cells than column names in {rows:#row} "
        f"{_WHICH_ROWS}, so those that seem to be one cell were joined; check them."
    ),
    "overlong_rows_cut": (
        "There are more cells than column names in {rows:#row} "
        f"{_WHICH_ROWS}, so the last were left out; check that the values stand under the right names."
    ),
    "overlong_rows_kept": (
        "There are more cells than column names in {rows:#row} "
        f"{_WHICH_ROWS}; check that the values stand under the right names."
    ),
    "short_rows": (
        f"There are fewer cells than column names in {{rows:#row}}, so the last columns have gaps there {_WHICH_ROWS}."
    ),
    "uneven_rows": (
        "The number of cells is unusual in {rows:#row} "
        f"{_WHICH_ROWS}; check that the values stand in the right columns."
    ),
    "copied_rows": (
        "{rows:#row} {rows:repeats|repeat} an earlier row in every column ({rows:|such as }{key:q} {value:q}); "
        "remove {rows:it if it was|them if they were} entered twice."
    ),
    # Its cells
    **{code: _cells(finding) for code, finding in _GUESSES.items()},
    **{f"{code}_as_elsewhere": _cells(f"{finding}, as in the other columns") for code, finding in _GUESSES.items()},
    "read_as_gaps": _cells("marks for a missing value were read as gaps"),
    "maybe_zero": _cells("words that may mean 0 were read as gaps"),
    "text_unwrapped": _cells("marks that only protect the text in a spreadsheet were removed"),
    "infinite_cells": _cells("infinite values became gaps"),
    "decimal_commas": _cells("the comma was read as the decimal mark"),
    "thousands_marks": _cells("marks between thousands were dropped"),
    "mixed_decimal_marks": _cells("both the comma and the dot were read as decimal marks", "check these cells"),
    "percent_signs": _cells("percentages were read as the number before the sign"),
    "units_dropped": _cells("numbers were read without their currency or unit"),
    "units_converted": _cells("numbers in another unit were converted to that of the rest"),
    "few_units": _cells("only a few numbers have a unit", "check that the rest are in it too"),
    "some_percent_signs": _cells("only some numbers have a percent sign", "check that the rest are percentages too"),
    "bracketed_negatives": _cells("numbers in brackets or followed by a minus were read as negative"),
    "dash_as_zero": _cells("a currency sign with a dash was read as zero"),
    "times_as_hours": _cells("times were read as a number of hours, so that 8:30 is 8.5"),
    "minutes_beside_hours": _cells("times with two parts were read as minutes and seconds, and given in hours"),
    "durations_as_hours": _cells("durations were read as a number of hours"),
    "debits_as_negative": _cells("credits were read as positive and debits as negative"),
    "credits_as_negative": _cells("credits were read as negative"),
    "magnitudes": _cells("letters or words for thousands and millions were multiplied out"),
    "marks_out_of": _cells("marks out of one total were read as the mark"),
    "named_points": _cells("points of a scale were read as numbers, without their words"),
    "lists_kept": _cells("what look like lists of choices were kept as labels, not decimals"),
    "item_numbers_kept": _cells("what look like numbered items were kept as labels, so that 1.1 and 1.10 differ"),
    "seasons_kept": _cells("what look like seasons were kept as labels, not months"),
    "digits_as_dates": _cells("the digits were read as dates, year first"),
    "quarters_as_dates": _cells("quarters were read as their first day"),
    "weeks_as_dates": _cells("ISO weeks were read as their Monday"),
    "buddhist_years": _cells("years of the Buddhist era were converted, so that 2567 is 2024"),
    "possible_buddhist_years": _cells("the years may be of the Buddhist era", "subtract 543 for Western years"),
    "hijri_years": _cells("the years may be of a Hijri calendar, which is not converted", "keep them as labels if so"),
    "value_labels": _cells("codes are shown by their value labels"),
    "declared_missing": _cells("codes that the file gives for no answer were read as gaps"),
    "limits_halved": _cells("values below a limit were read as half of it"),
    "flags_dropped": _cells("numbers were read without the flags or footnote marks after them"),
    "leading_zeros_dropped": _cells("what may be codes with leading zeros were read as numbers"),
    "serial_dates": _cells("numbers were read as a spreadsheet's count of days"),
    "offsets_to_utc": _cells("times with an offset were converted to UTC"),
    "time_zones_ignored": _cells("times were read as written, without their time zone"),
    "spaces_trimmed": _cells("stray spaces around the text were removed"),
    "no_break_spaces": _cells("non-breaking spaces were read as ordinary ones"),
    "gap_mark_kept": _cells("what may mean a missing value was kept as a label"),
    "total_rows_kept": _cells("rows that may be totals were kept", "remove them if they add up other rows"),
    "alike_labels": _cells(
        "labels that seem to be spellings of one another were kept apart", "merge them if they mean the same"
    ),
    "not_numbers": _cells("cells that are not numbers became gaps", _RETYPE),
    "not_dates": _cells("cells that are not dates became gaps", _RETYPE),
    "other_date_order": _cells("dates that do not fit the column's order of day and month became gaps"),
    "two_date_orders": _cells(
        "some dates are day first and some month first, so all were kept as labels", "write them one way"
    ),
    "leading_zeros_kept": _cells(
        "numbers with leading zeros were kept as codes", "make the column a number to compute with them"
    ),
    "telephone_numbers": _cells("what look like telephone numbers were kept as codes"),
    "long_numbers_kept": _cells("numbers too long to compute with exactly were kept as codes"),
    "chosen_gap_marks": _cells("the chosen marks for a missing value were read as gaps"),
    "limits_as_values": _cells("values beyond a limit were read as the limit itself"),
    "words_as_zero": _cells("words for nothing were read as 0"),
    "long_codes_rounded": _cells(
        "a spreadsheet seems to have rounded long codes before saving", "export them again as text"
    ),
    "possible_gap_code": _cells("a number far from the rest may mean a missing value but was kept"),
    "outlying_cells": _cells("numbers far from all the rest were kept", "correct any slips in typing"),
    "possible_serial_dates": _cells("the numbers may be a spreadsheet's count of days but were kept as numbers"),
    "blanks_as_unticked": _cells("an empty cell was read as not ticked"),
    "gap_codes": _cells("numbers that stand for no answer were read as gaps"),
    "numbers_as_codes": _cells("the numbers were read as codes, not amounts"),
    "multiple_choices": _cells("cells list several choices, so models weigh each choice by itself"),
    "ordered_labels": _cells("the labels were put in order, from {lowest:q} to {highest:q}"),
    "hour_of_day": _cells("dates have a time, so models use the hour of the day too"),
    "ambiguous_as_in_training": _cells("cells that can be read in two ways were read as in the model's training table"),
    "spellings_unified": _cells("equal values that were spelt differently were given one label"),
    "long_integers_rounded": _cells(
        "whole numbers too long to hold exactly were rounded", "pass them as strings if they are IDs"
    ),
    "many_choices": _cells("cells list several choices, so models weigh the {most} commonest"),
    "two_digit_years": _cells("the last two digits of each date were read as a year from {first} to {last}"),
    "mixed_with_text": _cells(
        "{kind}s are mixed with other text, so all were kept as labels",
        "make the column a {kind} to turn that text into gaps",
    ),
    # Parts of the above
    "as_in": ", as in {word:q}",
    "one_example": ": {examples:names}",
    "some_examples": ", such as {examples:names}",
}
