"""Figures marked R are as R prints them for the call that is named."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import engine
from engine.analyses.catalogue import ANALYSES
from engine.analyses.regression import generalised
from engine.core.charts import Labels
from engine.core.errors import Stopped
from tests.invented import table_of
from tests.projects import assert_can_be_stored

pytestmark = pytest.mark.filterwarnings("error")


def regress(table, outcome, *inputs, **options):
    result = engine.analyse(table, "regression", outcome=outcome, inputs=list(inputs), **options)
    for picture in (*result.charts, *result.tables):
        assert_can_be_stored(picture)
    return result


def codes(result):
    return {note.code for note in result.notes}


def sheet(result, title):
    return next(each for each in result.tables if each.title == title)


def near(values, digits):
    return pytest.approx(values, abs=0.51 * 10**-digits)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_linear(from_r):
    """R: lm(mpg ~ wt + hp, mtcars)."""
    result = regress(from_r("datasets", "mtcars")[0], "mpg", "wt", "hp")
    assert list(result.estimates.term) == ["wt", "hp", "(Intercept)"]
    assert list(result.estimates.estimate) == near([-3.87783, -0.03177, 37.22727], 5)
    assert list(result.estimates.se) == near([0.63273, 0.00903, 1.59879], 5)
    assert "-3.88 (95% CI -5.17 to -2.58)" in result.summary and "32 rows; R² 0.83" in result.summary
    assert result.tables[0].rows[1][:2] == ("hp, per 10", "-0.32 (-0.50 to -0.13)")


def test_an_interaction_of_amounts_is_per_unit(from_r):
    """R: lm(mpg ~ wt * hp, mtcars)."""
    result = regress(from_r("datasets", "mtcars")[0], "mpg", "wt", "hp", interactions=[("hp", "wt")])
    assert list(result.estimates.estimate) == near([-8.21662, -0.12010, 0.02785, 49.80842], 5)
    assert list(result.estimates.se) == near([1.26971, 0.02470, 0.00742, 3.60516], 5)


def test_two_way_anova(from_r):
    """R: aov(len ~ supp * factor(dose), ToothGrowth)."""
    table, frame = from_r("datasets", "ToothGrowth")
    result = regress(table, "len", "supp", "dose", interactions="supp*dose", reference={"dose": 0.5, "supp": "VC"})
    assert [row[1:] for row in sheet(result, "Each term as a whole").rows] == [
        ("15.57", "1 and 54", "<0.001"),
        ("92.00", "2 and 54", "<0.001"),
        ("4.11", "2 and 54", "0.022"),
    ]
    means = frame.groupby(["supp", "dose"]).len.mean()
    drawn = {each.name: each.y for each in result.charts[2].layers if each.name}
    assert drawn["OJ"] == pytest.approx(means["OJ"].values) and drawn["VC"] == pytest.approx(means["VC"].values)
    effects = [float(row[2].split()[0]) for row in sheet(result, "Effects by subgroup").rows[:3]]
    assert effects == near((means["OJ"] - means["VC"]).values, 2)


def test_a_textbook_anova_keeps_its_usual_errors(from_r):
    """R: aov(breaks ~ wool * tension, warpbreaks), whose spreads differ somewhat."""
    result = regress(from_r("datasets", "warpbreaks")[0], "breaks", "wool", "tension", interactions="wool*tension")
    assert [row[1] for row in sheet(result, "Each term as a whole").rows] == ["3.77", "8.50", "4.19"]


def test_terms_of_an_unbalanced_design_get_type_ii_tests(from_r):
    """R: car::Anova(lm(conformity ~ fcategory * partner.status, Moore))."""
    inputs = "fcategory", "partner.status"
    result = regress(from_r("carData", "Moore")[0], "conformity", *inputs, interactions=[inputs])
    assert [row[1] for row in sheet(result, "Each term as a whole").rows] == ["0.28", "10.12", "4.18"]


def test_logistic(from_r):
    """R: glm(am ~ hp + wt, binomial, mtcars)."""
    result = regress(from_r("datasets", "mtcars")[0], "am", "hp", "wt")
    assert list(np.log(result.estimates.estimate)) == near([0.0363, -8.0835, 18.8663], 4)
    assert list(result.estimates.se) == near([0.02, 3.07, 7.44], 2)
    assert "32 rows, 13 events" in result.summary and "few_per_coefficient" in codes(result)


def test_the_forest_plot_shows_references_and_figures(from_r):
    """27 of 295 against 52 of 307, with Woolf's interval."""
    table = from_r("medicaldata", "indo_rct")[0]
    result = regress(table, "outcome", "rx")
    ratio, reach = 27 / 268 / (52 / 255), 1.959964 * np.sqrt(1 / 27 + 1 / 268 + 1 / 52 + 1 / 255)
    assert list(result.estimates.iloc[0, 1:4]) == pytest.approx(ratio * np.exp([0, -reach, reach]), 1e-5)
    forest = result.charts[0]
    assert forest.x.log and list(forest.layers[0].x) == [1, 1]
    assert forest.y.ticks == ("rx: 0_placebo", "rx: 1_indomethacin")
    assert next(each for each in forest.layers if isinstance(each, Labels)).texts == (
        "Reference",
        "0.49 (0.30 to 0.81)",
    )
    for turned in ({"rx": "1_indomethacin"}, {"outcome": "1_yes"}):
        assert regress(table, "outcome", "rx", reference=turned).estimates.estimate[0] == pytest.approx(1 / ratio)


