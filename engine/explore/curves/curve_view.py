"""A fitted curve: over the points, as residuals, as a table of parameters, or beside its rivals."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Chart, Colour, Line, Picture, Points, Sheet
from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices
from engine.core.views import View
from engine.core.work import Work
from engine.explore.columns import colour_option, coloured, left_out, pair_options
from engine.explore.curves.fitting import CurveFit, figures, fit_curve
from engine.explore.curves.forms import FORMS, HIGHEST_DEGREE, CurveForm, polynomial
from engine.explore.interest import best_first
from engine.explore.scales import drawable, log_option, restored, scaled_axis, straightened
from engine.tables.summary import summary_of
from engine.tables.table import Table

CURVE_POINTS = 400
TABLE_DIGITS = 6
CLEARLY_WORSE = 10
ONE_CURVE = ("show", ("curve", "residuals", "parameters"))
RIVALS = (*(form for form in FORMS.values() if form.key != "polynomial"), *map(polynomial, (2, 3, 4)))


@dataclass(frozen=True, eq=False)
class _Series:
    """The rows of one colour, or all of them."""

    name: str
    colour: Colour
    rows: np.ndarray
    fit: CurveFit


def _options(table: Table) -> tuple[Setting, ...]:
    numbers = [column for column in table.columns if column.kind == "number" and column.gap_count < len(column)]
    if len(numbers) < 2:
        raise InputError("A curve needs 2 columns of numbers; a column's kind can be changed on the Data page.")
    return (
        *pair_options([column.name for column in numbers], best_first(numbers)),
        Setting(
            "show",
            "Show",
            "Residuals are what the curve misses; they should show no pattern.",
            kind="choice",
            default="curve",
            choices=choices(curve="Curve", residuals="Residuals", parameters="Parameters", rivals="All curves"),
        ),
        Setting(
            "form",
            "Curve",
            "The equation to fit. Show “All curves” to see which suits the rows.",
            kind="choice",
            default="line",
            choices=tuple((key, form.label) for key, form in FORMS.items()),
            when=ONE_CURVE,
        ),
    )


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    form, statistics = FORMS[chosen["form"]], summary_of(table[chosen["x"]]).statistics
    degree = Setting("degree", "Degree", "The highest power of x.", kind="choice", default=2, when=ONE_CURVE)
    degree = replace(degree, choices=tuple((power, str(power)) for power in range(2, HIGHEST_DEGREE + 1)))
    help = f"Without the constant c, its {form.constant_meaning.lower()} is held at 0."
    constant = Setting("constant", "Constant", help, kind="flag", default=form.usually_constant, when=ONE_CURVE)
    help = f"Only rows in this range of x are fitted. They run from {' to '.join(_ends(statistics))}."
    ends = (
        Setting(name, label, help, kind="number", low=-math.inf, high=math.inf, auto=auto)
        for name, label, auto in (("from", "Fit from", "lowest"), ("to", "to", "highest"))
    )
    help = "Counts each error as a share of its y, so that small values weigh as much as large ones."
    logs = (*log_option("log_x", "Log across"), *log_option("log_y", "Log up"))
    return (
        *((degree,) if form.key == "polynomial" else ()),
        constant,
        *ends,
        Setting("relative", "Relative errors", help, kind="flag", default=False),
        colour_option(table, when=ONE_CURVE),
        replace(logs[0], when=("show", ("curve", "residuals"))),
        replace(logs[1], when=("show", ("curve",))),
    )


def _ends(statistics: Values) -> list[str]:
    return wording.told_apart([statistics["minimum"], statistics["maximum"]])


def _picture(table: Table, chosen: Values, work: Work) -> Picture:
    rows, basis = _rows_to_fit(table, chosen)
    if chosen["show"] == "rivals":
        return _rivals(table, chosen, rows, basis, work)
    series, unfitted = _fit_each_colour(table, chosen, rows, work)
    if chosen["show"] == "parameters":
        return _parameters(chosen, series, f"{basis} {unfitted}".strip())
    chart = (_residuals if chosen["show"] == "residuals" else _curves)(table, chosen, series)
    caption = " ".join(filter(None, (chart.caption, basis, unfitted, _caveats(series))))
    return replace(chart, caption=caption, footnote=f"{_summary(chosen, series)} {chart.footnote}".strip())


def _rows_to_fit(table: Table, chosen: Values) -> tuple[np.ndarray, str]:
    """Log axes have no say in this: they change only the view."""
    across, up = table[chosen["x"]], table[chosen["y"]]
    rows, gaps, _ = drawable((across, False), (up, False))
    low = -math.inf if chosen["from"] is None else chosen["from"]
    high = math.inf if chosen["to"] is None else chosen["to"]
    within = rows[(across.data[rows] >= low) & (across.data[rows] <= high)]
    if not len(within):
        ends = " to ".join(_ends(summary_of(across).statistics))
        raise InputError(f"No row lies in the range to fit; {wording.quoted(across.name)} runs from {ends}.")
    some = f"{len(within):,} of " if len(within) < len(rows) else ""
    return within, f"Fitted to {some}{wording.count(len(rows), 'row')} by least squares.{left_out(gaps)}"


def _fit(table: Table, chosen: Values, rows: np.ndarray, form: CurveForm, constant: bool, work: Work) -> CurveFit:
    x, y = (table[chosen[side]].data[rows] for side in "xy")
    return fit_curve(x, y, form, constant, chosen["relative"], work)


def _with_points(chart: Chart, table: Table, chosen: Values, rows: np.ndarray, y: np.ndarray, name: str = "") -> Chart:
    return coloured(chart, Points(table[chosen["x"]].data[rows], y, name, rows=rows), table, chosen["colour"])


def _fit_each_colour(table: Table, chosen: Values, rows: np.ndarray, work: Work) -> tuple[list[_Series], str]:
    """The fits, and a sentence on the groups that have none."""
    form = polynomial(chosen["degree"]) if chosen["form"] == "polynomial" else FORMS[chosen["form"]]
    chart = _with_points(Chart("", Axis(), Axis(), ()), table, chosen, rows, rows)
    (points,) = chart.layers
    assert isinstance(points, Points)
    groups: list[tuple[str, Colour, np.ndarray]] = [("", "ink", rows)]
    if points.groups is not None:
        groups = [(name, code, rows[points.groups == code]) for code, name in enumerate(chart.groups)]
    series, refusals = [], {}
    for place, (name, colour, own) in enumerate(groups):
        work.report(place / len(groups))
        try:
            series.append(_Series(name, colour, own, _fit(table, chosen, own, form, chosen["constant"], work)))
        except InputError as refusal:
            refusals[name] = refusal
    if not series:
        raise next(iter(refusals.values()))
    return series, f"No curve for {wording.names(refusals, 3)}. {next(iter(refusals.values()))}" if refusals else ""


def _curves(table: Table, chosen: Values, series: list[_Series]) -> Chart:
    (across, log_x), (up, log_y) = sides = [(table[chosen[side]], chosen[f"log_{side}"]) for side in "xy"]
    rows, _, footnote = drawable(*sides)
    footnote += " Those in the range were fitted all the same." if footnote else ""
    label = series[0].fit.equation.form.label
    caption = "The band is the curve's 95% confidence interval." if any(each.fit.settled for each in series) else ""
    axes = scaled_axis(across, log_x), scaled_axis(up, log_y)
    chart = Chart(f"{up.name} against {across.name}", *axes, (), caption, footnote=footnote)
    chart = _with_points(chart, table, chosen, rows, up.data[rows], "Data")
    lines = []
    for each in series:
        seen = straightened(each.fit.x[each.fit.x > 0] if log_x else each.fit.x, log_x)
        if len(seen):  # a sharp peak lies where the rows do
            x = restored(np.union1d(np.linspace(seen[0], seen[-1], CURVE_POINTS), seen[:: len(seen) // 200 + 1]), log_x)
            y, margin = each.fit.at(x), each.fit.margin(x)
            line = Line(x, y, each.name or f"{label} fit", each.colour, cased=each.colour != "ink")
            lines.append(replace(line, low=y - margin, high=y + margin) if each.fit.settled else line)
    return replace(chart, layers=(*chart.layers, *lines))


def _residuals(table: Table, chosen: Values, series: list[_Series]) -> Chart:
    across, up = table[chosen["x"]], table[chosen["y"]]
    rows = np.concatenate([each.rows for each in series])
    errors = up.data[rows] - np.concatenate([each.fit.at(across.data[each.rows]) for each in series])
    label = f"Residual of {up.name}"
    if chosen["relative"]:
        errors, label = 100 * errors / np.abs(up.data[rows]), f"{label} (%)"
    shown, _, footnote = drawable((across, chosen["log_x"]), (up, False))
    x = across.data[np.intersect1d(rows, shown)]
    zero = Line(np.array([x.min(), x.max()]) if len(x) else x, np.zeros(2 * bool(len(x))), colour="ink", dashed=True)
    caption = "Each point is a row's value less the curve's. A good fit leaves an even band around 0."
    chart = Chart(f"Residuals of {up.name}", scaled_axis(across, chosen["log_x"]), Axis(label), (), caption)
    chart = _with_points(chart, table, chosen, rows, errors)
    return replace(chart, layers=(*chart.layers, zero), footnote=footnote)


def _r2(fit: CurveFit) -> str:
    """With as many decimals as tell it from 1."""
    return "1" if fit.r2 > 1 - 1e-9 else f"{fit.r2:z.{max(math.ceil(-math.log10(1 - fit.r2)) + 1, 3)}f}"


def _summary(chosen: Values, series: list[_Series]) -> str:
    """What a reader of the exported picture needs."""
    fit, limits = (
        series[0].fit,
        [f"{end} {wording.exact(chosen[end])}" for end in ("from", "to") if chosen[end] is not None],
    )
    words = f"{fit.text}; R² = {_r2(fit)}" if len(series) == 1 else f"For each colour, {fit.equation.text()}"
    if len({each.fit.equation for each in series}) > 1:
        words = f"{fit.equation.form.label} for each colour"
    remarks = ([f"fitted {' '.join(limits)}"] if limits else []) + (["relative errors"] if chosen["relative"] else [])
    remarks += ["parameters not settled"] if any(not each.fit.settled for each in series) else []
    return f"{'; '.join([words, *remarks])}."


def _caveats(series: list[_Series]) -> str:
    def among(doubtful: list[_Series]) -> str:
        return f" for {wording.names((each.name for each in doubtful), 3)}" if doubtful[0].name else ""

    said = []
    if loose := [each for each in series if not each.fit.settled]:
        said.append(f"The rows do not settle the parameters{among(loose)}, so do not quote them; try a simpler curve.")
    if straying := [each for each in series if each.fit.settled and each.fit.strays]:
        said.append(f"The points stray from the curve in runs{among(straying)}, so the intervals are too narrow.")
    return " ".join(said)


def _parameters(chosen: Values, series: list[_Series], basis: str) -> Sheet:
    """The numbers are text, as a sheet would round them to three decimals."""
    lines = []
    for each in series:
        fit, digits = each.fit, max(each.fit.digits, TABLE_DIGITS)
        own = []
        for found in fit.estimates:
            errors = (figures(found.error, 4), figures(found.low, digits), figures(found.high, digits))
            own.append(
                (found.symbol, figures(found.value, digits), *(errors if fit.settled else [""] * 3), found.meaning)
            )
        noise = "Standard deviation of the residuals" + (", as a share of y" if chosen["relative"] else "")
        facts = (
            ("R²", _r2(fit), "Share of the variation that the curve accounts for"),
            ("s", figures(fit.noise, 4), noise),
            ("N", str(len(fit.x)), f"Rows fitted to {fit.equation.text()}"),
        )
        own += [(symbol, value, "", "", "", meaning) for symbol, value, meaning in facts]
        lines += [(each.name, *line) if each.name else line for line in own]
    columns = {
        "Symbol": "Its name in the equation. A line without one is derived from the parameters.",
        "Value": "The value that leaves the least sum of squared errors.",
        "Standard error": "How much the value would vary between repeats of the experiment.",
        "95% from": "The lower end of the interval that is 95% likely to hold the true value.",
        "95% to": "The upper end of that interval.",
        "Meaning": "What it says about the curve.",
    }
    group = [(chosen["colour"], "Each is fitted on its own.")] if series[0].name else []
    headings, hints = zip(*group, *columns.items(), strict=True)
    axes = f"Here x is {wording.quoted(chosen['x'])} and y is {wording.quoted(chosen['y'])}."
    return Sheet(
        f"{series[0].fit.equation.form.label} fit of {chosen['y']} against {chosen['x']}",
        headings,
        tuple(lines),
        f"{_summary(chosen, series)} {axes} {basis} {_caveats(series)}".strip(),
        hints,
    )


def _rank(fit: CurveFit) -> tuple[bool, float, int]:
    """Among exact fits only rounding would decide, so the simplest comes first."""
    return not fit.settled, -math.inf if fit.exact else fit.aicc, len(fit.parameters)


def _verdict(ranked: list[tuple[str, CurveFit]]) -> str:
    """Among a dozen curves, one with more parameters often wins by chance."""
    first, best = ranked[0]
    close = [pair for pair in ranked if pair[1].settled and not best.exact and pair[1].aicc < best.aicc + CLEARLY_WORSE]
    simplest, _ = min([ranked[0], *close], key=lambda pair: len(pair[1].parameters))
    return f"{first} fits best." + (f" {simplest} is simpler, and not clearly worse." if simplest != first else "")


def _rivals(table: Table, chosen: Values, rows: np.ndarray, basis: str, work: Work) -> Sheet:
    fits, refused = [], []
    for place, form in enumerate(RIVALS):
        work.report(place / len(RIVALS))
        label = f"{form.label}, degree {len(form.terms)}" if form.key == "polynomial" else form.label
        try:
            fits.append((label, _fit(table, chosen, rows, form, form.usually_constant, work)))
        except InputError as refusal:
            refused.append((label, "", "", "", str(refusal)))
    if not fits:
        raise InputError(refused[0][-1])
    fits.sort(key=lambda pair: _rank(pair[1]))
    best = fits[0][1]
    lines = [
        (
            label,
            f"{fit.aicc - best.aicc:,.1f}" if fit.settled and not best.exact and fit.aicc < math.inf else "",
            _r2(fit),
            figures(fit.noise, 4),
            fit.text if fit.settled else "The rows do not settle its parameters.",
        )
        for label, fit in fits
    ]
    return Sheet(
        f"Curves for {chosen['y']} against {chosen['x']}",
        ("Curve", "AICc behind by", "R²", "Residual", "Equation"),
        (*lines, *refused),
        f"{_verdict(fits)} Prefer a curve that has a reason to hold. {basis}",
        (
            "The best comes first.",
            "AICc weighs the fit against the number of parameters. Under 2 is about as good; over 10 is clearly worse.",
            "The share of the variation that the curve accounts for.",
            "The standard deviation of the residuals.",
            "With its usual choice of a constant.",
        ),
    )


CURVE = View(
    "curve",
    "Curve fit",
    "An equation through the points, such as a line, an exponential, a sigmoid or a peak, with its parameters.",
    _picture,
    _options,
    _further,
)
