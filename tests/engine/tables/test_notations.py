"""Values as people write them, and the labels that only look like values."""

import datetime

import numpy as np
import pytest
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_compact_decimal, format_currency, format_decimal

import engine
from engine.tables.cells import locales

LANGUAGES = [each for each in locales.LOCALES if each != "root"]


@pytest.mark.parametrize(
    ("cells", "values", "code"),
    [
        ("1,200.50 CR|80.00 DR|3.10CR", [1200.5, -80, 3.1], "debits_as_negative"),
        ("Dr 5.00|Cr 7.25|$9.00 Dr.", [-5, 7.25, -9], "debits_as_negative"),
        ("12,50 S|1.300,00 H|4,00 S", [-12.5, 1300, -4], "debits_as_negative"),
        ("12.50|30.00 CR|4.00", [12.5, -30, 4], "credits_as_negative"),
        ("66.71K|1.2M|645|3B", [66_710, 1.2e6, 645, 3e9], "magnitudes"),
        ("$50k|$120k|$1.5m|($2k)", [5e4, 1.2e5, 1.5e6, -2e3], "magnitudes"),
        ("1,5 Mio. €|2 Mrd. €|300 €", [1.5e6, 2e9, 300], "magnitudes"),
        ("3.5万|12万|1.2億", [35_000, 120_000, 1.2e8], "magnitudes"),
        ("2 million|1.5 billion|40 thousand", [2e6, 1.5e9, 4e4], "magnitudes"),
        ("7h 59m|45m|8h|1d 2h", [7 + 59 / 60, 0.75, 8, 26], "durations_as_hours"),
        ("1 hr 30 min|2 hours, 15 minutes|30s|1h05", [1.5, 2.25, 1 / 120, 65 / 60], "durations_as_hours"),
        ("1 Std. 30 Min.|2 Std.|PT45M|PT1H15M", [1.5, 2, 0.75, 1.25], "durations_as_hours"),
        ("52:10|1:03:20|58:00:00", [3130 / 3600, 3800 / 3600, 58 / 60], "minutes_beside_hours"),
        ("4:30|0:05:00|6:00", [0.075, 5 / 60, 0.1], "minutes_beside_hours"),
        ("8:30|7:45:00|14:15", [8.5, 7.75, 14.25], "times_as_hours"),
        ("8/10|7.5/10|10 / 10|3", [8, 7.5, 10, 3], "marks_out_of"),
        ("4 out of 5|2 out of 5", [4, 2], "marks_out_of"),
        ("0 - Not at all|3|7|10 - Extremely likely", [0, 3, 7, 10], "named_points"),
        ("Nie (1)|2|3|4|Immer (5)", [1, 2, 3, 4, 5], "named_points"),
        ("1 Poor|2|3 Fair|4|5 Great", [1, 2, 3, 4, 5], "named_points"),
        ("<0.5|0.8|< 0.2|>200|3.1", [0.5, 0.8, 0.2, 200, 3.1], "limits_as_values"),
        ("<0,5 mg/L|1,2 mg/L|≥ 9 mg/L|2 mg/L", [0.5, 1.2, 9, 2], "limits_as_values"),
        ("'-7.5|2|'+3", [-7.5, 2, 3], "text_unwrapped"),
        ("83 kg|150 lbs|62 kg", [83, 150 * 0.45359237, 62], "units_converted"),
        ("१२.५|३|৪৫", [12.5, 3, 45], None),
        ("۱٬۲۳۴٫۵|\u200e−۷|๑๒", [1234.5, -7, 12], None),
        ("3 023,26 руб.|15,00 руб.", [3023.26, 15], "units_dropped"),
        ("12 euros|1 euro|€3|4 EUR", [12, 1, 3, 4], "units_dropped"),
        ("R 1 200.50|R 80.00", [1200.5, 80], "units_dropped"),
        ("Rp 15000|Rp 2500", [15_000, 2_500], "units_dropped"),
        ("120 lei|95 lei", [120, 95], "units_dropped"),
        ("Rs. 500|₹250|Rs 40", [500, 250, 40], "units_dropped"),
        ("12,50 TL|45,00 TL", [12.5, 45], "units_dropped"),
        ("120 лв.|45 лв.", [120, 45], "units_dropped"),
        ("120 грн|45 грн.", [120, 45], "units_dropped"),
        ("Rs500|Rs1200|Rs42", [500, 1200, 42], "units_dropped"),
        ("R$ 1.200,50 C|R$ 80,00 D", [1200.5, -80], "debits_as_negative"),
        ("12.50(Cr)|80.00 (Dr)|4.00 Debit", [12.5, -80, -4], "debits_as_negative"),
        ("66.71K|12.5K|3.2K", [66_710, 12_500, 3_200], "magnitudes"),
        ("12K|15K|980|34K", [12e3, 15e3, 980, 34e3], "magnitudes"),
        ("₹1.25 Cr|₹45 Lakh|₹80 L", [1.25e7, 45e5, 80e5], "magnitudes"),
        ("$1.2bn|$3MM|$45mn", [1.2e9, 3e6, 45e6], "magnitudes"),
        ("7 godz. 30 min|8시간 15분|1小时45分钟", [7.5, 8.25, 1.75], "durations_as_hours"),
        ("0 days 07:30:00|1 day, 2:00:00|-1 days +23:30:00", [7.5, 26, -0.5], "times_as_hours"),
        ("0:30:00|36:00:00|0:45:00", [0.5, 36, 0.75], "times_as_hours"),
        ("3:45|1:02:03|12:30", [225 / 3600, 3723 / 3600, 750 / 3600], "minutes_beside_hours"),
        ("1.2 kg|800g|2 kg|11 st 4 lb", [1.2, 0.8, 2, 158 * 0.45359237], "units_converted"),
        ("170cm|1.82m|165cm|171cm", [170, 182, 165, 171], "units_converted"),
        ("<0.5|<0.5|1.2|<0.5", [0.5, 0.5, 1.2, 0.5], "limits_as_values"),
        ("<.001|.023|.5|<1e-5", [0.001, 0.023, 0.5, 1e-5], "limits_as_values"),
        ("4.5 out of 5 stars|3.0 out of 5 stars", [4.5, 3], "marks_out_of"),
        ("5 - 満足|4|3|1 - 不満", [5, 4, 3, 1], "named_points"),
        ("Very likely - 10|9|8|Not likely - 0", [10, 9, 8, 0], "named_points"),
        ("10 Extremely likely|9|8|7", [10, 9, 8, 7], "named_points"),
        ("1|2|3|4|9 = Don't know|5", [1, 2, 3, 4, np.nan, 5], "not_numbers"),
        ("1,251|2,431|4,50|12,301|1,101|3,075", [1251, 2431, np.nan, 12_301, 1101, 3075], "not_numbers"),
        ("1200円|300円", [1200, 300], "units_dropped"),
    ],
)
def test_numbers(read_column, noted, cells, values, code):
    table = read_column(cells.split("|"))
    np.testing.assert_allclose(table["x"].data, values, rtol=1e-12)
    assert table.kinds["x"] == "number" and (code is None or code in noted(table))


