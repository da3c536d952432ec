"""The names under which records are stored. They are the file format, so classes and attributes are free to change.

A record lists its stored fields, each as `name` or as `name=attribute`. A field that is added needs a default.
"""

from dataclasses import dataclass
from functools import cached_property

from engine.algorithms.trees.fill_gaps import GuessGaps
from engine.core.charts import (
    Axis,
    Bars,
    Boxes,
    Branches,
    Cells,
    Chart,
    Facets,
    Gallery,
    Labels,
    Line,
    Members,
    Panel,
    Points,
    Scale,
    Sheet,
    Surface,
)
from engine.core.splitting import RowStructure
from engine.edits.conditions import Condition
from engine.edits.derivation import Derivation
from engine.edits.picked import EditCell, KeepSelection
from engine.edits.registry import EDITS
from engine.edits.step import Operand
from engine.explore.builder.board import Board
from engine.explore.builder.spec import ChartSpec
from engine.predictors.adjustments import Adjusted, Calibration, TargetScale
from engine.predictors.decision import BaseRates
from engine.predictors.ensembles import Blend, Member, WeightedMean
from engine.predictors.generative import Gaussians, NaiveBayes
from engine.predictors.intervals import Intervals
from engine.predictors.kernels import Kernel, KernelMachine
from engine.predictors.linear import Constant, Linear
from engine.predictors.many_way import ManyWayTree
from engine.predictors.model import Model
from engine.predictors.neighbours import Centres, Neighbours
from engine.predictors.network import Network, NetworkLayer
from engine.predictors.prediction_step import AddPredictions
from engine.predictors.ramps import Ramps, Reshaped
from engine.predictors.reach import CoreRows
from engine.predictors.survival import SurvivalTrees
from engine.predictors.trees import Trees
from engine.preprocessing.categories import Category, Ranking
from engine.preprocessing.inputs import Input
from engine.preprocessing.pca import Components
from engine.preprocessing.preprocessor import Preprocessor
from engine.preprocessing.summaries import Summaries
from engine.preprocessing.target_statistics import TargetStatistic
from engine.preprocessing.text.scores import Steps, WordScores
from engine.storage.project import Pages, PictureChoices, Pin, PredictChoices, Question
from engine.storage.project_records import (
    StoredArguments,
    StoredDataset,
    StoredFix,
    StoredNote,
    StoredProject,
    StoredRun,
    StoredTable,
    StoredTrace,
    StoredTrack,
    StoredValidation,
)
from engine.tables.column import Column, Style
from engine.tables.source import ColumnOptions, ReadOptions, Source
from engine.training.run import Attempt, Search, SelectionBias
from engine.validation.costs import Costs
from engine.validation.out_of_fold import OutOfFold


@dataclass(frozen=True)
class Record:
    """Where a field may hold one of several kinds, the `tag` says which."""

    fields: str
    tag: str = ""

    @cached_property
    def attributes(self) -> dict[str, str]:
        """By their stored names."""
        return {each.partition("=")[0]: each.rpartition("=")[2] for each in self.fields.split()}


Records = dict[type, Record]

