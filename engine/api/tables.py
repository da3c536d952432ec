"""Tables, and how a file would be read."""

from engine.readers.preview import Preview, preview
from engine.readers.text import ENCODINGS
from engine.tables.column import KINDS, Column
from engine.tables.meanings.choices import split
from engine.tables.summary import Summary, summarise_table, summary_of
from engine.tables.table import ApplyStep, SelectRows, Step, Table, loose_name, unused_name
