"""The styling that all the pictures of a project share, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from engine.api.documents import PictureChoices

Side = Literal["x", "y"]
# A role, and the words in it. So a label never outlives the column that it describes.
Key = tuple[str, str]
Ends = tuple[float | None, float | None]
Reference = tuple[Side, float, str]


@dataclass(frozen=True)
class ChartStyle:
    """One for all the charts of a project. `ranges` and `lines` go by `place_of` a chart."""

    wordings: Mapping[Key, str] = field(default_factory=dict)
    colours: Mapping[Key, str] = field(default_factory=dict)
    ranges: Mapping[tuple[str, Side], Ends] = field(default_factory=dict)
    lines: Mapping[str, tuple[Reference, ...]] = field(default_factory=dict)
    greyscale: bool = False


def stored_in(choices: PictureChoices, style: ChartStyle) -> PictureChoices:
    return replace(
        choices,
        wordings=tuple((*key, new) for key, new in style.wordings.items()),
        colours=tuple((*key, colour) for key, colour in style.colours.items()),
        ranges=tuple((*key, *ends) for key, ends in style.ranges.items()),
        lines=tuple((place, *line) for place, lines in style.lines.items() for line in lines),
        greyscale=style.greyscale,
    )


def with_stored(style: ChartStyle, choices: PictureChoices) -> ChartStyle:
    """Beside what is there, since format 1 has other wordings for each page."""
    lines = {place: tuple(line[1:] for line in choices.lines if line[0] == place) for place, *_ in choices.lines}
    return ChartStyle(
        {**style.wordings, **{(role, old): new for role, old, new in choices.wordings}},
        {**style.colours, **{(role, name): colour for role, name, colour in choices.colours}},
        {**style.ranges, **{(place, side): (low, high) for place, side, low, high in choices.ranges}},
        {**style.lines, **lines},
        style.greyscale or choices.greyscale,
    )
