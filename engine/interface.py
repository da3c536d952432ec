"""The public names, reached as `engine.name`. Programs rely on them: add to them, and never take away."""

from engine.algorithms.catalogue import ALGORITHMS
from engine.algorithms.trees.fill_gaps import fill_gaps
from engine.evaluate.checks.before import check
from engine.evaluate.run import Run
from engine.evaluate.search.best import find_best
from engine.evaluate.search.comparing import compare
from engine.evaluate.search.tuning import tune
from engine.evaluate.splits import Automatic, HoldOut, KFold, LeaveOneOut, TestTable, TimeOrdered, TrainValidateTest
from engine.evaluate.thresholds import with_threshold
from engine.evaluate.training import train
from engine.explain.forests.elimination import select_inputs
from engine.explain.forests.importance import forest_importance
from engine.explain.forests.out_of_bag import out_of_bag
from engine.explain.forests.row_map import row_map
from engine.explain.methods.coefficients import coefficients
from engine.explain.methods.equation import equation
from engine.explain.reasons.case import one_case
from engine.explain.reasons.dependence import dependence
from engine.explain.reasons.shapley import prediction_reasons
from engine.explain.reasons.shuffling import permutation_importance
from engine.explain.trees.first_question import first_question
from engine.explain.trees.tree_wording import rules
from engine.explain.views import run_views
from engine.explore.distributions.public import (
    ecdf,
    fit_distribution,
    fit_distributions,
    histogram,
    kde,
    kde_bandwidth,
    map_average,
    map_shares,
    pmf,
)
from engine.explore.projection import pca
from engine.explore.views import TABLE_VIEWS
from engine.files.exports import export_onnx, export_spreadsheet
from engine.files.model_file import load_model, save_model
from engine.files.predictions import predict_table
from engine.files.project.file import load_project, save_project
from engine.files.table_file import save_table
from engine.models.model import Model, Prediction
from engine.tables.reading import read_source, read_table
from engine.tables.source import ColumnOptions, ReadOptions, Source
from engine.tables.table import Table
from engine.work import Work

__all__ = [
    "ALGORITHMS",
    "TABLE_VIEWS",
    "Automatic",
    "ColumnOptions",
    "HoldOut",
    "KFold",
    "LeaveOneOut",
    "Model",
    "Prediction",
    "ReadOptions",
    "Run",
    "Source",
    "Table",
    "TestTable",
    "TimeOrdered",
    "TrainValidateTest",
    "Work",
    "check",
    "coefficients",
    "compare",
    "dependence",
    "ecdf",
    "equation",
    "export_onnx",
    "export_spreadsheet",
    "fill_gaps",
    "find_best",
    "first_question",
    "fit_distribution",
    "fit_distributions",
    "forest_importance",
    "histogram",
    "kde",
    "kde_bandwidth",
    "load_model",
    "load_project",
    "map_average",
    "map_shares",
    "one_case",
    "out_of_bag",
    "pca",
    "permutation_importance",
    "pmf",
    "predict_table",
    "prediction_reasons",
    "read_source",
    "read_table",
    "row_map",
    "rules",
    "run_views",
    "save_model",
    "save_project",
    "save_table",
    "select_inputs",
    "train",
    "tune",
    "with_threshold",
]
