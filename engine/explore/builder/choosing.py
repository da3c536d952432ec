"""Which charts suit the columns in the slots, and which columns to put there for a chart."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from engine.core.errors import InputError
from engine.core.settings import Values
from engine.explore.builder.spec import ChartSpec
from engine.explore.counts import COUNTS, TOTALS, adds_up
from engine.explore.means import HEAT_MAP
from engine.explore.pairs import CORRELATIONS, MATRIX, most_panels
from engine.explore.ratings import RATINGS, rated_like, shared_scale
from engine.explore.scatter import SCATTER
from engine.explore.slot_roles import GROUP, NUMBER, TIME, ChartType, Takes
from engine.explore.timeline import TIMELINE
from engine.explore.views import CHART_TYPES
from engine.explore.words import WORDS
from engine.tables.column import Column
from engine.tables.table import Table


def _bindings(chart: ChartType, columns: Sequence[Column]) -> Iterator[tuple[Takes, dict[str, Column]]]:
    for takes in (each for each in chart.takes if len(each.roles) == len(columns)):
        for order in (columns, columns[::-1]):
            bound = dict(zip(takes.roles, order, strict=True))
            if all(takes.roles[name].can(column) for name, column in bound.items()):
                yield takes, bound


def _is_plain(binding: tuple[Takes, dict[str, Column]]) -> bool:
    takes, bound = binding
    return all(takes.roles[name].plainly(column) for name, column in bound.items())


def _axes(table: Table, spec: ChartSpec) -> list[Column]:
    return [table[name] for name in (spec.x, spec.y) if name is not None]


def suited(table: Table, spec: ChartSpec) -> list[str]:
    """The keys of the views that can show its columns, the best first."""
    columns = _axes(table, spec)
    if spec.more:
        columns += [table[name] for name in spec.more]
        measured = all(each.continuous and each.gap_count < len(each) for each in columns)
        suiting = {
            TIMELINE.key: columns[0].kind == "date" and measured and all(map(NUMBER.can, columns[1:])),
            RATINGS.key: shared_scale(columns),
            MATRIX.key: measured and len(columns) <= most_panels(table),
            CORRELATIONS.key: measured,
        }
        return [key for key, suits in suiting.items() if suits]
    found = {key: list(_bindings(each, columns)) for key, each in CHART_TYPES.items()}
    if spec.colour is None or not NUMBER.can(table[spec.colour]):
        del found[HEAT_MAP.key]
    keys = sorted((key for key in found if found[key]), key=lambda key: not any(map(_is_plain, found[key])))
    # The slots say more than the kinds of X and Y do.
    wanted = {
        HEAT_MAP.key: HEAT_MAP.key in keys
        and NUMBER.plainly(table[spec.colour or ""])
        and _is_plain(found[HEAT_MAP.key][0]),
        WORDS.key: any(map(_is_plain, found[WORDS.key])),
        SCATTER.key: spec.size is not None,
        TOTALS.key: any(map(_is_plain, found[TOTALS.key]))
        and any(each.continuous and adds_up(each) for each in columns),
        COUNTS.key: len(columns) == 1 and GROUP.plainly(columns[0]),
    }
    return sorted(keys, key=lambda key: not wanted.get(key))


def view_of(table: Table, spec: ChartSpec) -> str:
    """The key of the user's choice if that suits, or else of the best. Empty if nothing does."""
    keys = suited(table, spec)
    stays = spec.view in keys or (spec.view in CHART_TYPES and not CHART_TYPES[spec.view].takes)
    return spec.view if stays else next(iter(keys), "")


