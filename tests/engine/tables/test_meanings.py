"""Columns get the meaning that people give them, and ordinary columns that look alike keep theirs."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.edits.recoding import FillGaps, MergeCategories
from engine.edits.step import perform
from engine.preprocessing.targets import judge_task, positive_choices
from engine.tables.meanings.choices import choices_of
from engine.tables.meanings.scales import scale_of
from tests.invented import table_of


@pytest.fixture
def read_named(read):
    def read_named(cells, name="x", **options):
        return read(f"row,{name}\n" + "".join(f'{row},"{cell}"\n' for row, cell in enumerate(cells, 10)), **options)

    return read_named


def the_other_way(table):
    (note,) = table.notes
    return engine.read_source(note.fixes[0].source)


@pytest.mark.parametrize(("tick", "meant"), [("1", ["1", "0"]), *((each, [each, "not ticked"]) for each in "xY✓")])
def test_an_empty_cell_among_ticks_is_not_ticked(read_named, shown, tick, meant):
    table = read_named([tick, "", tick] * 4)
    assert shown(table["x"])[:2] == meant and positive_choices(table["x"])[0] == tick
    assert the_other_way(table)["x"].gap_count == 4


@pytest.mark.parametrize("cells", [["1", "", "2"], ["1", "", "0"], ["yes", "", "no"], ["7", ""], ["S", ""]])
def test_other_gaps_stay_gaps(read_named, cells):
    assert read_named(cells * 6)["x"].gap_count == 6


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (range(1, 6), [99]),
        (range(1, 6), [98, 99]),
        (range(1, 6), [9] * 4),
        (range(1, 5), [8, 9, 9, 9]),
        (range(1, 8), [-1]),
        (range(11), [-99, 999]),
        (range(2), [-9]),
        (range(20, 70), [-999]),
        (range(20, 70), [999] * 3),
    ],
)
def test_codes_for_no_answer_are_gaps(read_named, values, codes):
    table = read_named([*values] * 6 + codes)
    assert (table["x"].gap_count, np.nanmax(table["x"].data), np.nanmin(table["x"].data)) == (
        len(codes),
        values[-1],
        values[0],
    )
    assert the_other_way(table)["x"].data[-len(codes) :].tolist() == codes


@pytest.mark.parametrize(
    "values",
    [
        [*range(60, 98), 99, 99, 99],  # ages
        [*range(10)] * 5,
        [0, 1, 2, 3, 4] * 8 + [9],  # children
        [-1, 0, 1, 2, 3, 4] * 6,  # floors
        [-1, 1] * 10,
        [199, 299, 499, 999] * 5,  # prices
        [0] * 200 + [1, 3, 99],  # the edge of a picture
        [1, 2, 3, 9] * 10,  # doses in a balanced trial
    ],
)
def test_real_values_are_kept(read_named, values):
    assert read_named(values)["x"].data.tolist() == values


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, "category") for name in ("zip", "PLZ", "Code postal", "Código postal", "faultCode", "store_id")),
        *((name, "number") for name in ("salary", "lines_of_code", "zip_population", "barcode_count", "year_id")),
    ],
)
def test_codes_are_told_from_amounts(read_named, name, kind):
    table = read_named([24233, 74393, 86279, 41329, 10115] * 12, name)
    assert table.kinds[name] == kind
    assert (the_other_way(table) if table.notes else table).kinds[name] == "number"


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([248, 270, 319, 355, 402, 444, 451, 505, 568, 591, 636, 915], "classification"),
        ([199, 249, 299, 349, 399, 449, 499, 599, 699, 799, 899, 949], "regression"),
        (range(120, 140), "regression"),
    ],
)
def test_scattered_recurring_numbers_are_classes(values, task):
    table = table_of(fault=[*values] * 10, income=[*values] * 10)
    assert (judge_task(table["fault"]), judge_task(table["income"])) == (task, "regression")


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly agree",
        "disagree strongly|tend to disagree|tend to agree|agree strongly",
        "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
        "Not at all important|Not very important|Slightly important|Moderately important|Very important",
        "Not at all|A little|Moderately|Quite a bit|Extremely",
        "Extremely unlikely|Unlikely|Likely|Extremely likely",
        "Never|Rarely|Sometimes|Often|Very often|Always",
        "Never|Monthly|Weekly|Daily",
        "Very low|Low|Medium|High|Very high",
        "None|Mild|Moderate|Severe",
        "Low risk|Medium risk|High risk",
        "StronglyDisagree|Disagree|Agree|StronglyAgree",
        "not anxious at all|a little anxious|somewhat anxious|very anxious",
        "Very poor|Poor|Fair|Good|Very good|Excellent",
        "Much worse|Worse|About the same|Better|Much better",
        "1 - Poor|2 - Fair|3 - Good",
        "XS|S|M|L|XL",
        "Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll und ganz zu",
        "trifft nicht zu|trifft eher nicht zu|trifft eher zu|trifft zu",
        "sehr unzufrieden|unzufrieden|weder noch|zufrieden|sehr zufrieden",
        "nie|selten|manchmal|oft|immer",
        "Pas du tout d'accord|Plutôt pas d'accord|Ni d'accord ni pas d'accord|Plutôt d'accord|Tout à fait d’accord",
        "Pas du tout satisfait(e)|Peu satisfait(e)|Assez satisfait(e)|Très satisfait(e)",
        "très faible|faible|moyen|élevé|très élevé",
        "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Muy de acuerdo",
        "Muy insatisfecho|Insatisfecho|Satisfecho|Muy satisfecho",
        "Nunca|Casi nunca|A veces|Casi siempre|Siempre",
        "Per niente d'accordo|Poco d'accordo|Abbastanza d'accordo|Molto d'accordo",
        "Per niente|Poco|Abbastanza|Molto",
        "Discordo totalmente|Discordo|Neutro|Concordo|Concordo totalmente",
        "Helemaal mee oneens|Mee oneens|Neutraal|Mee eens|Helemaal mee eens",
        "Zdecydowanie się nie zgadzam|Raczej się nie zgadzam|Raczej się zgadzam|Zdecydowanie się zgadzam",
        "under 18|18-24|25-64|65+",
        "<$10k|$10k-$25k|$25,001 - $50,000|over $50k",
    ],
)
def test_a_scale_is_put_in_order(scale):
    steps = tuple(scale.split("|"))
    assert scale_of(tuple(sorted((*steps, "Don't know")))) == steps


@pytest.mark.parametrize(
    "labels",
    ["red|green|blue", "high street|low road|middle lane", "2-1|1-3|0-4", "A|B|C", "light|dark|medium", "yes|no|other"],
)
def test_other_labels_have_no_order(labels):
    assert scale_of(tuple(labels.split("|"))) == ()


def test_the_open_end_of_a_count_is_no_gap(read_named):
    table = read_named(["0", "1", "2", "3", "4"] * 6 + ["5 or more"])
    assert table["x"].style.scale[-2:] == ("4", "5 or more") and not any(note.warning for note in table.notes)


def test_the_order_lasts_through_edits_and_can_be_undone(read_named):
    table = read_named(["high", "low", "medium", "very high", ""] * 3)
    assert table["x"].levels == ("low", "medium", "high", "very high")
    assert the_other_way(table)["x"].levels == ("high", "low", "medium", "very high")
    assert perform(FillGaps("x", "value", "none"), table)[0]["x"].levels[:2] == ("none", "low")
    merged = perform(MergeCategories("x", ("high", "very high"), ("A", "A")), table)[0]
    assert merged["x"].levels == ("low", "medium", "A")


@pytest.mark.parametrize(("choices", "between"), [(["pain", "dry cough", "rash", "fever"], ", "), (list("1234"), ",")])
def test_several_choices_in_a_cell(read_named, choices, between):
    table = read_named([between.join(each) for size in range(4) for each in itertools.combinations(choices, size)])
    assert (table.kinds["x"], sorted(choices_of(table["x"]))) == ("category", sorted(choices))
    (note,) = (each for each in table.notes if each.code == "multiple_choices")
    assert not choices_of(engine.read_source(note.fixes[0].source)["x"])


@pytest.mark.parametrize(
    ("starts", "ends"),
    [
        (["Smith", "Jones", "Patel", "Kim"], ["Ann", "Bo", "Cy", "Di"]),
        (["Yes", "No", "Maybe"], ["often", "once", "long ago"]),
        (["The room was clean", "Staff were kind", "Too noisy"], ["but it was dear", "and we slept", "sadly"]),
    ],
)
def test_a_comma_alone_makes_no_list(read_named, starts, ends):
    assert not choices_of(read_named([f"{start}, {end}" for start in starts for end in ends] * 2)["x"])


def test_the_hour_counts_only_where_dates_differ_in_it(read_named):
    table = read_named([f"2024-03-0{day} {hour}:00" for day in (1, 2) for hour in (10, 15)])
    assert table["x"].style.hourly and the_other_way(table)["x"].style == replace(
        table["x"].style, hourly=False, literal=True
    )
    assert not read_named(["2024-03-01 09:00", "2024-03-02 09:30"]).notes


@pytest.mark.parametrize(
    ("labels", "ordered"),
    [
        (("Grade 1", "Grade 2", "Grade 10"), True),
        (("Stage I", "Stage IIa", "Stage IIb", "Stage IV", "Stage V"), True),
        (("1st year", "2nd year", "3rd year"), True),
        (("Strongly disagree 1", "2", "3", "Strongly agree 4"), True),
        (("Ward 1", "Ward 2", "Ward 3"), False),
        (("Grade 1", "Grade 2", "Stage 3"), False),
        (("Room 1", "2", "Hall 3", "Room 4"), False),
    ],
)
def test_numbered_grades_are_in_order_and_numbered_places_are_not(read_column, labels, ordered):
    assert read_column(labels[::-1] * 10)["x"].style.scale == (labels if ordered else ())
