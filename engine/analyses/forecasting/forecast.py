"""What comes next? A forecast with intervals, tested on the past beside naive ones."""

import math
from dataclasses import replace

import numpy as np

from engine.analyses.analysis import Analysis, Result, estimates_of
from engine.analyses.choices import column_option, is_number
from engine.analyses.forecasting.backtest import Backtest, backtest
from engine.analyses.forecasting.series import TimeSeries, gathered
from engine.analyses.forecasting.smoothing import SmoothingForm, outlook
from engine.analyses.forecasting.timing import COUNTED, Calendar, tells_time
from engine.analyses.reporting import figures
from engine.core import wording
from engine.core.charts import Axis, Chart, Line, Sheet
from engine.core.compiled import serial_blas
from engine.core.notes import Note
from engine.core.settings import Setting, Values, choices
from engine.core.work import Work
from engine.explore.periods import PERIODS
from engine.tables.table import Table

LONGEST_HORIZON = 1_000
# The chart starts with at least so many past periods in view, and more for a long horizon.
PERIODS_SHOWN = 150
# A smaller difference in error, as a share, is a draw.
MARGIN = 0.03
_AUTOMATIC = ((None, "Automatic"),)


def _options(table: Table) -> tuple[Setting, ...]:
    return (
        column_option(table, "date", "Date", "When each row happened: dates, years or period numbers.", tells_time),
        column_option(table, "value", "Value", "The numbers to forecast.", is_number, "(number of rows)"),
        Setting("horizon", "Periods ahead", "How far to forecast.", "whole", 12, 1, LONGEST_HORIZON),
        Setting(
            "period",
            "Period",
            "The rows are gathered into these. Automatic follows the rhythm of the dates.",
            "choice",
            choices=_AUTOMATIC + tuple((each, each.capitalize()) for each in PERIODS),
        ),
        Setting(
            "summary",
            "Rows in one period",
            "Automatic takes the total if the name suggests an amount, such as sales, and otherwise the mean.",
            "choice",
            choices=_AUTOMATIC + choices(total="Total", mean="Mean"),
        ),
        Setting(
            "empty",
            "Empty periods",
            "Automatic counts them as zero in the totals of a list, such as of orders, and otherwise estimates them.",
            "choice",
            choices=_AUTOMATIC + choices(zero="Count as zero", estimate="Estimate"),
            advanced=True,
        ),
        Setting(
            "season",
            "Season length",
            "After how many periods a pattern may repeat; 1 is never. Automatic follows the calendar.",
            "whole",
            low=1,
            high=168,
            auto="Automatic",
            advanced=True,
        ),
    )


def _answer(table: Table, chosen: Values, work: Work) -> Result:
    series, notes = gathered(table, chosen)
    calendar, horizon, season = series.calendar, chosen["horizon"], chosen["season"]
    seasons, year = (calendar.seasons, calendar.year) if season is None else ((season,) * (season > 1), 0)
    with serial_blas():
        made = outlook(series.values, horizon, seasons, year, work)
        test = backtest(series.values, horizon, seasons, year, work.part(0.15, 1))
    widening = test.widening if test else 1
    middle, low, high = (made.at(side * widening) for side in (0, -1, 1))
    numbers = series.end + np.arange(horizon)
    names = list(map(calendar.name, numbers.tolist()))
    cells = _cells(middle, low, high)
    value, method = chosen["value"], _method(made.form, calendar)
    what = f"{series.summary} {wording.quoted(value)}".strip() if value else "the number of rows"
    ends = [
        "{} for {} (95% prediction interval {} to {})".format(cells[at][0], _when(names[at], calendar), *cells[at][1:])
        for at in dict.fromkeys((0, horizon - 1))
    ]
    together = ""
    if horizon > 1 and (series.summary == "total" or not value):
        together = f"The {wording.count(horizon, calendar.noun)} add up to about {wording.number(middle.sum(), 3)}. "
    label = f"{value} ({series.summary} per {calendar.noun})" if series.summary else value
    label = label if value else f"Rows per {calendar.noun}"
    x = Axis(chosen["date"], "whole" if calendar.unit == COUNTED else "date")
    frame = Chart(f"Forecast of {value or 'the number of rows'}", x, Axis(label), (), rows_of=table)
    sheet = Sheet(
        f"Forecast of {label}",
        (
            "Week starting" if calendar.unit == "week" else calendar.noun.capitalize(),
            "Forecast",
            "95% prediction interval",
        ),
        tuple((name, value, f"{least} to {most}") for name, (value, least, most) in zip(names, cells, strict=True)),
        f"By {method}, from {wording.count(len(series.values), calendar.noun)}.",
    )
    chart = _chart(frame, series, Line(calendar.starts(numbers), middle, low=low, high=high))
    return Result(
        frame.title,
        f"The forecast of {what} is {' and '.join(ends)}, by {method}. {together}{_verdict(test, calendar)}",
        estimates_of(
            {"term": name, "estimate": value, "low": least, "high": most}
            for name, value, least, most in zip(names, middle, low, high, strict=True)
        ),
        (*notes, *_cautions(series, test, horizon, seasons)),
        (chart, _test_chart(frame, series, test)) if test else (chart,),
        (sheet, _test_sheet(test, calendar)) if test else (sheet,),
        _methods(what, method, series, test),
    )


