"""Applying a model to a file or to one case, and exporting it."""

from engine.explain.inspection.background import average_is_known
from engine.explain.inspection.case import Case, case_views, judge_case, typical_values, values_of_row
from engine.explain.inspection.pictures import reasons_in_words, strongest_first
from engine.explain.inspection.questionnaire import Box, Questionnaire, of_inputs, of_sources
from engine.export.models import Prospect, as_text, export_model, prospects
from engine.export.predictions import Predicted, predict_table
from engine.export.reasons import REASONS
from engine.predictors.intervals import COVERAGE
from engine.predictors.model import TIMES, Model
from engine.preprocessing.conventions import UnmatchedColumns, UnmatchedValues
from engine.preprocessing.inputs import Input
from engine.preprocessing.mapping import Correspondence, can_map, correspondence
from engine.preprocessing.matching import known_name, likest_first
from engine.training.predicting import answer_names, as_the_model_names, interval_of
from engine.training.refits import model_without, stands_for