@pytest.mark.parametrize(
    "cells",
    [
        "5K|10K|5K",
        "2B|3B|12K|4A",
        "0.5M|1M|0.1M",
        "120/80|130/85|110/80",
        "1/10|15/10|31/10",
        "<=50K|>50K",
        "1 - Never|2 - Rarely|3 - Often|4 - Always",
        "R12|R7|R30",
        "TOP 10|TOP 20|ALL 5",
        "Q1|Q2|Q3",
        "'70s|'80s|'90er",
        "1,3|2,4|1|1,2|3,4|2",
        "1,3|2|1,2,4",
        "1.8|1.9|1.10|1.11",
        "|".join(f"{major}.{minor}" for major in (1, 2) for minor in range(1, 12)),
        "2009-10|2010-11|2011-12",
        "1999/00|2000/01",
        "Led-12|Pro-20|Led-14",
        "2y 3m|1y 6m",
        "rs123|rs4567|rs891",
        "PEN101|PEN102|PEN250",
        "R10.13|R51.90|R07.89",
        "CR101|CR102|DR103",
        "1.4T|2.0T|1.6|2.0",
        "2d10|3d12|1d20",
        "1H20|2H20|1H21",
        "DE-2020-01|DE-2020-02|A-2020-11",
        "MAG-12-2020|MAG-13-2020",
        "1.1|1.10|2.1|2.2|3.1",
        "1.9|1.10|1.11|2.1",
        "1,3|2|1|3|2,3",
        "3,1|2|1,2|4,2,1|3",
    ],
)
def test_labels_that_look_like_values(read_column, shown, cells):
    column = read_column(cells.split("|"))["x"]
    assert not column.continuous and shown(column) == cells.split("|")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,5|2,5|3,5|1|2|4,5", [1.5, 2.5, 3.5, 1, 2, 4.5]),
        ("1,2|1,3|1,4|1,7|1", [1.2, 1.3, 1.4, 1.7, 1]),
        ("1,3|1,7|2,3|2,7|1|2|3,7|3", [1.3, 1.7, 2.3, 2.7, 1, 2, 3.7, 3]),
        ("1.250|2.430|4.50|1.100|3.075|2.120", [1.25, 2.43, 4.5, 1.1, 3.075, 2.12]),
        ("1.1|1.10|1.25|1.9|1.05", [1.1, 1.1, 1.25, 1.9, 1.05]),
        ("1,234|2,5|3,141|7,389|1,732|2,236|9,869", [1.234, 2.5, 3.141, 7.389, 1.732, 2.236, 9.869]),
    ],
)
def test_decimals_stay_decimals(read_column, cells, values):
    assert read_column(cells.split("|"))["x"].data.tolist() == values


