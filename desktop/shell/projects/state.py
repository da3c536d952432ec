"""From the window to a project, and back."""

from desktop.session.document import Document
from desktop.shell.workspace import Workspace
from engine.api.documents import Pages, Project
from engine.api.tables import Table
from engine.api.training import TestTable


def project_of(document: Document, workspace: Workspace) -> Project:
    """Quick, as it only gathers things that never change; a job can then save them while the user goes on."""
    assert document.history is not None
    pages = Pages(
        page=workspace.page_name,
        table=document.histories.index(document.history),
        columns=tuple(document.chosen_columns),
        selection=document.selection,
        run=None if document.run is None else document.runs.index(document.run),
        pictures={name: panel.choices() for name, panel in workspace.picture_panels.items()},
        predict=workspace.predict.choices(),
        boards=tuple(map(document.board_of, document.histories)),
        explore_tab=workspace.explore.tab_name,
        questions=tuple(document.asked.get(each, ()) for each in document.histories),
        question=document.question_place,
    )
    return Project(
        tuple(history.track() for history in document.histories),
        {document.number_of(run): run for run in document.runs},
        {each.name: each.model for each in document.opened_models},
        tuple(document.pins),
        document.table_to_predict,
        workspace.model.form_arguments(),
        pages,
    )


def tables_in(project: Project) -> list[Table | None]:
    """Those that are open, were trained or tested on, or are being predicted."""
    of_runs = [table for run in project.runs.values() for table in (run.dataset.table, run.tested_table)]
    test = project.form.get("validation")
    return [*project.tables, *of_runs, project.table_to_predict, test.table if isinstance(test, TestTable) else None]


def show_pages(project: Project, document: Document, workspace: Workspace) -> None:
    """The document already holds the project's tables and runs."""
    pages = project.pages
    workspace.model.show_form(project.form)
    if pages.columns:
        document.choose_columns(list(pages.columns))
    document.select(pages.selection)
    document.choose_run(None if pages.run is None else document.runs[pages.run])
    document.choose_question(pages.question)
    workspace.predict.show_choices(pages.predict)
    for name, panel in workspace.picture_panels.items():
        if name in pages.pictures:
            panel.show_choices(pages.pictures[name])
    workspace.explore.show_tab(pages.explore_tab)
    if pages.page in workspace.page_names:
        workspace.show_page(pages.page)