def _cells(middle: np.ndarray, low: np.ndarray, high: np.ndarray) -> list[list[str]]:
    """With the same decimals in every line, and enough of them to show the width of the first interval."""
    size = float(np.abs(middle).max()) or 1
    finest = min(size / 100, max(float(high[0] - low[0]) / 10, 1e-3))
    decimals = max(-math.floor(math.log10(finest)), 0)
    if decimals > 8 or high.max() >= 1e15:
        return [figures(*line) for line in zip(middle, low, high, strict=True)]
    return [[f"{each:z,.{decimals}f}" for each in line] for line in zip(middle, low, high, strict=True)]


def _when(name: str, calendar: Calendar) -> str:
    return {"week": f"the week of {name}", COUNTED: f"period {name}"}.get(calendar.unit, name)


def _method(form: SmoothingForm, calendar: Calendar) -> str:
    parts = [f"a {form.trend} trend"] if form.trend else []
    parts += [f"a season of {wording.count(form.season, calendar.noun)}"] if form.season else []
    parts += ["a yearly wave"] if form.year else []
    scale = " of the logarithms" if form.log else ""
    return f"exponential smoothing{scale} with {wording.listed(parts) or 'no trend or season'}"


def _naive(back: int, calendar: Calendar) -> tuple[str, str]:
    """Its name, and what it does."""
    if back == 1:
        return "naive forecast", f"repeating the last {calendar.noun}"
    return "seasonal naive forecast", f"repeating the last {wording.count(back, calendar.noun)}"


def _beats(test: Backtest, back: int) -> bool:
    rounding = 1e-6 * float(np.nanstd(test.actual))
    return test.error(test.forecasts) + rounding < (1 - MARGIN) * test.error(test.naive[back])


def _verdict(test: Backtest | None, calendar: Calendar) -> str:
    if not test:
        return "The past is too short to test it on."
    back = next(iter(test.naive))
    own, other = figures(test.error(test.forecasts), test.error(test.naive[back]))
    name, meaning = _naive(back, calendar)
    outcome = "beat" if _beats(test, back) else "did not beat"
    return f"Tested on the past, it {outcome} the {name} ({meaning}): it was off by {own} on average, against {other}."


def _cautions(series: TimeSeries, test: Backtest | None, horizon: int, seasons: tuple[int, ...]) -> list[Note]:
    calendar, count = series.calendar, int(np.isfinite(series.values).sum())
    past, notes = wording.count(count, calendar.noun), []
    if seasons and count < 2 * seasons[0]:
        notes.append(Note.of("season_unseen", warning=True, past=past, needed=2 * seasons[0]))
    if not test:
        return [*notes, Note.of("forecast_untested", warning=True, past=past)]
    if not _beats(test, back := min(test.naive, key=lambda each: test.error(test.naive[each]))):
        name, meaning = _naive(back, calendar)
        notes.append(Note.of("naive_not_beaten", warning=True, name=name, meaning=meaning))
    if test.widening > 1:
        notes.append(Note.of("intervals_widened", warning=test.widening > 2, held=test.coverage, factor=test.widening))
    if horizon > (steps := test.actual.shape[1]):
        tested = wording.count(steps, calendar.noun)
        notes.append(Note.of("horizon_untested", warning=horizon > count / 2, past=past, tested=tested))
    return notes