@pytest.mark.parametrize("mark", ",.")
@pytest.mark.parametrize("place", [0, 20])
def test_one_slip_does_not_turn_thousands_into_decimals(read_column, noted, mark, place):
    amounts = [986, 2430, 3121, 1238, 674, 3513, 1639, 2875, 4102, 1111] * 3
    cells = [f"{each:,}".replace(",", mark) for each in amounts]
    cells[place], amounts[place] = f"4{mark}50", np.nan
    table = read_column(cells)
    np.testing.assert_array_equal(table["x"].data, amounts)
    assert noted(table)["not_numbers"]["examples"] == [cells[place]]


def test_a_limit_can_be_halved_and_a_model_does_the_same(read):
    rows = "".join(f"{'<0.5' if row % 4 == 0 else row / 4},{max(row, 1) * 2}\n" for row in range(40))
    (note,) = (each for each in read("x,y\n" + rows).notes if each.code == "limits_as_values")
    table = engine.read_source(note.fixes[0].source)
    assert table["x"].data[:2].tolist() == [0.25, 0.25]
    model = engine.train(table, target="y", algorithm="least_squares", inputs=["x"], validation=None).model
    below, quarter = model.predict(read("id,x\na,<0.5\nb,0.25\n")).values
    assert below == quarter


def test_a_model_knows_that_its_times_are_minutes(read):
    rows = "".join(f"{f'{m}:00' if m < 60 else f'1:{m - 60:02}:00'},{m * 3}\n" for m in range(45, 80))
    model = engine.train(
        read("t,y\n" + rows), target="y", algorithm="least_squares", inputs=["t"], validation=None
    ).model
    np.testing.assert_allclose(model.predict(read("id,t\na,50:00\nb,55:00\n")).values, [150, 165], rtol=1e-6)


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        ("2020Q3|Q1/2021|2019-q4|Q2 2018|3Q20", "2020-07-01|2021-01-01|2019-10-01|2018-04-01|2020-07-01"),
        ("T1 2020|2. Quartal 2021", "2020-01-01|2021-04-01"),
        ("2020-W53|2021W05|2021-W05-3|KW 1 2021", "2020-12-28|2021-02-01|2021-02-03|2021-01-04"),
        ("29/02/2567|13/01/2568", "2024-02-29|2025-01-13"),
        ("2567-02-29|2568-01-13", "2024-02-29|2025-01-13"),
        ("5 ม.ค. 67|20 ก.พ. 2567|1 มี.ค. 67", "2024-01-05|2024-02-20|2024-03-01"),
        ("mar, 5 mar 2024|lun 1 ene 2024", "2024-03-05|2024-01-01"),
        ("5. Mrz 2024|1er janvier 2024|3 DÉC 2024", "2024-03-05|2024-01-01|2024-12-03"),
        ("5 listopad 2024|5 siječanj 2024", "2024-10-05|2024-01-05"),
        ("5 listopad 2024|5 leden 2024", "2024-11-05|2024-01-05"),
        ("ene-24|abr-24|ago-24", "2024-01-01|2024-04-01|2024-08-01"),
        ("5 ŞUBAT 2024|6 ARALIK 2024", "2024-02-05|2024-12-06"),
        ("٢٠٢٤/٠١/١٥|٢٠٢٤/٠٢/١٦", "2024-01-15|2024-02-16"),
        ("2024年1月|2024年12月", "2024-01-01|2024-12-01"),
    ],
)
def test_dates(read_column, shown, cells, days):
    assert shown(read_column(cells.split("|"))["x"]) == days.split("|")


