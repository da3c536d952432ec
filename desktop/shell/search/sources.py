"""Everything that can be found just now, gathered from the records and catalogues that the window is made from."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt

import engine
from desktop.help import manual
from desktop.shell.actions import FIND, MENUS, NO_TABLE, Action, Shell, Submenu
from desktop.shell.search.ranking import Findable
from desktop.shell.search.synonyms import everyday_words
from desktop.widgets.text import one_line, without_mnemonic
from engine.core.tasks import Task

# Where the words fit as well, commands and columns come before these.
PICTURE_WEIGHT, METHOD_WEIGHT, FILE_WEIGHT = 0.95, 0.9, 0.6
PICTURE_WORDS = "graph, plot, chart, picture"


def findables(shell: Shell) -> list[Findable]:
    found = list(_commands(shell))
    if shell.navigator.loaded:
        found += [*_analyses(shell), *_charts(shell), *_model_pictures(shell), *_methods(shell), *_columns(shell)]
    return found


def help_on(shell: Shell, query: str) -> list[Findable]:
    titles = manual.titles()
    return [
        Findable(
            section.heading,
            "Help",
            "help-circle-outline",
            partial(_show_section, shell, section, query),
            titles[section.page],
        )
        for section in manual.search(query)
    ]


def _show_section(shell: Shell, section: manual.ManualSection, query: str) -> None:
    shell.navigator.show_help(manual.marked_address(section, query))


def _commands(shell: Shell) -> Iterator[Findable]:
    for title, entries in MENUS.items():
        for entry in entries:
            if isinstance(entry, Submenu):
                for each in entry.entries():
                    run = partial(each.run, shell)
                    yield Findable(each.name, without_mnemonic(entry.label), entry.icon, run, weight=FILE_WEIGHT)
            elif entry is not None and entry is not FIND:
                possible = entry.enabled(shell) or (entry.page and shell.context.document.table is not None)
                yield Findable(
                    entry.name,
                    f"{without_mnemonic(title)} menu",
                    entry.icon,
                    partial(_perform, shell, entry),
                    words=everyday_words(entry.name),
                    keys=entry.keys,
                    needs="" if possible else entry.needs if shell.context.document.table is not None else NO_TABLE,
                )


def _perform(shell: Shell, action: Action) -> None:
    if action.page and not shell.navigator.loaded:
        shell.context.jobs.when_released(partial(_perform_on_page, shell, action))
    else:
        _perform_on_page(shell, action)


def _perform_on_page(shell: Shell, action: Action) -> None:
    if action.page and not action.enabled(shell):
        shell.navigator.show_page(action.page)
    if action.enabled(shell):
        action.attempt(shell)
    else:
        shell.context.messages.problem.emit(f"{action.needs}.")


def _analyses(shell: Shell) -> Iterator[Findable]:
    """Each question, and each method by its own name, so that the list shows what was typed."""
    from engine.api.analyses import ANALYSES

    def ask(key: str, method: str = "") -> None:
        shell.navigator.show_page("Analyse").analyse.desk.ask(key, method)

    needs = NO_TABLE if shell.context.document.table is None else ""
    for key, each in ANALYSES.items():
        find = partial(Findable, kind="Analysis", icon=each.icon, run=partial(ask, key), needs=needs)
        yield find(each.question, about=each.help, words="analyse, statistics", weight=PICTURE_WEIGHT)
        for name in each.textbook:
            yield find(name, run=partial(ask, key, name), about=each.question, weight=PICTURE_WEIGHT)


def _charts(shell: Shell) -> Iterator[Findable]:
    from engine.api.pictures import CHART_TYPES

    def show(key: str) -> None:
        shell.navigator.show_page("Explore").explore.show_view(key)

    needs = NO_TABLE if shell.context.document.table is None else ""
    for key, view in engine.TABLE_VIEWS.items():
        words = f"{PICTURE_WORDS}, {everyday_words(view.label)}"
        icon = CHART_TYPES[key].icon
        yield Findable(
            view.label, "Chart", icon, partial(show, key), view.help, words, needs=needs, weight=PICTURE_WEIGHT
        )


def _model_pictures(shell: Shell) -> Iterator[Findable]:
    from engine.api.training import ranked_groups

    def show(key: str) -> None:
        shell.navigator.show_page("Model").model.pictures.show_view(key)

    document = shell.context.document
    for group in ranked_groups(document.runs):
        if document.run is not None and document.run in group:
            for key, view in engine.run_views(document.run, {document.run_name(run): run for run in group}).items():
                words = f"{PICTURE_WORDS}, {everyday_words(view.label)}"
                run = partial(show, key)
                yield Findable(
                    view.label, "Picture of the model", "chart-line", run, view.help, words, weight=PICTURE_WEIGHT
                )


def _methods(shell: Shell) -> Iterator[Findable]:
    def choose(key: str) -> None:
        page, method = shell.navigator.show_page("Model").model, engine.ALGORITHMS[key]
        box, task = page.method.method, page.dataset.task
        if task.value not in method.tasks and Task.CLUSTERING in method.tasks:  # which any table can be given
            task.choose(Task.CLUSTERING)
            task.activated.emit(task.currentIndex())
        if key in box.values and box.model().index(box.values.index(key), 0).flags() & Qt.ItemFlag.ItemIsEnabled:
            box.choose(key)
            box.activated.emit(box.currentIndex())
            if box.isVisible():  # the form may be folded away
                box.setFocus()
        else:
            shell.context.messages.problem.emit(
                f"{method.label} only {method.purposes}; change what to predict, or choose another method."
            )

    needs = NO_TABLE if shell.context.document.table is None else ""
    for key, method in engine.ALGORITHMS.items():
        words = f"{everyday_words(method.label)}, {key}, algorithm"
        run = partial(choose, key)
        yield Findable(
            method.label, "Method", "graph-outline", run, method.summary, words, needs=needs, weight=METHOD_WEIGHT
        )


def _columns(shell: Shell) -> Iterator[Findable]:
    def show(name: str) -> None:
        shown = shell.navigator.on_show
        shell.navigator.show_page("Explore" if shown and shown.page_name == "Explore" else "Data")
        shell.context.document.choose_column(name)

    table = shell.context.document.table
    for column in table.columns if table is not None else ():
        about = one_line(column.description) or column.kind
        yield Findable(one_line(column.name), "Column", "table-column", partial(show, column.name), about)
