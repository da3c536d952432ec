import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import engine
from engine.core.errors import Stopped
from engine.edits.formulas.formula import AddFormula
from engine.edits.step import perform
from engine.explore.builder.spec import SLOTS, ChartSpec
from engine.explore.findings.miniatures import Extent
from engine.explore.findings.significance import PLAIN_SHARE, correlation_p, fit_bins, table_effect
from engine.explore.findings.tails import EVEN_PRIOR, Tail
from engine.explore.findings.variables import variables_of
from engine.preprocessing.targets import likely_target
from tests.planted import PATTERNS, START, noise, planted


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def found_in(columns):
    table = engine.Table.from_frame(pd.DataFrame(columns))
    found = engine.findings(table)
    for each in found:
        assert {getattr(each.spec, slot) for slot in SLOTS} - {None} <= set(each.columns) <= set(table.names)
        assert each.text.endswith(".") and not re.search(r"\bnan\b|cause|leads to|effect", each.text)
        assert 0 < each.score <= 1
        assert all(np.isfinite(marks.places).all() for marks in each.miniature.marks)
    return found


WORDS = {
    "line": "tend to have higher",
    "u": "U shape",
    "wave": "waves",
    "step": "steps up",
    "trend": "rises over time",
    "yearly": "highest in July and lowest in January",
    "weekly": "highest on S",
    "simpson": "the reverse",
    "opposed": "but falls",
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_planted_pattern_comes_first_and_is_named(rng, pattern):
    frame, names = planted(rng, 800, 12, [pattern])
    found = found_in(frame)
    first = next(each for each in found[:2] if each.kind == PATTERNS[pattern][0])
    assert set(first.columns) == names[pattern] and WORDS.get(pattern, "") in first.text
    assert all(set(each.columns) <= names[pattern] for each in found)


@pytest.mark.parametrize(("rows", "columns"), [(15, 6), (60, 40), (500, 30), (40, 700), (12_000, 14)])
def test_noise_gives_nothing(rng, rows, columns):
    assert found_in(noise(rng, rows, columns)) == []


def test_a_wide_table_still_gives_up_its_pattern(rng):
    frame, names = planted(rng, 100, 650, ["u"])
    assert [set(each.columns) for each in found_in(frame)] == [names["u"]]


def test_a_sure_but_slight_relation_is_not_worth_a_look(rng):
    x = rng.normal(size=30_000)
    y = 0.08 * x + rng.normal(size=len(x))
    assert stats.pearsonr(x, y).pvalue < 1e-20 and found_in({"x": x, "y": y}) == []


def test_series_that_only_wander_are_not_related(rng):
    assert found_in({f"share {each}": rng.normal(size=500).cumsum() for each in "abcd"}) == []


def test_near_copies_count_once(rng):
    x = rng.normal(size=400)
    copies = {f"x{each}": x * each + rng.normal(0, 0.02, 400) for each in range(1, 6)}
    found = found_in(copies | {"y": x + rng.normal(0, 0.7, 400)})
    assert sorted(len(each.columns) for each in found) == [2, 5]
    assert sum("y" in each.columns for each in found) == 1


def test_one_kind_does_not_crowd_out_the_others(rng):
    frame, names = planted(rng, 600, 0, ["gaps", "three_odd", "groups"], blur=1.5)
    for pair in range(12):
        frame[f"p{pair}"] = rng.normal(size=600)
        frame[f"q{pair}"] = frame[f"p{pair}"] + rng.normal(0, 0.4, 600)
    first = [set(each.columns) for each in found_in(frame)[:6]]
    assert all(own in first for own in names.values())


def test_ids_and_parts_of_the_date_are_no_findings(rng):
    dates = pd.Series(START + pd.to_timedelta(np.arange(1_100), "D"))
    columns = {"row": np.arange(1_100), "code": [f"P{each}" for each in range(1_100)], "date": dates}
    columns |= {"year": dates.dt.year, "month": dates.dt.month, "day": np.arange(1_100)}
    found = found_in(columns | {"sales": np.arange(1_100) / 300 + rng.normal(size=1_100)})
    assert [(each.kind, each.columns) for each in found] == [("trend", ("date", "sales"))]


def test_a_season_is_seen_beneath_a_steep_trend(rng):
    months = pd.date_range("2015-01-01", periods=72, freq="MS")
    sales = 3 * np.arange(72) + 25 * np.cos(2 * np.pi * (months.month - 12) / 12) + rng.normal(0, 4, 72)
    (only,) = found_in({"month": months, "sales": sales})
    assert "rises over time" in only.text and "highest in December" in only.text


def test_the_hour_of_the_day_opens_as_a_season(rng):
    moments = START + pd.to_timedelta(np.arange(500), "h")
    (only,) = found_in({"time": moments, "calls": rng.poisson(20 + 12 * np.cos(np.pi * (moments.hour - 14) / 12))})
    assert only.spec == ChartSpec("time", "calls", view="timeline", options={"period": "hour_of_day"})


def test_one_odd_spell_is_no_season(rng):
    dates = START + pd.to_timedelta(np.arange(1_095), "D")
    values = rng.normal(size=1_095) + 3 * ((dates.year == 2020) & dates.month.isin([3, 4]))
    assert not any("each year" in each.text for each in found_in({"date": dates, "value": values}))


def test_a_step_in_time_is_no_season(rng):
    days = np.arange(730)
    (only,) = found_in({"date": START + pd.to_timedelta(days, "D"), "value": 2 * (days > 380) + rng.normal(size=730)})
    assert "steps up" in only.text and "2020-01" in only.text and "each year" not in only.text


def test_a_ring_is_a_relation(rng):
    turn = rng.uniform(0, 2 * np.pi, 400)
    (only,) = found_in({"x": np.cos(turn) + rng.normal(0, 0.1, 400), "y": np.sin(turn) + rng.normal(0, 0.1, 400)})
    assert "more spread out" in only.text


def test_a_reversal_between_shares(rng):
    severe = rng.random(6_000) < 0.5
    treated = rng.random(6_000) < np.where(severe, 0.85, 0.15)
    cured = rng.random(6_000) < np.where(severe, 0.3, 0.75) + 0.15 * treated
    columns = {"drug": treated, "cured": cured, "severe": severe}
    first = found_in({name: np.where(values, "yes", "no") for name, values in columns.items()})[0]
    assert first.kind == "reversal" and first.columns == ("drug", "cured", "severe") and "less often" in first.text


def test_odd_rows_are_named(rng):
    parts = rng.normal(50, 10, (3, 500))
    total, ward = parts.sum(axis=0), rng.choice(["child", "adult"], 500)
    weight, height = np.where(ward == "child", 20, 80) + rng.normal(0, 4, 500), rng.normal(170, 8, 500)
    total[40] += 25
    weight[99], height[7] = 100 - weight[99], 1_700
    columns = dict(zip("abc", parts, strict=True)) | {"total": total, "ward": ward, "weight": weight, "height": height}
    odd = {each.rows: each for each in found_in(columns) if each.kind == "odd_rows"}
    assert {rows: set(each.columns) for rows, each in odd.items()} == {
        (40,): {"a", "b", "c", "total"},
        (99,): {"ward", "weight"},
        (7,): {"height"},
    }
    assert odd[7,].text.startswith("Row 8 ") and "1,700" in odd[7,].text


def test_long_tails_are_called_odd_no_more_often_than_allowed(rng):
    tails = [Tail.of(rng.standard_t(3, 200)) for _ in range(300)]
    assert sum(bool(tail.gaps) for tail in tails) > 40
    assert sum(len(tail.apart(0.02, EVEN_PRIOR)) > 0 for tail in tails) <= 12


def test_the_figures_are_those_of_the_table(samples):
    frame = pd.read_csv(samples / "penguins.csv")
    found = {each.columns: each.text for each in engine.findings(engine.read_table(samples / "penguins.csv"))}
    medians = frame.groupby("species")["flipper_length_mm"].median()
    assert f"{medians.max():.0f} for “Gentoo” and {medians.min():.0f} for" in found["species", "flipper_length_mm"]
    r = frame["flipper_length_mm"].corr(frame["body_mass_g"], method="spearman")
    assert f"{r:.2f}" in found["flipper_length_mm", "body_mass_g"]


def test_the_tests_agree_with_scipy(rng):
    codes = rng.integers(0, 4, 120)
    y = rng.random(120) + 0.17 * codes
    level = stats.f_oneway(*(y[codes == each] for each in range(4))).pvalue / PLAIN_SHARE
    assert fit_bins(codes, 4, y, "nominal", level * 1.001) and not fit_bins(codes, 4, y, "nominal", level * 0.999)
    reference = stats.pearsonr(codes, y)
    assert correlation_p(reference.statistic, 118) == pytest.approx(reference.pvalue)
    frame = pd.DataFrame({"a": np.array(list("pqrs"))[codes], "b": np.where(y > 0.6, "up", "down")})
    counts = pd.crosstab(frame.a, frame.b)
    level = max(stats.chi2_contingency(counts, lambda_=each).pvalue for each in (0, 1)) / PLAIN_SHARE
    a, b = variables_of(engine.Table.from_frame(frame), engine.Work())
    assert table_effect(a, b, level * 1.001) and not table_effect(a, b, level * 0.999)


def test_the_same_table_gives_the_same(rng):
    frame, _ = planted(rng, 300, 5, ["wave", "simpson", "odd_pair"])
    assert found_in(frame) == found_in(frame) != []


def test_awkward_tables_do_not_break_it(rng):
    x = rng.normal(size=200)
    columns = {"x": x, "huge": x * 1e307, "tiny": (x + rng.normal(size=200)) * 1e-300, "none": np.nan, "same": 1}
    columns |= {"early": np.where(np.arange(200) < 100, x, np.nan), "late": np.where(np.arange(200) >= 100, x, np.nan)}
    columns |= {"endless": np.where(x > 2, np.inf, x**2), "levels": [f"l{each % 70}" for each in range(200)]}
    frame = pd.DataFrame(columns)
    assert any("tiny" in each.columns for each in found_in(frame))
    assert found_in(frame[:1]) == found_in(frame[["none", "same"]]) == found_in(frame[["x"]]) == []
    assert engine.findings(engine.Table(())) == []


def test_it_stops(rng):
    work = engine.Work(lambda fraction, text: fraction > 0.3 and work.stop())
    with pytest.raises(Stopped):
        engine.findings(engine.Table.from_frame(noise(rng, 100, 10)), work)


def test_receipts_and_the_names_of_files_are_no_news(tmp_path, rng):
    for month in (1, 2):
        receipts = np.repeat(np.arange(100), 3)
        days = pd.Timestamp(2024, month, 1) + pd.to_timedelta(receipts // 4, "D")
        sales = {"receipt": [f"{month}/x{each}" for each in receipts], "day": days, "amount": rng.normal(size=300)}
        pd.DataFrame(sales).to_csv(tmp_path / f"{month}.csv", index=False)
    table = engine.read_table(sorted(tmp_path.iterdir()))
    assert table.kinds["receipt"] == "category"
    assert engine.findings(table) == [] and likely_target(table) == "amount"


def test_a_small_picture_says_where_its_axis_stops_short():
    column = engine.Table.from_frame(pd.DataFrame({"x": np.r_[np.arange(100.0), 5_000]}))["x"]
    assert [text for _, text in Extent.of(column, column.data).ticks] == ["0", "≥ 146"]


def test_a_formula_going_with_its_own_columns_is_no_news(rng):
    table = engine.Table.from_frame(pd.DataFrame({"price": rng.uniform(1, 9, 300), "qty": rng.uniform(1, 3, 300)}))
    table, _ = perform(AddFormula("revenue", "price * qty"), table, engine.Work())
    assert not [each for each in engine.findings(table) if each.kind != "odd_rows"]