def _history(series: TimeSeries) -> Line:
    starts = series.calendar.starts(np.arange(series.first, series.end))
    dots = len(starts) <= 40 or bool(np.isnan(series.values).any())
    return Line(starts, series.values, "Past", "ink", dots=dots, members=series.members)


def _since(frame: Chart, series: TimeSeries, shown: int, last: float) -> Axis:
    """Years of days would leave the forecast no room."""
    if len(series.values) <= shown:
        return frame.x
    return replace(frame.x, span=(float(series.calendar.starts(np.array(series.end - shown))), last))


def _chart(frame: Chart, series: TimeSeries, coming: Line) -> Chart:
    past = _history(series)
    # From the last known value, so that even one period ahead has a band.
    y, low, high = (np.append(past.y[-1], each) for each in (coming.y, coming.low, coming.high) if each is not None)
    ahead = Line(np.append(past.x[-1], coming.x), y, "Forecast", dots=len(y) <= 5, low=low, high=high)
    return replace(
        frame,
        x=_since(frame, series, max(PERIODS_SHOWN, 5 * len(y)), float(ahead.x[-1])),
        layers=(past, ahead),
        caption="Each coming value should fall in the band 19 times in 20, if things go on as they have.",
        footnote="The band is the 95% prediction interval.",
    )


def _test_chart(frame: Chart, series: TimeSeries, test: Backtest) -> Chart:
    past, steps, back = _history(series), test.actual.shape[1], next(iter(test.naive))
    shown = [len(test.origins) - 1]
    for at in reversed(range(shown[0])):
        if test.origins[at] + steps <= test.origins[shown[0]]:
            shown.insert(0, at)

    def line(forecasts: np.ndarray, name: str) -> Line:
        x = past.x[test.origins[shown, None] + np.arange(steps)]
        x, y = (np.column_stack([each, np.full(len(shown), np.nan)]).ravel() for each in (x, forecasts[shown]))
        return Line(x, y, name, dots=steps <= 3)

    naive = line(test.naive[back], _naive(back, series.calendar)[0].capitalize())
    return replace(
        frame,
        title="Tested on the past",
        x=_since(frame, series, int(len(past.x) - test.origins[shown[0]]) * 3 // 2 + 12, float(past.x[-1])),
        layers=(past, replace(naive, colour="neutral", dashed=True), line(test.forecasts, "Forecast")),
        caption="Each stretch was forecast from the periods before it alone. Tests that overlap these are not drawn.",
    )


def _test_sheet(test: Backtest, calendar: Calendar) -> Sheet:
    names = ["{} ({})".format(*_naive(back, calendar)).capitalize() for back in test.naive]
    errors = figures(*map(test.error, (test.forecasts, *test.naive.values())))
    held = [wording.percent(test.coverage), *[""] * len(names)]
    return Sheet(
        "Tested on the past",
        ("Method", "Mean absolute error", "Within the 95% interval"),
        tuple(zip(["Exponential smoothing", *names], errors, held, strict=True)),
        f"{_design(test, calendar).capitalize()}. The intervals were tested before any widening.",
    )


def _design(test: Backtest, calendar: Calendar) -> str:
    origins, steps = test.actual.shape
    return f"forecasts up to {wording.count(steps, calendar.noun)} ahead from {origins} rolling origins"


def _methods(what: str, method: str, series: TimeSeries, test: Backtest | None) -> str:
    calendar = series.calendar
    text = (
        f"We forecast {what} from {wording.count(len(series.values), calendar.noun)} ({calendar.name(series.first)} to "
        f"{calendar.name(series.end - 1)}) by {method} (additive-error ETS). Trend and scale were chosen by a "
        "corrected Akaike criterion, and any season by an F test."
    )
    if np.isnan(series.values).any():
        text += " Periods without a value were interpolated."
    if test:
        rivals = wording.listed(_naive(back, calendar)[0] for back in test.naive)
        text += f" We compared {_design(test, calendar)} with the {rivals}, by mean absolute error."
    if test and test.widening > 1:
        text += f" The 95% prediction intervals were widened by a factor of {test.widening:.2f} to match those errors."
    return text


FORECAST = Analysis(
    "forecast",
    "What comes next?",
    "A forecast with intervals, tested on the past.",
    ("Forecast", "Time series", "Exponential smoothing", "Holt-Winters", "ETS", "Seasonal naive", "Backtest"),
    "chart-timeline-variant",
    _answer,
    _options,
    ("date",),
)