@pytest.mark.parametrize(("no", "yes"), [("alive", "dead"), (1, 2), (0, 1), ("benign", "malignant"), ("No", "Yes")])
def test_the_event_is_read_from_its_label_though_it_is_commoner(no, yes):
    table = table_of(result=[yes] * 8 + [no] * 2 + [yes] * 5 + [no] * 5, exposed=[1] * 10 + [0] * 10)
    assert regress(table, "result", "exposed").estimates.estimate[0] == pytest.approx(4)


def test_a_rare_level_with_no_events_is_left_out(from_r):
    table = from_r("medicaldata", "indo_rct")[0]
    without = from_r("medicaldata", "indo_rct", lambda frame: frame[frame.site != "4_Case"])[0]
    result = regress(table, "outcome", "rx", "site")
    assert "level_left_out" in codes(result)
    pd.testing.assert_frame_equal(result.estimates, regress(without, "outcome", "rx", "site").estimates)


def test_proportional_odds(from_r):
    """R: MASS::polr(Sat ~ Infl + Type + Cont, housing, Freq)."""

    def cases(frame):
        frame = frame.loc[frame.index.repeat(frame.Freq)].drop(columns="Freq")
        return frame.assign(Sat=pd.Categorical(frame.Sat, ["Low", "Medium", "High"], ordered=True))

    reference = {"Infl": "Low", "Type": "Tower", "Cont": "Low"}
    result = regress(from_r("MASS", "housing", cases)[0], "Sat", "Infl", "Type", "Cont", reference=reference)
    assert list(np.log(result.estimates.estimate)) == near([0.5664, 1.2888, -0.5724, -0.3662, -1.0910, 0.3603], 4)
    assert list(result.estimates.se) == near([0.1047, 0.1272, 0.1192, 0.1552, 0.1515, 0.0955], 4)
    assert "odds_not_proportional" not in codes(result)
    assert "tallies_not_weighed" in codes(regress(from_r("MASS", "housing")[0], "Sat", "Infl", family="ordinal"))


def test_odds_that_are_not_proportional_are_given_at_each_cut():
    grade = np.repeat([1, 2, 3, 1, 2, 3], [50, 200, 50, 100, 100, 100])
    result = regress(table_of(grade=grade, treated=np.repeat([0, 1], 300)), "grade", "treated", family="ordinal")
    assert "odds_not_proportional" in codes(result)
    assert [cell.split()[0] for cell in sheet(result, "Odds ratios at each cut").rows[1][1:]] == ["0.40", "2.50"]


def test_poisson():
    """Dobson's trial, R's example for glm."""
    table = table_of(counts=[18, 17, 15, 20, 10, 20, 25, 13, 12], outcome=list("abc") * 3, arm=list("xxxyyyzzz"))
    result = regress(table, "counts", "outcome", "arm")
    assert "Poisson" in result.summary
    assert list(np.log(result.estimates.estimate)) == near([-0.4543, -0.2930, 0, 0, 3.0445], 4)
    assert list(result.estimates.se) == near([0.2022, 0.1927, 0.2, 0.2, 0.1709], 4)


