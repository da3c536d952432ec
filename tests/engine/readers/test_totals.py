"""Totals are found by their arithmetic, and ordinary rows are never taken for them."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.readers.totals import find_totals

SHOPS = {"Nord": [(366, 4.3), (220, 5.7), (127, 2.2)], "Sur": [(27, 4.4), (145, 1.5)], "Est": [(264, 3.2), (329, 3.6)]}
ROWS = [(region, *row) for region, rows in SHOPS.items() for row in rows]


def lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def total(label, rows):
    return (label, sum(row[-2] for row in rows), round(sum(row[-1] for row in rows), 1))


def with_subtotals(label, above=False):
    rows = []
    for region in SHOPS:
        own = [row for row in ROWS if row[0] == region]
        rows += [total(label.format(region), own), *own] if above else [*own, total(label.format(region), own)]
    return rows


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, total("Yhteensä", ROWS)],
        [*ROWS, total("", ROWS)],
        [total("Celkem", ROWS), *ROWS],
        [*ROWS, total("Summa", ROWS), ("Medel", 211.1, 3.6)],
        [*ROWS, total("Toplam", ROWS), ("Kaynak: kendi verilerimiz ve hesaplamalar",)],
        [*ROWS, ("Razem", 1478, "")],
        with_subtotals("小計"),
        with_subtotals(""),
        with_subtotals("{} Ergebnis"),
        with_subtotals("Итого {}", above=True),
        [*with_subtotals("Zwischensumme"), total("Gesamt", ROWS)],
        [*with_subtotals("Σύνολο"), total("Σύνολο", ROWS)],
        [*ROWS[:3], total("Delsum", ROWS[:3]), *ROWS[3:]],
    ],
)
def test_totals_are_left_out_and_can_be_put_back(read, rows):
    table = read("region,boxes,kg\n" + lines(rows))
    assert list(table.frame.itertuples(index=False, name=None)) == ROWS
    (note,) = (each for each in table.notes if each.code == "total_rows")
    assert len(engine.read_source(note.fixes[0].source)) > len(ROWS)


def test_subtotals_among_names_that_all_differ(read):
    rows, rng = [], np.random.default_rng(0)
    for group in range(6):
        own = [(f"shop{group}{each}", int(rng.integers(900)), round(rng.random() * 50, 1)) for each in range(5)]
        rows += [*own, total(f"Zone{group} yhteensä", own)]
    assert len(read("shop,boxes,kg\n" + lines(rows))) == 30


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Ort;Umsatz|Köln;1.200,50|Bonn;830,20|Ulm;2.410,00|Insgesamt;4.440,70", 3),
        ("Sexe;Effectif;Part|Hommes;12 345;48,2|Femmes;13 267;51,8|Ensemble;25 612;100,0", 2),
        ("Obec,Lidé,Věk,Mzda|a,31234,41,750|b,4123,47,490|c,10987,39,310|d,1765,49,990|Celkem,48109,41,640", 4),
        ("Dept,Who,Pay|A,x,1203|A,y,877|A,Mezisoučet,2080|B,z,431|B,q,1999|B,Mezisoučet,2430", 4),
        (
            "Area,Pop|Norrland,2511|Umeå,1203|Luleå,877|Kiruna,431|Svealand,2309|Uppsala,1999|Mora,310|Götaland,9121"
            "|Lund,4000|Malmö,5121",
            7,
        ),
        ("Name,Gift|Ann,100|Bob,250|Cy,50|Di,100|Ed,500", 5),
        ("Pack,Eggs|a,12|b,24|c,36|d,72", 4),
        ("Day,Text,Sum|2024-01-13,Shop,12.50|2024-01-14,Fuel,48.21|2024-01-17,Cafe,7.35|2024-01-28,Paid,68.06", 4),
    ],
)
def test_short_tables_are_judged_by_their_last_digits_and_dates(read, text, kept):
    assert len(read(text.replace("|", "\n"))) == kept


def test_shares_that_add_up_to_a_hundred_each_time(read):
    shares = [(12.3 + year, 40.1 - 3 * year, 47.6 + 2 * year, 100) for year in range(8)]
    rows = [(label, round(share, 1)) for each in shares for label, share in zip("abcΣ", each, strict=True)]
    assert len(read("answer,share\n" + lines(rows))) == 24


def test_a_total_in_a_column_of_dates_leaves_no_gap_or_warning(read):
    rows = [(f"2024-01-{day + 13}", *row[1:]) for day, row in enumerate(ROWS)]
    table = read("day,boxes,kg\n" + lines([*rows, total("Összesen", rows)]))
    assert (len(table), table.kinds["day"], [note.code for note in table.notes]) == (7, "date", ["total_rows"])


def test_the_total_of_a_long_table(read):
    rows = [("ab"[row % 2], row % 97, row % 13 / 10) for row in range(5_000)]
    assert len(read("g,n,x\n" + lines([*rows, total("Samtals", rows)]))) == 5_000


@pytest.mark.parametrize(
    "rows",
    [
        [(f"n{at}", value) for at, value in enumerate([1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377])],
        [(f"n{at}", value) for at, value in enumerate([1, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512])],
        [(f"item {at}", at, round(at * 9.99, 2), at * 250) for at in range(1, 9)],
        [("a", 10), ("b", 20), ("c", 30), ("d", 60)],
        [("abc"[at % 3], 10 * (at % 3 + 1), at * 37 % 101 / 10) for at in range(60)],
    ],
)
def test_series_that_add_up_by_nature_are_kept(read, rows):
    assert len(read(lines([["name", "x", "y", "z"][: len(rows[0])], *rows]))) == len(rows)


def test_random_tables_hardly_ever_lose_a_row():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        rows = int(rng.integers(5, 120))
        frame = {f"x{at}": rng.geometric(rng.choice([0.5, 0.1, 0.01]), rows) for at in range(rng.integers(1, 4))}
        frame["group"] = np.sort(rng.integers(0, rng.integers(2, rows), rows)).astype(str)
        frame["name"] = rng.integers(0, rng.choice([3, 1_000]), rows).astype(str)
        alarms += bool(len(find_totals(engine.Table.from_frame(pd.DataFrame(frame)).columns)))
    assert alarms <= 1


def test_no_reference_table_has_totals(shared):
    for path in (shared / "data/bench").glob("*.csv"):
        assert "total_rows" not in [note.code for note in engine.read_table(path).notes], path.name