@pytest.mark.parametrize(("pattern", "hours"), [("%Y%m%d%H", 30), ("%Y%m%d%H%M", 30), ("%Y%m%d", 96), ("%Y%m", 744)])
def test_digits_that_run_on_as_dates_do_need_no_name(read_column, pattern, hours):
    moments = [datetime.datetime(2023, 5, 20) + datetime.timedelta(hours=hours * step) for step in range(14)]
    column = read_column([each.strftime(pattern) for each in moments])["x"]
    assert column.series().tolist() == [datetime.datetime.strptime(each.strftime(pattern), pattern) for each in moments]


def test_numbers_that_start_with_a_year_stay_numbers(read_column):
    assert read_column([str(20240101 + each) for each in range(25)])["x"].kind == "number"


@pytest.mark.parametrize("locale", LANGUAGES)
def test_each_language_as_babel_writes_it(read_column, shown, locale):
    days = [datetime.date(2024, month, 12 + month) for month in range(1, 13)]
    for style in ("medium", "long", "full"):
        cells = [format_date(day, style, locale) for day in days]
        assert shown(read_column(cells)["x"]) == list(map(str, days)), cells[0]
    amounts = [-1234567.5, 12.25, 7]
    (currency, *_) = (*locales._own_currencies(locale), "EUR")
    for cells in (
        [format_decimal(each, locale=locale, numbering_system="default") for each in amounts],
        [format_currency(each, currency, locale=locale, currency_digits=False) for each in amounts],
    ):
        assert read_column(cells)["x"].data.tolist() == amounts, cells


@pytest.mark.parametrize("locale", ["de", "ru", "ja", "zh", "ko", "pl"])
def test_compact_amounts_as_babel_writes_them(read_column, locale):
    amounts = [2_500_000, 30_000_000, 1_200_000_000]
    cells = [format_compact_decimal(each, locale=locale, fraction_digits=2) for each in amounts]
    assert read_column(cells)["x"].data.tolist() == amounts, cells


@pytest.mark.parametrize("locale", ["en", "de", "pt", "ru", "ar", "ja", "zh", "tr"])
def test_weekdays_and_months_get_their_order_but_are_no_amounts(read_column, locale):
    for names in (Locale.parse(locale).days, Locale.parse(locale).months):
        ordered = [name for _, name in sorted(names["stand-alone"]["wide"].items())]
        column = read_column(sorted(ordered) * 2)["x"]
        assert column.levels == tuple(ordered) and (column.style.unranked or "1" in ordered[0])