def test_overdispersed_counts(from_r):
    """R: MASS::glm.nb(Days ~ Eth + Sex + Age + Lrn, quine)."""
    table, inputs = from_r("MASS", "quine")[0], ("Eth", "Sex", "Age", "Lrn")
    result = regress(table, "Days", *inputs, reference={"Eth": "A", "Age": "F0"})
    assert list(np.log(result.estimates.estimate[:3])) == near([-0.5694, 0.0823, -0.4484], 4)
    assert list(result.estimates.se[:3]) == near([0.1533, 0.1599, 0.2397], 3)
    assert "negative_binomial_used" in codes(result) and "1.27" in result.methods
    assert "counts_overdispersed" in codes(regress(table, "Days", *inputs, family="poisson"))


def test_counts_over_an_exposure_give_the_ratio_of_rates():
    table = table_of(falls=[2, 4, 3, 9, 7, 8], days=[10, 20, 20, 20, 15, 15], new=[0, 0, 0, 1, 1, 1])
    assert regress(table, "falls", "new", exposure="days").estimates.estimate[0] == pytest.approx(24 / 9)


@pytest.mark.parametrize(
    ("name", "start", "method"),
    [("age", 0, "Linear"), ("phq9_score", 0, "Linear"), ("y", 40, "Linear"), ("y", 0, "Poisson")],
)
def test_whole_numbers_need_not_be_counts(rng, name, start, method):
    table = table_of(**{name: start + rng.poisson(1.5, 300)}, x=rng.normal(size=300))
    assert f"{method} regression" in regress(table, name, "x").summary


def test_repeated_subjects_are_noticed(from_r):
    """R: lme4::lmer(Reaction ~ Days + (1 | Subject), sleepstudy), and lm without the subject."""
    table = from_r("lme4", "sleepstudy")[0]
    result = regress(table, "Reaction", "Days")
    assert list(result.estimates.estimate) == near([10.4673, 251.4051], 4)
    assert list(result.estimates.se) == near([0.8042, 9.7467], 4)
    assert "subjects_modelled" in codes(result)
    pd.testing.assert_frame_equal(result.estimates, regress(table, "Reaction", "Days", subject="Subject").estimates)
    assert regress(table, "Reaction", "Days", independent=True).estimates.se[0] == near(1.238, 3)


def test_unbalanced_subjects_agree_with_statsmodels(from_r):
    from statsmodels.regression.mixed_linear_model import MixedLM

    table, frame = from_r("datasets", "ChickWeight")
    result = regress(table, "weight", "Time", "Diet", subject="Chick", reference={"Diet": 1})
    matrix = np.column_stack([frame.Time, *(frame.Diet == diet for diet in (2, 3, 4)), np.ones(len(frame))])
    wanted = MixedLM(frame.weight.values, matrix, frame.Chick.values).fit()
    assert list(result.estimates.estimate) == pytest.approx(wanted.fe_params, 1e-4)
    assert list(result.estimates.se) == pytest.approx(wanted.bse_fe, 1e-2)
    assert [row[2] for row in sheet(result, "Each term as a whole").rows] == ["1 and 527", "3 and 46"]


@pytest.mark.parametrize("family", ["linear", "logistic", "ordinal"])
def test_copying_each_subjects_row_adds_no_precision(rng, family):
    x = rng.normal(size=300)
    y = np.digitize(x + rng.logistic(size=300), [0] if family == "logistic" else [-1, 0, 1])
    once = regress(table_of(y=y, x=x), "y", "x", family=family).estimates
    copies = table_of(y=np.repeat(y, 4), x=np.repeat(x, 4), who=np.repeat(np.arange(300), 4))
    found = regress(copies, "y", "x", family=family, subject="who").estimates
    assert found.estimate[0] == pytest.approx(once.estimate[0], 1e-4) and found.se[0] == pytest.approx(once.se[0], 0.2)


def test_gee(from_r, monkeypatch):
    """R: geepack::geeglm(resp ~ age + smoke, binomial, ohio, id = id), exchangeable and then independence."""
    table = from_r("geepack", "ohio")[0]
    found = regress(table, "resp", "age", "smoke", subject="id").estimates
    assert list(np.log(found.estimate)) == near([-0.113, 0.265, -1.880], 3)
    assert list(found.se) == near([0.044, 0.178, 0.114], 3)
    monkeypatch.setattr(generalised, "MOST_EXCHANGEABLE", 100)
    found = regress(table, "resp", "age", "smoke", subject="id").estimates
    assert list(np.log(found.estimate)) == near([-0.113, 0.272, -1.884], 3)
    assert list(found.se) == near([0.044, 0.178, 0.114], 3)


