"""Periods and bands as statistics offices and survey tools write them."""

import pytest


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        ("3T20|20Q4|2ème trimestre 2020|III квартал 2020", "2020-07-01 2020-10-01 2020-04-01 2020-07-01"),
        ("2020年第3季度|2020 4e kwartaal|I kw. 2020", "2020-07-01 2020-10-01 2020-01-01"),
        ("2020KW01|2020KW02|2020KW03|2020KW04|2021KW01", "2020-01-01 2020-04-01 2020-07-01 2020-10-01 2021-01-01"),
        ("2021U05|2021V06|2021-S05|2021年第6周|2021W062", "2021-02-01 2021-02-08 2021-02-01 2021-02-08 2021-02-09"),
        ("ene-24|feb-24|mar-24|abr-24", "2024-01-01 2024-02-01 2024-03-01 2024-04-01"),
        ("jan/24|fev/24|mar/24", "2024-01-01 2024-02-01 2024-03-01"),
        ("15 января 2024 г.|3 мая 2024 года", "2024-01-15 2024-05-03"),
    ],
)
def test_periods_become_their_first_days(read_column, shown, cells, days):
    assert shown(read_column(cells.split("|"))["x"]) == days.split()


def test_hours_that_run_past_midnight_are_dates_under_any_name(read_column):
    assert read_column([f"202401{day}{hour:02}" for day in (15, 16) for hour in range(24)]).kinds["x"] == "date"


def test_buddhist_years_never_pass_unremarked(read, noted, shown):
    table = read("date,year\n25670115,2565\n25670220,2566\n")
    assert shown(table["date"]) == ["2024-01-15", "2024-02-20"] and "possible_buddhist_years" in noted(table)


@pytest.mark.parametrize(
    "scale",
    [
        "unter 18 Jahre|18 bis 24 Jahre|25 bis 34 Jahre|35 Jahre und älter",
        "Menos de 18|De 18 a 24 años|De 25 a 34 años|35 o más",
        "18歳未満|18～24歳|25～34歳|35歳以上",
        "unter 1.000 €|1.000 € - 1.999 €|2.000 € bis 2.999 €|3.000 € und mehr",
        "(0, 5]|(5, 10]|(10, 20]",
        "Less than 6 months|6-12 months|1-2 years|2-5 years",
        "X-Small|Small|Medium|Large|X-Large",
        "Discordo totalmente|Discordo|Não concordo nem discordo|Concordo",
        "Никогда|Редко|Иногда|Часто|Всегда",
        "非常不同意|不同意|一般|同意|非常同意",
    ],
)
def test_scales_get_their_order(read_column, scale):
    steps = tuple(scale.split("|"))
    assert read_column([*steps[::-1], *steps])["x"].style.scale == steps


@pytest.mark.parametrize(
    "cells", ["Q1-10|Q1-11|Q1-12|Q2-10|Q2-11", "1q21|1q32|2q37|3q26|4q12", "Rm 101|Rm 102|Rm 210", "Pen 1|Pen 2|Pen 3"]
)
def test_codes_that_look_like_quarters_or_money_stay_as_written(read_column, shown, cells):
    assert shown(read_column(cells.split("|"))["x"]) == cells.split("|")


def test_a_room_is_no_money_with_another_space_either(read_column):
    assert read_column(["Rm\xa0101", "Rm\u202f102", "Rm 210"] * 3).kinds["x"] == "category"


def test_short_quarters_are_dates_if_they_run_on_or_the_name_says_so(read, read_column):
    assert read_column(["3Q99", "4Q99", "1Q00", "2Q00"]).kinds["x"] == "date"
    assert read("quarter,fee\nQ1-10,Rs 101\nQ1-11,Rs 102\nQ1-12,Rs 210\n").kinds == {"quarter": "date", "fee": "number"}
