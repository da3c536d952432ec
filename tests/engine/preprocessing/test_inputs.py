"""A file to predict is matched to the model by name, and read as the training file was."""

import numpy as np
import pytest

import engine


@pytest.fixture
def fees(read):
    zones = {"01": 10, "07": 30, "X1": 80}
    rows = [f"{zone},{kg + 0.5},{fee + 2 * kg + 1}" for zone, fee in zones.items() for kg in range(8)]
    return engine.train(read("\n".join(["zone,kg,fee", *rows])), "fee", "least_squares").model


@pytest.mark.parametrize(
    "text",
    [
        "zone,kg\n07,1.5\n01,2.5",
        "extra,KG , Zone\na,1.5,07\nb,2.5,01",
        "zone;kg\n07;1,5\n01;2,5",
        "zone,kg\n7,1.5\n1,2.5",
    ],
)
def test_order_case_spacing_and_spelling_do_not_matter(fees, read, text):
    result = fees.predict(read(text))
    assert result.values == pytest.approx([33, 15])
    assert not result.notes


def test_a_missing_column_is_named(fees, read):
    with pytest.raises(engine.InputError, match="lacks the column “kg”"):
        fees.predict(read("zone,weight\n07,1.5\n01,2"))


def test_two_columns_that_could_be_meant_are_refused(fees, read):
    with pytest.raises(engine.InputError, match="could each be"):
        fees.predict(read("zone,Kg,KG\n07,1.5,3\n01,2,4"))


def test_words_in_a_number_column_are_counted_and_no_row_is_lost(fees, read):
    result = fees.predict(read("zone,kg\n07,heavy\n01,2.5\nx1,0.5"))
    assert result.values[1:] == pytest.approx([15, 81])
    assert any(note.code == "not_numbers" and "heavy" in note.params["examples"] for note in result.notes)


def test_an_ambiguous_date_takes_the_training_files_order(read):
    rows = [f"{month:02}/{day}/2024,{month * 1.5}" for month in range(1, 13) for day in (13, 20, 27)]
    model = engine.train(read("\n".join(["day,sales", *rows])), "sales", "least_squares").model
    assert model.predict(read("day\n11/01/2024\n02/12/2024")).values == pytest.approx([16, 3], abs=1)


def test_numbered_classes_come_back_as_the_file_spelt_them(read):
    table = read("\n".join(["x,renewed", *(f"{x / 3:.2f},{int(x > 20)}" for x in range(40))]))
    run = engine.train(table, "renewed", "logistic")
    assert (run.task, run.model.positive) == ("classification", "1")
    assert np.array_equal(run.model.predict(table).values[[0, -1]], ["0", "1"])
