import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

import engine
from engine.algorithms.trees.fill_gaps import GuessGaps
from tests.invented import mixed_frame, table_of


def holed(frame, share=0.15):
    return frame.mask(np.random.default_rng(0).random(frame.shape) < share)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_guesses_are_as_good_as_scikit_learns_and_far_better_than_the_median(samples):
    whole = pd.read_csv(samples / "iris.csv").iloc[:, :4]
    frame = holed(whole)
    peer = IterativeImputer(RandomForestRegressor(30, random_state=0), max_iter=3).fit_transform(frame)
    ours, theirs, median = (
        np.abs(np.asarray(filled) - whole.to_numpy())[frame.isna()].mean()
        for filled in (engine.fill_gaps(engine.Table.from_frame(frame)).frame, peer, frame.fillna(frame.median()))
    )
    assert ours < 1.1 * theirs and ours < median / 2


def test_only_gaps_change_and_guesses_look_like_their_column():
    whole = mixed_frame(150)[["dose", "level", "seen", "outcome"]].round({"dose": 1, "level": 0})
    whole["grade"], whole["huge"] = whole.outcome.map({"low": 0, "mid": 5, "=high": 20}), whole.dose * 1e200
    frame = holed(whole)
    table = engine.Table.from_frame(frame)
    filled = engine.fill_gaps(table)
    for before, after in zip(table.columns, filled.columns, strict=True):
        assert before.gap_count and not after.gap_count and (before.name, before.kind) == (after.name, after.kind)
        assert np.array_equal(before.data[~before.gaps], after.data[~before.gaps])
    result = filled.frame
    assert (result.dose == result.dose.round(1)).all() and (result.level % 1 == 0).all()
    assert (result.seen == result.seen.dt.floor("D")).all() and set(result.grade) == {0, 5, 20}
    assert (result.outcome == whole.outcome)[frame.outcome.isna()].mean() > 0.9
    assert filled.notes[-1].params["total"] == frame.isna().sum().sum()
    assert engine.fill_gaps(table).frame.equals(result) and engine.fill_gaps(filled) is filled


def test_the_column_to_predict_is_neither_filled_nor_used():
    frame = mixed_frame(80)
    frame.loc[:3, "amount"] = None
    first, second = (
        engine.fill_gaps(engine.Table.from_frame(frame.assign(amount=amount)), "amount")
        for amount in (frame.amount, frame.weight)
    )
    assert first["amount"].gap_count == 4 and np.array_equal(first["weight"].data, second["weight"].data)


def test_guesses_outlast_a_change_of_kind(tmp_path):
    rows = [
        f"{'' if n % 7 == 3 else f'{n % 4},12{n % 3}'};{'NA' if n == 5 else 'ab'[n % 2]};{n % 4}" for n in range(60)
    ]
    rows[9] = "1,5;;1"
    (tmp_path / "commas.csv").write_text("\n".join(["dose;ward;grade", *rows]))
    filled = engine.fill_gaps(engine.read_table(tmp_path / "commas.csv"))
    again = filled.with_kind("dose", "category").with_kind("dose", "number")
    assert np.array_equal(again["dose"].data, filled["dose"].data) and again["dose"].data.max() < 4
    assert filled["ward"].spelling().to_pylist() == filled["ward"].texts().to_pylist()


def test_the_picture_counts_gaps_and_offers_to_fill_only_what_makes_sense():
    frame = mixed_frame(100)
    frame = frame.assign(ticked=np.where(frame.dose > 2, "x", None), sparse=frame.dose.where(frame.index < 20))
    frame.loc[:1, "outcome"] = None
    table = engine.Table.from_frame(frame)
    chart = engine.TABLE_VIEWS["gaps"].draw(table)
    drawn = {
        chart.y.ticks[int(place)]: length
        for bars in chart.layers
        for place, length in zip(bars.positions, bars.lengths, strict=True)
    }
    assert drawn == {f"{name} ({count})": count for name, count in frame.isna().sum().items() if count}
    assert f"in {frame.isna().any(axis=1).sum()} of 100 rows" in chart.caption and "is mostly gaps" in chart.caption
    (fix,) = chart.fixes
    assert fix.step == GuessGaps(("weight", "ward"), ("outcome",))
    filled, note = fix.step.apply(table, engine.Work())
    assert [each.name for each in filled.columns if each.gap_count] == ["outcome", "ticked", "sparse"]
    assert filled["dose"] is table["dose"] and set(note.columns) == {"weight", "ward"}
    assert not engine.TABLE_VIEWS["gaps"].draw(filled).fixes


def test_refusals_and_stop():
    table = table_of(a=[1.5, None, 2.5, 7.5], tick=["x", None, "x", "x"])
    for step, cause in (
        (GuessGaps(("tick",)), "only one value"),
        (GuessGaps(("a",), ("tick",)), "No other column"),
        (GuessGaps(("b",)), "no column named"),
    ):
        with pytest.raises(engine.InputError, match=cause):
            step.apply(table, engine.Work())
    with pytest.raises(engine.InputError, match="no gaps"):
        engine.TABLE_VIEWS["gaps"].draw(table_of(a=[1, 2]))
    work = engine.Work(lambda *_: work.stop())
    with pytest.raises(engine.Stopped):
        engine.fill_gaps(table, work=work)
