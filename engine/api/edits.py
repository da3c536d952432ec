"""Steps, their forms and their history."""

from engine.edits.columns import ChangeKind, renamed
from engine.edits.conditions import TESTS, WITH_COUNT, WITH_LIST, WITHOUT_VALUE, Condition, Found, find, first_condition
from engine.edits.derivation import is_typed_as_input, raw_names
from engine.edits.forms import MOST_LABELS_LISTED, Entry, Field, Form
from engine.edits.formulas.formula import AddFormula
from engine.edits.formulas.functions import FUNCTIONS
from engine.edits.formulas.parsing import reference
from engine.edits.history import table_in_words
from engine.edits.picked import EditCell, KeepSelection
from engine.edits.pivots.groups import WAYS, Grouping, usual_grouping
from engine.edits.pivots.measures import AGGREGATES
from engine.edits.pivots.table import PERCENT_BASES, PivotSpec
from engine.edits.preview import StepPreview, preview
from engine.edits.quick_fixes import OpenForm, ShowCells
from engine.edits.registry import EDITS
from engine.edits.repeating import read_otherwise, reloaded
from engine.edits.step import perform, same_rows
from engine.export.pivot_text import PivotText
