"""A new file is read by its own conventions, and then matched to what the model's columns meant."""

import itertools

import numpy as np
import pytest
import xlsxwriter

import engine
from engine.edits.formulas.formula import AddFormula
from engine.edits.step import perform
from engine.preprocessing.conventions import UnmatchedValues
from engine.preprocessing.mapping import correspondence
from engine.tables.column import Column


@pytest.fixture
def table(read, tmp_path):
    """Cells of the column `name`, as text or else in a workbook with that number format."""

    def table(cells, name="x", look=None, **others):
        columns = {name: cells, **(others or {"row": range(10, 10 + len(cells))})}
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        if look is None:
            return read("".join("\t".join(map(str, row)) + "\n" for row in rows))
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            sheet, style = book.add_worksheet(), book.add_format({"num_format": look})
            for place, (first, *rest) in enumerate(rows):
                sheet.write(place, 0, first, style)
                sheet.write_row(place, 1, rest)
        return engine.read_table(tmp_path / "book.xlsx")

    return table


@pytest.fixture
def echo(table):
    """A model that gives each of `cells` its place among the `values`."""

    def echo(cells, values, name="x", look=None):
        trained = table([*cells] * 4, name, look, y=[*values] * 4)
        return engine.train(trained, "y", "least_squares", inputs=[name], task="regression", validation=None).model

    return echo


@pytest.mark.parametrize(
    ("trained", "new", "meant"),
    [
        ("kg", ["110 lb", "380g", "2 Kilos"], [49.8951607, 0.38, 2]),
        ("lbs", ["1 kg", "1 st"], [2.20462262, 14]),
        ("cm", ["1.5 m", "10 in", "2 ft"], [150, 25.4, 60.96]),
        ("cm", ["5 ft 10 in", "6'1''", "1m80"], [177.8, 185.42, 180]),
        ("min", ["2h 30min", "1h05", "1h 15m"], [150, 65, 75]),
        ("°C", ["98.6 F", "300 K"], [37, 26.85]),
        ("km", ["1 mile", "500 m"], [1.609344, 0.5]),
        ("ml", ["0.5 l", "33 cl"], [500, 330]),
        ("min", ["2 hours", "90 s"], [120, 1.5]),
        ("Tage", ["2 Wochen", "36 Std"], [14, 1.5]),
        ("°C", ["98.6 °F", "32 °F"], [37, 0]),
        ("mg/dL", ["1 g/L", "2 g/L"], [100, 200]),
        ("m²", ["100 sq ft", "1 ha"], [9.290304, 10_000]),
        ("€", ["EUR 3", "EUR 4"], [3, 4]),
        ("kg", ["3", "4"], [3, 4]),
        ("kg", ["110 lb", "70", "80"], [49.8951607, 70, 80]),
    ],
)
def test_units_are_converted_in_a_file_and_in_a_typed_case(echo, table, trained, new, meant):
    model = echo([f"{value} {trained}" for value in (10, 20, 30)], (10, 20, 30))
    assert model.predict(table(new)).values == pytest.approx(meant, abs=1e-6)
    assert model.predict(engine.one_case(model, {"x": new[0]})).values == pytest.approx(meant[:1])


@pytest.mark.parametrize(("trained", "new"), [("€", "$"), ("kg", "cm"), ("mg/dL", "mmol/L")])
def test_a_unit_that_cannot_be_converted_is_refused_until_it_has_a_rate(echo, table, trained, new):
    model = echo([f"{value} {trained}" for value in (10, 20, 30)], (10, 20, 30))
    with pytest.raises(UnmatchedValues) as refusal:
        model.predict(table([f"2 {new}", f"4 {new}"]))
    assert f"in {new}, but training had amounts in {trained}" in str(refusal.value)
    assert model.predict(engine.Table((correspondence(refusal.value).mapped(["1.5"]),))).values == pytest.approx([3, 6])
    with pytest.raises(engine.InputError, match="type a number in"):
        engine.one_case(model, {"x": f"2 {new}"})


