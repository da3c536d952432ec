"""The analyses, and their results."""

from engine.analyses.analysis import Analysis, Inquiry, Result
from engine.analyses.catalogue import ANALYSES
from engine.analyses.choices import tells_nothing
from engine.export.report.results import pins_of, save_word
from engine.export.result_numbers import save_estimates
