"""The public names, reached as `engine.name`. Programs rely on them: add to them, and never take away."""

from engine.algorithms.catalogue import ALGORITHMS
from engine.algorithms.trees.fill_gaps import fill_gaps
from engine.analyses.catalogue import ANALYSES, analyse
from engine.core.work import Work
from engine.edits.pivots.table import pivot
from engine.edits.reshaping import to_long
from engine.explain.forests.elimination import select_inputs
from engine.explain.forests.importance import forest_importance
from engine.explain.forests.out_of_bag import out_of_bag
from engine.explain.forests.row_map import row_map
from engine.explain.inspection.case import one_case
from engine.explain.inspection.dependence import dependence
from engine.explain.inspection.permutation import permutation_importance
from engine.explain.inspection.shapley import prediction_reasons
from engine.explain.methods.coefficients import coefficients
from engine.explain.methods.equation import equation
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
from engine.explore.findings.search import findings
from engine.explore.projection import pca
from engine.explore.structure.embedding import embed
from engine.explore.structure.unusual import unusual_rows
from engine.explore.views import TABLE_VIEWS
from engine.export.models import export_onnx, export_spreadsheet
from engine.export.predictions import predict_table
from engine.export.table_file import save_table
from engine.predictors.model import Model, Prediction
from engine.readers.read import read_source, read_table
from engine.storage.model_file import load_model, save_model
from engine.storage.project_file import load_project, save_project
from engine.tables.source import ColumnOptions, ReadOptions, Source
from engine.tables.table import Table
from engine.training.checks import check
from engine.training.run import Run
from engine.training.search.compare import compare
from engine.training.search.find_best import find_best
from engine.training.search.tune import tune
from engine.training.thresholds import with_threshold
from engine.training.train import train
from engine.validation.splitters import (
    Automatic,
    HoldOut,
    KFold,
    LeaveOneOut,
    TestTable,
    TimeOrdered,
    TrainValidateTest,
)

__all__ = [
    "ALGORITHMS",
    "ANALYSES",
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
    "analyse",
    "check",
    "coefficients",
    "compare",
    "dependence",
    "ecdf",
    "embed",
    "equation",
    "export_onnx",
    "export_spreadsheet",
    "fill_gaps",
    "find_best",
    "findings",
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
    "pivot",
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
    "to_long",
    "train",
    "tune",
    "unusual_rows",
    "with_threshold",
]
