"""Every edit that has a form. The window builds its menus from them as it starts, so steps load on first use."""

import pkgutil
from dataclasses import dataclass
from typing import Any, Literal

Menu = Literal["Rows", "Columns", "Tables"]


@dataclass(frozen=True)
class Edit:
    """`path` names a `Step` in this folder that has a class method `from_form`. With no `menu`, the window places it.

    `tag` and `fields` are its `Record` in the storage schema. They are the file format, and outlast any renaming.
    """

    label: str
    menu: Menu | None
    path: str
    tag: str
    fields: str

    @property
    def step(self) -> Any:
        return pkgutil.resolve_name(f"engine.edits.{self.path}")


EDITS = {
    "filter": Edit("Filter rows", "Rows", "rows:FilterRows", "filter_rows", "conditions keep match_all"),
    "drop_gaps": Edit("Remove rows with gaps", "Rows", "rows:DropGaps", "drop_gaps", "columns"),
    "duplicates": Edit("Remove duplicates", "Rows", "rows:RemoveDuplicates", "remove_duplicates", "columns"),
    "sample": Edit("Take a sample", "Rows", "rows:SampleRows", "sample_rows", "rows seed"),
    "formula": Edit(
        "New column by formula", "Columns", "formulas.formula:AddFormula", "add_formula", "operands name formula binary"
    ),
    "replace": Edit(
        "Change a column by formula",
        "Columns",
        "formulas.formula:ReplaceByFormula",
        "replace_by_formula",
        "operands name formula binary",
    ),
    "rename": Edit("Rename a column", "Columns", "columns:RenameColumn", "rename_column", "operands column name"),
    "remove": Edit("Remove columns", "Columns", "columns:RemoveColumns", "remove_columns", "columns"),
    "kind": Edit("Change a column's kind", "Columns", "columns:ChangeKind", "change_kind", "column kind"),
    "merge": Edit(
        "Merge or rename categories",
        "Columns",
        "recoding:MergeCategories",
        "merge_categories",
        "operands column old new",
    ),
    "order": Edit("Put labels in order", "Columns", "ordering:OrderLabels", "order_labels", "column levels ranked"),
    "bin": Edit(
        "Put numbers into bins",
        "Columns",
        "recoding:BinNumbers",
        "bin_numbers",
        "operands column name method bins cuts",
    ),
    "fill": Edit("Fill gaps", "Columns", "recoding:FillGaps", "fill_gaps", "operands column method value"),
    "summarise": Edit("Group and summarise", "Tables", "grouping:Summarise", "summarise", "by columns statistics"),
    "long": Edit("Wide to long", "Tables", "reshaping:ToLong", "to_long", "keep name value drop_gaps"),
    "wide": Edit("Long to wide", "Tables", "reshaping:ToWide", "to_wide", "keep names values summary"),
    "append": Edit("Append a table", "Tables", "combining:AppendTable", "append_table", "table_name columns"),
    "join": Edit(
        "Join a table", "Tables", "combining:JoinTable", "join_table", "table_name columns key other_key keep_unmatched"
    ),
    "label": Edit(
        "Label the selected rows",
        None,
        "picked:LabelSelection",
        "label_selection",
        "checksum selection column label others",
    ),
}


def edit_labels(*menus: Menu) -> dict[str, str]:
    """By key, for these menus or else for all."""
    return {key: edit.label for key, edit in EDITS.items() if not menus or edit.menu in menus}
