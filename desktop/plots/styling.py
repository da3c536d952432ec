"""The user's own words, colours, ranges and lines, and a chart with them put in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from desktop.plots.layers import kind_of
from desktop.plots.legend import entries_of
from desktop.plots.rulers import PADDING, Ruler, Span
from desktop.session.style import ChartStyle, Ends, Key, Reference, Side
from engine.api.predicting import Model
from engine.core.charts import NO_GROUP, Axis, Bars, Boxes, Cells, Chart, Colour, Layer, Line, Panel, Points

SIDES: tuple[Side, Side] = ("x", "y")
FIELDS: dict[Side, str] = {"x": "&Across", "y": "&Up"}
MEASURED = ("number", "whole", "date")
LISTED = (Points, Line, Bars, Boxes)
MAIN_COLOUR: Key = ("colour", "accent")
LEVEL_OF = "level of "


@dataclass(frozen=True)
class Name:
    """An entry of the legend, a level along an axis, or both. Those of one `colour` share their `colour_key`."""

    key: Key
    colour: Colour | None = None
    colour_key: Key = MAIN_COLOUR

    @property
    def is_level(self) -> bool:
        return self.key[0].startswith("level")


def styled(chart: Chart, style: ChartStyle, model: Model | None = None) -> Chart:
    """`model` is the one that the chart is about, whose classes are levels of its target."""
    plain, lines = chart, lines_of(chart, style)
    for side in SIDES:
        ends = style.ranges.get((place_of(plain), side))
        if axis_of(plain, side).kind in MEASURED and (ends or any(each[0] == side for each in lines)):
            chart = _with_axis(chart, side, span=_span(plain, side, lines, ends or (None, None)))
    if style.colours:
        chosen = {name.colour: colour_of(name, style) for name in names_of(plain, model)}
        chart = replace(chart, colours=tuple((at, own) for at, own in chosen.items() if at is not None and own))
    if style.wordings:
        chart = _retitled(_renamed(chart, style.wordings, model), title_keys(plain), style.wordings)
    return replace(chart, references=lines, greyscale=style.greyscale)


def place_of(chart: Chart) -> str:
    """It stays the same as colours and panels are added. Without both labels, a chart is known by its title.

    Bars are kept apart, since a range that suits points would cut off their feet.
    """
    labels = [chart.x.label, chart.y.label]
    marks = "bars" if any(isinstance(layer, Bars) for layer in chart.layers) else ""
    return "\n".join([*labels, marks, "" if all(labels) else chart.title])


def axis_of(chart: Chart, side: Side) -> Axis:
    return chart.x if side == "x" else chart.y


def lines_of(chart: Chart, style: ChartStyle) -> tuple[Reference, ...]:
    return tuple(line for line in style.lines.get(place_of(chart), ()) if axis_of(chart, line[0]).kind in MEASURED)


def usual_span(chart: Chart, side: Side, lines: tuple[Reference, ...]) -> Span:
    """Of the first view, widened to take in the lines."""
    reaches = (reach for layer in chart.layers for reach in kind_of(layer).reach(layer)[side == "y"])
    ruler = Ruler.covering(axis_of(chart, side), reaches)
    places = ruler.place([value for own, value, _ in lines if own == side])
    low, high = np.nanmin([0, *places]), np.nanmax([1, *places])
    spare = 2 * PADDING * (high - low)
    return ruler.value(float(low - spare * (low < 0))), ruler.value(float(high + spare * (high > 1)))


def title_keys(chart: Chart) -> dict[str, Key]:
    """What can be reworded, by the name of its field. What has no words yet is known by its chart."""
    labels = {FIELDS[side]: axis.label for side in SIDES if (axis := axis_of(chart, side)).kind != "hidden"}
    if chart.scale or entries_of(chart):
        labels["&Legend"] = chart.scale.label if chart.scale else chart.groups_label
    keys = {name: ("label", text) if text else (f"{name} in {chart.title}", "") for name, text in labels.items()}
    return {"&Title": ("title", chart.title), **keys}


def names_of(chart: Chart, model: Model | None) -> list[Name]:
    """The legend's entries, the colour of marks that it does not list, and then the levels of axes and panels."""
    found = {name.key: name for name in _entries(chart, model)}
    plain = (getattr(layer, "colour", None) == "accent" and not _coloured_by_row(layer) for layer in _layers(chart))
    tinted = chart.scale is None and any(isinstance(layer, Cells) for layer in _layers(chart))
    if (tinted or any(plain)) and all(name.colour != "accent" for name in found.values()):
        found[MAIN_COLOUR] = Name(MAIN_COLOUR, "accent")
    panels = [(chart.facets.label, chart.facets.titles)] if chart.facets else []
    for label, levels in ((chart.x.label, chart.x.ticks), (chart.y.label, chart.y.ticks), *panels):
        role = _role(chart, label, levels, model)
        for level in filter(None, levels):
            found.setdefault((role, level), Name((role, level)))
    return list(found.values())


def colour_of(name: Name, style: ChartStyle) -> str:
    """Empty if none was chosen. An entry that does not say what column it is from may be any column's level."""
    role, text = name.colour_key
    if name.colour_key in style.colours or role.startswith(LEVEL_OF) or isinstance(name.colour, str):
        return style.colours.get(name.colour_key, "")
    return next((own for key, own in style.colours.items() if key[0].startswith(LEVEL_OF) and key[1] == text), "")