def bound_options(table: Table, spec: ChartSpec, key: str) -> dict[str, Any]:
    """The view's options that the slots decide. Those that it does not have are passed over later."""
    chart, columns = CHART_TYPES[key], _axes(table, spec)
    options: dict[str, Any] = {"colour": spec.colour, "size": spec.size, "split": spec.split, "others": ()}
    if spec.more:
        names = (*(each.name for each in columns), *spec.more)
        over_time = {"time": names[0], "value": names[1], "others": names[2:]}
        return options | (over_time if key == TIMELINE.key else {"columns": names})
    if key == RATINGS.key:
        return options | {"columns": tuple(each.name for each in columns)}
    options |= {name: None for takes in chart.takes for name in takes.roles if name not in options}
    _, bound = max(_bindings(chart, columns), key=_is_plain, default=(None, dict[str, Column]()))
    return options | {name: column.name for name, column in bound.items()}


def as_view(table: Table, spec: ChartSpec, key: str, given: Values | None = None) -> ChartSpec:
    """The chart as that view. Columns that do not suit it give way to those `given` as its options, or its defaults."""
    changed = _refitted(table, spec, key, given)
    if view_of(table, changed) != key:
        CHART_TYPES[key].view.options(table)  # which may say what the table lacks
        raise InputError(f"No columns of this table suit {CHART_TYPES[key].view.label}; choose another chart.")
    return changed


def _refitted(table: Table, spec: ChartSpec, key: str, given: Values | None) -> ChartSpec:
    chart, chosen = CHART_TYPES[key], replace(spec, view=key, options={})
    if key == RATINGS.key and key in suited(table, spec) and not spec.more:
        first, *more = rated_like(table, _axes(table, spec)[0])
        return replace(chosen, x=first, y=None, more=tuple(more))
    if given is None and key in suited(table, spec):
        return chosen
    if not chart.takes:
        return replace(chosen, more=())
    values: dict[str, Any] = {}
    with suppress(InputError):
        values = {option.name: option.default for option in chart.view.options(table)}
    values |= {
        name: value for name, value in (given or {}).items() if name in values and (value is None or value in table)
    }
    if key == RATINGS.key:
        first, *more = values.get("columns") or [spec.x]
        return replace(chosen, x=first, y=None, more=tuple(more))
    spare, names = [table[name] for name in (spec.x, spec.y, spec.colour) if name and given is None], []
    for name, role in chart.takes[0].roles.items():
        kept = next(
            (each for each in spare if role.can(each) and (role.plainly(each) or len(chart.takes[0].roles) == 1)), None
        )
        spare = [each for each in spare if each is not kept]
        names.append(kept.name if kept else values.get(name))
    x, y = [*filter(None, names), None, None][:2]
    colour = None if spec.colour in (x, y) else spec.colour
    if key == HEAT_MAP.key:
        colour = next((each.name for each in spare if NUMBER.can(each)), values.get("colour"))
    elif given and "colour" not in chart.takes[0].roles:
        colour = values.get("colour")
    return replace(chosen, x=x, y=y, more=(), colour=colour)


def spec_for(table: Table, names: Sequence[str], earlier: ChartSpec) -> ChartSpec:
    """For columns picked in the list. The `earlier` chart's view stays, if the user chose it and it suits."""
    columns = [table[name] for name in names]
    times = [each.name for each in columns if each.kind == "date" and TIME.plainly(each)]
    groups = [each.name for each in columns if GROUP.plainly(each) and each.name not in times]
    numbers = [name for name in names if name not in times + groups]
    if len(names) == 1:
        spec = ChartSpec(names[0], colour=earlier.colour, split=earlier.split)
    elif len(names) > 2 and (shared_scale(columns) or len(groups) == 0 == len(times)):
        spec = ChartSpec(names[0], more=tuple(names[1:]))
    elif len(times) == 1 and len(numbers) > 1:
        spec = ChartSpec(times[0], numbers[0], split=next(iter(groups), None), more=tuple(numbers[1:]))
    elif len(numbers) > 2:
        spec = ChartSpec(numbers[0], colour=next(iter(groups), None), more=tuple(numbers[1:]))
    else:
        order = times + numbers + groups if times or len(numbers) == 2 else groups[:1] + numbers + groups[1:]
        x, y, colour, split = [*order, None, None][:4]
        spec = ChartSpec(x, y, colour, split=split)
    return replace(spec, view=earlier.view) if earlier.view in suited(table, spec) else spec
