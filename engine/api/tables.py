"""Tables, how a file is read, and the first look at one. A table shows with this alone, so keep it quick to import."""

from engine.edits.history import History
from engine.edits.quick_fixes import notes_with_edits
from engine.explore.builder.spec import ChartSpec
from engine.explore.interest import first_of_interest
from engine.export.csv_file import as_spreadsheet_text
from engine.preprocessing.screening import unsuitable
from engine.preprocessing.text.recognising import is_free_text
from engine.readers.preview import Preview, preview
from engine.readers.read import read_source
from engine.readers.text import ENCODINGS
from engine.tables.column import KINDS, Column
from engine.tables.meanings.choices import split
from engine.tables.summary import Summary, summarise_table, summary_of
from engine.tables.table import ApplyStep, SelectRows, Step, Table, loose_name, unused_name
