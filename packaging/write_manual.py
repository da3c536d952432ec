"""Writes the pages of the manual that follow from the catalogue and from the samples' credits."""

from collections.abc import Iterator

from desktop.platform.locations import DOCS, samples
from engine.algorithms.algorithm import APPROACHES, TARGET_SCALE, Algorithm
from engine.algorithms.catalogue import ALGORITHMS
from engine.core import wording
from engine.core.settings import Setting
from engine.core.tasks import CLASSES
from engine.preprocessing.preprocessor import NUMERIC_PREPARATION

MOST_VALUES_NAMED = 3


def where_shown(setting: Setting, settings: tuple[Setting, ...]) -> str:
    """The form hides a setting that does not apply, so a reader would look for it in vain."""
    parts = []
    if len(setting.tasks) == 1:
        parts.append("for classes" if setting.tasks == CLASSES else "for numbers")
    if setting.when:
        name, values = setting.when
        other = next(each for each in settings if each.name == name)
        if len(values) > MOST_VALUES_NAMED:
            parts.append(f"with some values of *{other.label}*")
        else:
            parts.append(f"when *{other.label}* is {wording.listed(map(other.show, values), last='or')}")
    return f" Only {', '.join(parts)}." if parts else ""


def settings_list(settings: tuple[Setting, ...]) -> Iterator[str]:
    for each in settings:
        values = ", ".join(f"`{value}`" for value, _ in each.choices) if each.choices else each.allowed
        about = each.help + where_shown(each, settings)
        yield f"- **{each.label}** (`{each.name}`: {values}; default: {each.show(each.default)}). {about}"


def entry(algorithm: Algorithm) -> Iterator[str]:
    about = f"{algorithm.summary} {algorithm.works_well} {APPROACHES[algorithm.approach]}"
    yield f"\n## {algorithm.label}\n"
    yield f"`{algorithm.key}` {algorithm.purposes}. {about}"
    if algorithm.particulars:
        yield f"\n*For specialists:* {algorithm.particulars}"
    if algorithm.own_settings:
        yield ""
        yield from settings_list(algorithm.own_settings)


def methods_page() -> Iterator[str]:
    yield "# Methods\n"
    yield "[Which method should I use?](choosing.md) helps you choose."
    yield "Names in `code` are for the command line and Python."
    yield "On the Model page, the less usual settings are under **More settings**."
    families: dict[str, list[Algorithm]] = {each.family: [] for each in ALGORITHMS.values()}
    for algorithm in ALGORITHMS.values():
        families[algorithm.family].append(algorithm)
    yield "\n| Family | Methods |\n|---|---|"
    for family, members in families.items():
        yield f"| {family} | {', '.join(each.label for each in members)} |"
    for members in families.values():
        for algorithm in members:
            yield from entry(algorithm)
    yield "\n## Scale of the target\n"
    yield "Every method for numbers but the baseline has [this setting](calibration.md#a-skewed-target).\n"
    yield from settings_list((TARGET_SCALE,))
    yield "\n## Settings of the preparation\n"
    yield "Methods that take gaps and categories as they are, such as trees, have only the last. So has the"
    yield "convolutional network, which scales all its pixels together.\n"
    yield from settings_list(NUMERIC_PREPARATION)


def samples_page() -> Iterator[str]:
    yield "# Samples"
    for each in samples():
        yield f"\n## {each.title} (`{each.file}`)\n"
        yield f"By {each.credit}. Source: {each.source}. Licence: [{each.licence}]({each.licence_url})."
        yield f"Changes: {each.changes}"


def pages() -> dict[str, str]:
    return {"methods.md": "\n".join(methods_page()) + "\n", "samples.md": "\n".join(samples_page()) + "\n"}


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, encoding="utf-8", newline="\n")