def words_of(name: Name, wordings: Mapping[Key, str]) -> str:
    """An entry such as 'North (trend)' follows the level whose colour it has."""
    text, level = name.key[1], name.colour_key[1]
    if name.key in wordings:
        return wordings[name.key]
    follows = name.colour_key[0].startswith("level") and name.colour_key in wordings and _is_about(text, level)
    return wordings[name.colour_key] + text.removeprefix(level) if follows else text


def _layers(chart: Chart) -> list[Layer]:
    return [layer.layer if isinstance(layer, Panel) else layer for layer in chart.layers]


def _coloured_by_row(layer: Layer) -> bool:
    return isinstance(layer, Points) and (layer.groups is not None or layer.shades is not None)


def _is_about(text: str, level: str) -> bool:
    return text == level or text.startswith((f"{level} ", f"{level}: ", f"{level}, "))


def _is_answer(chart: Chart, label: str, model: Model) -> bool:
    """Whether levels under this label, such as 'Predicted', can only be the model's classes."""
    own = any(each.name == label for each in model.inputs) or (chart.rows_of is not None and label in chart.rows_of)
    return bool(model.target) and not own


def _role(chart: Chart, label: str, levels: tuple[str, ...], model: Model | None) -> str:
    """Levels go by their column, since the 1 that means 'male' in one means 'first class' in the next."""
    if model and levels and _is_answer(chart, label, model) and set(levels) <= set(model.classes):
        return f"{LEVEL_OF}{model.target}"
    return f"{LEVEL_OF}{label}" if label else f"level in {chart.title}"


def _entries(chart: Chart, model: Model | None) -> list[Name]:
    classes = model.classes if model and _is_answer(chart, chart.groups_label, model) else ()
    role = _role(chart, chart.groups_label, chart.groups, model)
    owners: dict[Colour, Key] = {}
    found = []
    for entry in entries_of(chart):
        key = owner = ("entry", entry.name)
        if isinstance(place := entry.colour, int) and place != NO_GROUP:
            if place < len(chart.groups):
                owner = role, chart.groups[place]
            elif model and place < len(classes) and _is_about(entry.name, classes[place]):
                owner = f"{LEVEL_OF}{model.target}", classes[place]
            elif chart.groups_label:
                owner = role, entry.name
        elif isinstance(place, float) and chart.groups_label:
            owner = role, entry.name
        owner = owners.setdefault(place, owner)
        found.append(Name(owner if owner[1] == entry.name else key, place, owner))
    return found


def _span(chart: Chart, side: Side, lines: tuple[Reference, ...], ends: Ends) -> Span:
    """A range that was typed for other data, or before the axis was in logs, may no longer be one."""
    usual = usual_span(chart, side, lines)
    low, high = (own if typed is None else typed for typed, own in zip(ends, usual, strict=True))
    return (low, high) if low < high and (low > 0 or not axis_of(chart, side).log) else usual


def _with_axis(chart: Chart, side: Side, **changes: Any) -> Chart:
    axis = replace(axis_of(chart, side), **changes)
    return replace(chart, x=axis) if side == "x" else replace(chart, y=axis)


def _renamed(chart: Chart, wordings: Mapping[Key, str], model: Model | None) -> Chart:
    words = {(name.key[1], name.colour): words_of(name, wordings) for name in _entries(chart, model)}

    def renamed(layer: Layer) -> Layer:
        if isinstance(layer, Panel):
            return replace(layer, layer=renamed(layer.layer))  # type: ignore[arg-type]
        if isinstance(layer, LISTED) and (new := words.get((layer.name, layer.colour), layer.name)) != layer.name:
            return replace(layer, name=new)
        return layer

    def levels(label: str, own: tuple[str, ...]) -> tuple[str, ...]:
        role = _role(chart, label, own, model)
        return tuple(wordings.get((role, level), level) for level in own)

    x, y, facets = chart.x, chart.y, chart.facets
    return replace(
        chart,
        x=replace(x, ticks=levels(x.label, x.ticks)),
        y=replace(y, ticks=levels(y.label, y.ticks)),
        facets=facets and replace(facets, titles=levels(facets.label, facets.titles)),
        layers=tuple(map(renamed, chart.layers)),
        groups=tuple(words.get((group, place), group) for place, group in enumerate(chart.groups)),
        gap_name=words.get((chart.gap_name, NO_GROUP)) or chart.gap_name,
    )


def _retitled(chart: Chart, keys: Mapping[str, Key], wordings: Mapping[Key, str]) -> Chart:
    words = {name: wordings[key] for name, key in keys.items() if key in wordings}
    for side, name in FIELDS.items():
        chart = _with_axis(chart, side, label=words[name]) if name in words else chart
    return replace(
        chart,
        title=words.get("&Title", chart.title),
        groups_label=chart.groups_label if chart.scale else words.get("&Legend", chart.groups_label),
        scale=chart.scale and replace(chart.scale, label=words.get("&Legend", chart.scale.label)),
    )