def test_unequal_variances_get_robust_errors(rng):
    small, large = rng.normal(0, 5, 30), rng.normal(0, 1, 300)
    table = table_of(y=np.r_[small, large], rare=np.repeat([1, 0], [30, 300]))
    result = regress(table, "y", "rare")
    assert result.estimates.se[0] == pytest.approx(np.sqrt(small.var(ddof=1) / 29 + large.var(ddof=1) / 299))
    assert "robust_errors_used" in codes(result) and not regress(table, "y", "rare", robust=False).notes


def test_scale_and_dates_change_only_the_unit(rng):
    days = rng.integers(0, 2_000, 200)
    y = 1 * (rng.random(200) < special.expit(days / 700 - 1))
    dates = pd.Timestamp("2019-01-01") + pd.to_timedelta(days, "D")
    table = table_of(y=y, days=days, huge=1e15 + days * 1e9, tiny=days * 1e-3, date=dates)
    slope, *others = (np.log(regress(table, "y", name).estimates.estimate[0]) for name in table.names[1:])
    assert others == pytest.approx([slope / 1e9, slope * 1e3, slope * 365.25], rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("outcome", "inputs", "options", "words"),
    [
        ("high", ["x"], {}, "does not converge.*“x”"),
        ("band", ["x"], {"family": "ordinal"}, "does not converge"),
        ("band", ["high"], {"family": "counts", "interactions": [("x", "high")]}, "Interactions"),
        ("high", ["arm", "top"], {}, "Every row with “1” in “top”"),
        ("y", ["x", "twice"], {}, "“twice” can be worked out.*“x”"),
        ("twice", ["x"], {}, "exactly"),
        ("y", ["high", "top"], {"interactions": [("high", "top")]}, "No row has both “0” in “high” and “1” in “top”"),
        ("y", ["same"], {}, "“same” is “1” in every row"),
        ("same", ["x"], {}, "“same” is “1” in every row"),
        ("y", ["y"], {}, "chosen twice"),
        ("y", ["empty"], {}, "No row has a value"),
        ("arm", ["x"], {}, "3 levels in no order"),
        ("y", ["x"], {"family": "logistic"}, "needs two"),
        ("y", ["x"], {"family": "poisson"}, "is no count"),
        ("y", ["x"], {"subject": "same"}, "more than 1 subject"),
    ],
)
def test_refusals(rng, outcome, inputs, options, words):
    x = rng.normal(size=90)
    bands = {"high": 1 * (x > 0), "top": 1 * (x > 1), "band": np.digitize(x, [-1, 0, 1])}
    table = table_of(x=x, y=rng.normal(size=90), twice=2 * x + 1, arm=list("abc") * 30, same=1, empty=np.nan, **bands)
    with pytest.raises(engine.InputError, match=words):
        regress(table, outcome, *inputs, **options)


def test_names_are_never_parsed_and_gaps_are_counted(rng):
    x, labels = rng.normal(size=40), ["a:b", "C(x)"] * 20
    table = table_of(**{"y ~ 1": x + rng.normal(size=40), "a*b": np.r_[np.nan, x[1:]], "exit()": labels})
    result = regress(table, "y ~ 1", "a*b", "exit()", interactions=[["exit()", "a*b"]])
    assert result.estimates.term[2] == "a*b × exit(): a:b vs C(x)" and "rows_with_gaps_left_out" in codes(result)


def test_the_form_offers_each_pair_once_and_survives_a_refusal():
    table = table_of(y=[1.5, 2.5], a=["u", "v"], b=[0, 1])
    attempt = ANALYSES["regression"].attempt(table, {"outcome": "y", "inputs": ["a", "b"]}, engine.Work())
    options = {each.name: each for each in attempt.options}
    assert options["interactions"].choices == ((("a", "b"), "a × b"),) and options["reference.b"].default == 0
    assert isinstance(attempt.result, str)


def test_stop(from_r):
    work = engine.Work(lambda fraction, _: fraction > 0.2 and work.stop())
    with pytest.raises(Stopped):
        regress(from_r("datasets", "mtcars")[0], "am", "wt", work=work)
