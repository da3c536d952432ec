"""What `fitscope analyse` does and prints."""

import json
import math
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import engine
from desktop.cli.parsers import REPLACE_FLAG
from desktop.cli.printing import print_notes, print_table
from desktop.cli.reading_arguments import named_values, read_options
from desktop.platform.process import WITHOUT_WINDOW
from engine.api.analyses import ANALYSES, Analysis, Result, save_estimates, save_word
from engine.api.documents import grid_of
from engine.core import wording
from engine.core.settings import Setting
from engine.storage.destinations import RESULT

CHOICES_LISTED = 20
JOINS = (":", "*", " : ", " * ")

Pairs = Sequence[tuple[str, str]]


def analyse(options: Namespace) -> None:
    if options.key is None:
        _list_analyses()
        if options.set or options.out:
            raise engine.InputError("No analysis was named; give a FILE and then one of these keys.")
        return
    if options.key not in ANALYSES:
        known = wording.listed(ANALYSES, CHOICES_LISTED, "or")
        raise engine.InputError(f"There is no analysis named {wording.quoted(options.key)}; choose {known}.")
    extension = options.out and RESULT.check(options.out, options.replace, [options.file], REPLACE_FLAG)
    analysis, table = ANALYSES[options.key], engine.read_table(options.file, read_options(options))
    result = analysis.run(table, _given(analysis, table, options.set), engine.Work())
    if extension == "docx":
        _save_word(result, options.out, options.replace)
    elif extension:
        save_estimates(result, options.out, replace=options.replace)
    if options.json:
        print(json.dumps(_as_json(result, table), indent=2))
        return
    _print(result)
    if options.out:
        print(f"\nSaved {options.out}")
    print_notes([*table.notes, *result.notes], table)


def _list_analyses() -> None:
    rows = [(key, each.question, ", ".join(each.textbook)) for key, each in ANALYSES.items()]
    print_table([("Key", "Question", "Methods"), *rows])


def _list_options(analysis: Analysis, settings: Iterable[Setting]) -> None:
    print(f"{analysis.question} {analysis.help}")
    for setting in settings:
        names = [":".join(each) if isinstance(each, tuple) else each for each, _ in setting.choices if each is not None]
        allowed = wording.listed(map(_line, names), CHOICES_LISTED, "or") or "nothing in this table suits"
        allowed = {"choice": allowed, "several": f"any of {allowed}"}.get(setting.kind, setting.allowed)
        print(f"\n--set {setting.name}={' (needed)' if setting.name in analysis.needs else ''}  {setting.help}")
        print(f"    {allowed}")


def _given(analysis: Analysis, table: engine.Table, arguments: Sequence[str]) -> dict[str, Any]:
    """In two rounds, since which options there are, such as the pairs that can interact, depends on the first."""
    first = analysis.options(table)
    pairs = named_values("--set", arguments, [f"reference.{name}" for name in table.names])
    given = _read(first, pairs)
    if lacking := [name for name in analysis.needs if given.get(name) in (None, ())]:
        _list_options(analysis, first)
        needed = " ".join(f"--set {name}=…" for name in lacking)
        raise engine.InputError(f"{analysis.key} needs {wording.listed(lacking)}; add {needed}")
    further = analysis.further(table, {each.name: each.default for each in first} | given)
    # A name that is in neither round is passed on, to be refused with those that there are.
    return dict(pairs) | given | _read(further, pairs)


def _read(settings: Iterable[Setting], pairs: Pairs) -> dict[str, Any]:
    values = {}
    for setting in settings:
        if texts := [text for name, text in pairs if name == setting.name]:
            values[setting.name] = setting.check(_value(setting, texts))
    return values


def _value(setting: Setting, texts: Sequence[str]) -> Any:
    if setting.kind == "several":
        return [choice for text in texts for choice in _chosen(setting, text)]
    if setting.kind == "numbers":
        if any(re.search(r"\d,0\d", text) for text in texts):
            raise engine.InputError(f"In --set {setting.name}, a comma separates numbers; write 1000, not 1,000.")
        return ";".join(texts).replace(",", ";")
    if len(set(texts)) > 1:
        raise engine.InputError(f"--set {setting.name} takes one value, and was given {wording.names(texts)}.")
    return texts[0]


def _chosen(setting: Setting, text: str) -> Iterator[Any]:
    """A name may itself hold commas, so the longest stretch that is a name is taken."""
    spelt: dict[str, Any] = {}
    for choice, _ in setting.choices:
        ways = [join.join(each) for join in JOINS for each in (choice, choice[::-1])] if type(choice) is tuple else []
        for way in ways or [choice]:
            spelt.setdefault(way, choice)
    spelt = {way.casefold(): choice for way, choice in spelt.items()} | spelt
    parts = text.split(",")
    while parts:
        for count in range(len(parts), 0, -1):
            name = ",".join(parts[:count])
            if way := next((each for each in (name, name.strip(), name.strip().casefold()) if each in spelt), ""):
                yield spelt[way]
                break
        else:
            if name.strip():
                raise engine.InputError(f"--set {setting.name} cannot hold {wording.quoted(name)}; {_remedy(setting)}.")
        del parts[:count]


def _remedy(setting: Setting) -> str:
    choices = [choice for choice, _ in setting.choices]
    if not choices:
        return "there is nothing to choose from"
    if isinstance(choices[0], tuple):
        return f"join two of the inputs, as in {wording.quoted(':'.join(choices[0]))}"
    return f"choose among {wording.names(choices, CHOICES_LISTED)}"


def _line(text: object) -> str:
    """A label must not send its own commands to the terminal."""
    return "".join(each if each.isprintable() else " " for each in str(text))


def _print(result: Result) -> None:
    print(_line(result.summary))
    for sheet in result.tables:
        grid = grid_of(sheet, most=len(sheet.rows))
        rows = [[_line(cell.replace("\u2003", "  ")) for cell in row] for row in (grid.headings, *grid.rows)]
        print(f"\n{_line(sheet.title)}")
        print_table(rows, grid.figures)
        if sheet.caption:
            print(_line(sheet.caption))


def _as_json(result: Result, table: engine.Table) -> dict[str, Any]:
    """JSON has no NaN and no infinity."""
    estimates = [
        {name: None if isinstance(each, float) and not math.isfinite(each) else each for name, each in row.items()}
        for row in result.estimates.to_dict("records")
    ]
    notes = list(map(str, (*table.notes, *result.notes)))
    return {"summary": result.summary, "estimates": estimates, "methods": result.methods, "notes": notes}


def _save_word(result: Result, path: Path, replace: bool) -> None:
    """Only this needs Qt, which draws the figures."""
    from PySide6.QtWidgets import QApplication

    from desktop.shell.report.writing import figure_png

    if QApplication.instance() is None:
        QApplication(["fitscope", *WITHOUT_WINDOW])
    save_word([result], path, figure_png, replace=replace)