def test_a_unit_may_be_in_the_name_or_the_format(echo, table):
    model = echo((10, 20, 30), (10, 20, 30), "Weight (kg)")
    for new in (table(["110 lb"], "Weight (kg)"), table([110], "weight_lbs"), table([110], "Weight (kg)", '0 "lb"')):
        assert model.predict(new).values == pytest.approx([49.8951607])
    assert table([70, 80, "110 lb"], "Weight (kg)")["Weight (kg)"].data == pytest.approx([70, 80, 49.8951607])
    renamed = engine.predict_table(model, table([110], "Mass [lb]"), columns={"Weight (kg)": "Mass [lb]"})
    assert renamed.prediction.values == pytest.approx([49.8951607])


SHARES = {
    "text": lambda values: ([f"{value}%" for value in values], None),
    "workbook": lambda values: ([value / 100 for value in values], "0%"),
    "number": lambda values: (values, None),
    "fraction": lambda values: ([value / 100 for value in values], None),
}


@pytest.mark.parametrize(
    ("trained", "new"), [pair for pair in itertools.product(SHARES, SHARES) if set(pair) != {"number", "fraction"}]
)
def test_a_percentage_is_the_same_however_it_is_stored(echo, table, trained, new):
    cells, look = SHARES[trained]([0, 20, 60])
    model, (cells, look) = echo(cells, (0, 20, 60), look=look), SHARES[new]([45, 7, 12])
    assert model.predict(table(cells, look=look)).values == pytest.approx([45, 7, 12])
    assert model.predict(engine.one_case(model, {"x": "45%"})).values == pytest.approx([45])


def test_the_new_file_settles_its_own_decimal_mark(echo, table):
    points, commas = (echo([f"0{mark}5", "20", "3000"], (0.5, 20, 3000)) for mark in ".,")
    assert points.predict(table(["1,530"], depth=["21,6"])).values == pytest.approx([1.53])
    assert not any(note.warning for note in table(["1,530"], depth=["21,6"]).notes)
    assert commas.predict(table(["1.530"], depth=["21.6"])).values == pytest.approx([1.53])
    assert commas.predict(table([1.531], look="General")).values == pytest.approx([1.531])
    assert commas.predict(table(["1.530"])).values == pytest.approx([1530])


def test_a_mark_that_nothing_settles_is_read_so_as_to_suit_training(echo, table):
    model = echo(["1.72", "1.47", "2.5"], (1.72, 1.47, 2.5))
    assert model.predict(table(["1,530", "2,876"])).values == pytest.approx([1.53, 2.876])


def test_the_new_file_settles_its_own_order_of_dates(echo, table):
    model = echo(["13/01/2024", "14/01/2024", "15/01/2024"], (13, 14, 15))
    assert model.predict(table(["01/02/2024"], left=["01/25/2024"])).values == pytest.approx([2])
    assert model.predict(table(["01/02/2024"])).values == pytest.approx([32])


PAIRS = [("yes", "no"), ("1", "0"), ("TRUE", "FALSE"), ("ja", "nein"), ("Sí", "No"), ("Y", "N"), ("x", ""), ("1", "")]


@pytest.mark.parametrize(("trained", "new"), list(itertools.permutations(PAIRS, 2)))
def test_yes_and_no_match_however_they_are_put(echo, table, trained, new):
    model = echo(trained, (5, 2))
    assert model.predict(table([*new] * 4)).values == pytest.approx([5, 2] * 4)
    assert model.predict(engine.one_case(model, {"x": new[0]})).values == pytest.approx([5])


def test_a_formula_is_given_the_columns_as_training_had_them(table):
    trained = table(["yes", "no"] * 3, w=[f"{kg} kg" for kg in range(6)], y=[0, 0, 2, 0, 4, 0])
    trained = perform(AddFormula("z", 'IF(x="yes", w, 0)'), trained)[0]
    model = engine.train(trained, "y", "least_squares", inputs=["z"], task="regression", validation=None).model
    assert model.predict(table([1, 0], w=["3000 g", "500 g"])).values == pytest.approx([3, 0], abs=1e-9)


def test_a_few_new_rows_do_not_change_what_a_column_means(echo, table):
    counts, ratings = echo((0, 3, 120), (0, 3, 120)), echo((1, 3, 5), (1, 3, 5))
    assert counts.predict(table([1, ""] * 5)).values[:2] == pytest.approx([1, 3])
    assert counts.predict(table([1, 2, 3] * 4 + [99])).values[-1] == pytest.approx(99)
    result = ratings.predict(table([4, 99]))
    assert result.values == pytest.approx([4, 3]) and (result.notes[0].code, result.notes[0].params) == (
        "input_gap_codes",
        {"codes": "99"},
    )


