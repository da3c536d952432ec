"""The analyses, and their results."""

from engine.analyses.analysis import Analysis, Attempt, Result
from engine.analyses.catalogue import ANALYSES