PREDICTORS: Records = {
    Trees: Record(
        "columns thresholds flags children sets values roots weights first_scores base link pooling start", "trees"
    ),
    SurvivalTrees: Record("trees times starts places jumps", "survival_trees"),
    WeightedMean: Record("members weights", "weighted_mean"),
    Blend: Record("members weights", "blend"),
    Reshaped: Record("ramps starts offsets predictor", "reshaped"),
    Constant: Record("outputs", "constant"),
    Linear: Record("weights intercepts link", "linear"),
    Neighbours: Record("rows answers count by_distance class_weights", "neighbours"),
    Centres: Record("centres", "centres"),
    CoreRows: Record("rows ranks clusters radius", "core_rows"),
    Gaussians: Record("means whiteners offsets", "gaussians"),
    NaiveBayes: Record("log_priors means spreads slot_counts log_shares", "independent"),
    KernelMachine: Record("kernel centres group_sizes weights intercepts sharpness offsets", "kernel_machine"),
    Network: Record("image_columns layers activation link", "network"),
    ManyWayTree: Record("columns kinds branch_counts keys shares values", "many_way_tree"),
    Adjusted: Record("shape=predictor adjustment", "adjusted"),
}
ADJUSTMENTS: Records = {
    Calibration: Record("slopes smoothing bend floor", "calibration"),
    TargetScale: Record("kind shift correction ceiling", "target_scale"),
}
STEPS: Records = {
    **{edit.step: Record(edit.fields, edit.tag) for edit in EDITS.values()},
    # Those that have no form.
    GuessGaps: Record("columns without seed", "fill_gaps_by_forests"),
    EditCell: Record("checksum column row text", "edit_cell"),
    KeepSelection: Record("checksum selection keep", "keep_selection"),
    AddPredictions: Record("model name", "add_predictions"),
}
DRAWN: Records = {
    Chart: Record(
        "title x y layers caption groups groups_label scale equal_axes automatic footnote facets selection "
        "colours references greyscale gap_name",
        "chart",
    ),
    Points: Record("x y name colour groups shades rows rings drawn_at latent members sizes low high", "points"),
    Line: Record("x y name colour steps dashed dots low high members cased guide censored exits", "line"),
    Bars: Record(
        "positions lengths width name colour horizontal translucent outlined bases low high members edges", "bars"
    ),
    Boxes: Record("positions five members width name colour outlines", "boxes"),
    Panel: Record("column line x y layer", "panel"),
    Labels: Record("x y texts colour arrows beside guide", "labels"),
    Surface: Record("values x_span y_span name groups even_as_drawn", "surface"),
    Cells: Record("values name pattern shades members", "cells"),
    Gallery: Record("values name span headings texts patterns signals", "gallery"),
    Branches: Record("parents questions replies answers remarks details rows leaves values folded", "branches"),
    Sheet: Record("title headings rows caption hints table_rows", "sheet"),
}
PLAIN: Records = {
    Model: Record(
        "algorithm task target classes positive settings inputs preparation=preprocessor shape=predictor "
        "details training_rows seed scores summary version event threshold summaries intervals target_style "
        "derivations base_rates follow_up adjustment"
    ),
    Input: Record("name kind levels style choices span"),
    Style: Record(
        "decimal_mark day_first gap_marks first_year half_limits literal none_is_zero unit blank gap_codes "
        "scale unranked separator hourly own_mark own_order"
    ),
    Preprocessor: Record("coding sources fills centres scales powers categories components rankings statistics words"),
    Category: Record("source part slots names masks bit"),
    Components: Record("centre loadings variances total_variance"),
    Ramps: Record("columns lows highs fills weights"),
    Ranking: Record("source ranks"),
    TargetStatistic: Record("source values"),
    WordScores: Record("source terms rarities weights intercepts classes correlations steps"),
    Steps: Record("cuts values"),
    Member: Record("preparation=preprocessor shape=predictor"),
    Kernel: Record("name gamma power"),
    NetworkLayer: Record("kind window weights biases"),
    Summaries: Record("quantiles lows highs gap_shares label_shares"),
    Intervals: Record("knots sizes percents below above never_negative"),
    Derivation: Record("step reused filtered"),
    Operand: Record("name kind style levels span"),
    BaseRates: Record("shares"),
    StoredProject: Record(
        "columns steps tables questions=datasets tracks runs models pins table_to_predict form pages"
    ),
    Column: Record("name kind data labels cells style description"),
    Condition: Record("column test value values"),
    StoredTable: Record("name columns notes source steps traces"),
    StoredNote: Record("text columns warning offers=fixes code"),
    StoredFix: Record("label changes step source review"),
    StoredArguments: Record("values validation"),
    StoredValidation: Record("kind options table"),
    Source: Record("path options text more summary"),
    ReadOptions: Record(
        "encoding separator decimal_mark day_first header_row last_row sheet gap_marks keep columns sample_rows "
        "sample_seed"
    ),
    ColumnOptions: Record("name kind decimal_mark day_first gap_marks first_year half_limits literal none_is_zero"),
    StoredTrace: Record("step columns writes rows"),
    StoredDataset: Record("table task answers inputs rows positive notes event events sample structure counts texts"),
    RowStructure: Record("groups times"),
    StoredTrack: Record("versions steps notes position"),
    StoredRun: Record(
        "number question=dataset model validation held_out baseline validated trained baseline_scores "
        "baseline_summary validation_scores spreads notes seconds search selection costs"
    ),
    OutOfFold: Record("rows actual outputs folds classes cut groups"),
    Search: Record("kind options goal attempts varied cross_fitted"),
    Attempt: Record("algorithm settings score seconds weight shape"),
    SelectionBias: Record("rivals score among"),
    Costs: Record("positive miss false_alarm total"),
    Pin: Record("picture caption origin zoom lineage view"),
    Axis: Record("label kind ticks span log reverse sparse unsigned"),
    Facets: Record("label titles panels"),
    Board: Record("charts filters shares"),
    ChartSpec: Record("x y colour size split more view options"),
    Members: Record("rows marks"),
    Scale: Record("label low high diverging dates"),
    Pages: Record("page table columns selection run pictures predict boards explore_tab questions question"),
    Question: Record("key options naming"),
    PictureChoices: Record("view options wordings colours ranges lines greyscale"),
    PredictChoices: Record("model coverage stand_ins one_case case reasons times"),
}
RECORDS = PREDICTORS | ADJUSTMENTS | STEPS | DRAWN | PLAIN
# By the key under which their tags are stored.
FAMILIES = {"shape": PREDICTORS, "adjustment": ADJUSTMENTS, "step": STEPS, "drawn": DRAWN}