def test_an_answer_that_training_lacked_takes_the_nearest_step(echo, table):
    model = echo(["Disagree", "Neutral", "Agree"], (1, 2, 3))
    assert model.predict(table(["Strongly agree", "agree", "Don't know"])).values == pytest.approx([3, 3, 2])


def test_a_scale_may_bend_where_there_are_rows_enough(echo, table):
    model = echo(["low", "medium", "high"] * 5, (1, 9, 2) * 5)
    assert model.predict(table(["low", "medium", "high"])).values == pytest.approx([1, 9, 2])


def test_new_mixes_of_choices_add_up_and_are_explained(echo, table):
    mixes = [each for size in (0, 1, 2) for each in itertools.combinations("abcd", size)]
    model = echo([";".join(each) for each in mixes], [sum(2 ** "abcd".index(one) for one in each) for each in mixes])
    new = table(["a;b;d", "D, c, a", "", "b;z"])
    result = model.predict(new)
    assert result.values == pytest.approx([11, 13, 0, 2], abs=1e-9) and result.notes[0].params["labels"] == ["z"]
    assert engine.prediction_reasons(model, new).values == ("a;b;d",)
    assert engine.coefficients(model).names[1] == "x (a) = yes (vs no)"


@pytest.mark.parametrize(
    ("trained", "new", "answers", "meant"),
    [
        (["under 10", "10-20", "over 20"], [4.5, 12, 31], None, [1, 2, 3]),
        (["<=20", "20-50", ">50"], [20, 20.05, 50, 51], None, [1, 2, 2, 3]),
        (["small", "medium", "large"], [4.5, 12, 31], ["0", "10", "20 "], [1, 2, 3]),
        (["yes", "no", "unsure"], [2, 1], ["yes", "no"], [2, 1]),
        (["north", "south", "west"], ["Süd", "Nord"], ["north", "south"], [2, 1]),
        ([1, 2, 3], ["0-2", "2-4"], None, [1, 3]),
    ],
)
def test_a_column_with_nothing_known_is_refused_and_can_be_mapped(echo, table, trained, new, answers, meant):
    model = echo(trained, (1, 2, 3))
    with pytest.raises(UnmatchedValues, match="but training had") as refusal:
        model.predict(table(new))
    asked = correspondence(refusal.value)
    assert model.predict(engine.Table((asked.mapped(answers or asked.suggested),))).values == pytest.approx(meant)


def test_a_typed_measurement_is_no_band(echo):
    model = echo(["under 10", "10-20", "over 20"], (1, 2, 3))
    with pytest.raises(UnmatchedValues):
        model.predict(engine.one_case(model, {"x": "15"}))


def test_a_test_file_is_matched_in_the_same_way(table):
    trained = table([f"{kg} kg" for kg in range(1, 13)], y=[f"{kg} m" for kg in range(1, 13)])

    def score(test):
        return engine.train(trained, "y", "least_squares", inputs=["x"], validation=engine.TestTable(test)).scores

    assert score(table(["2000 g", "3500 g"], y=["200 cm", "350 cm"]))["mae"] == pytest.approx(0, abs=1e-9)
    with pytest.raises(engine.InputError, match="“x” holds labels such as “light”"):
        score(table(["light", "heavy"], y=[2, 3]))


def test_hours_share_an_effect_where_rows_are_few(table):
    hours = np.arange(96) % 24
    moments = [f"2024-03-{1 + row // 24:02} {hour:02}:30" for row, hour in enumerate(hours)]
    trained = table(moments, y=np.where(hours < 12, 1.5, 7.5))
    model = engine.train(trained, "y", "least_squares", task="regression", validation=None).model
    assert len(model.preprocessor.categories[0].names) == 4
    later = engine.Table((Column("x", "date", trained["x"].data[[3, 20]] + 30 * 86_400),))
    assert model.predict(later).values == pytest.approx([1.5, 7.5])
    assert model.predict(table(["2024-03-02"])).notes[0].code == "input_without_time"
