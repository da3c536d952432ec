"""Asking for a run, and showing runs."""

from engine.algorithms.algorithm import Algorithm
from engine.algorithms.blend import MAKERS
from engine.algorithms.catalogue import ALGORITHMS, DEFAULT_ALGORITHM, default_algorithm
from engine.core.layer_lists import MOST_LAYERS, LayerKind, Outline, split_entries, split_entry
from engine.diagnostics.leaks import leak_warning
from engine.explain.methods.outline import outline
from engine.preprocessing.targets import judge_task, likely_target, positive_choices
from engine.training.checks import check_request, target_warnings
from engine.training.jobs import TrainingJob
from engine.training.leaderboard import figures, inputs_remark, ranked_groups
from engine.training.planning import SAMPLE, SEED, left_out
from engine.training.request import TrainRequest
from engine.training.run import DeriveRun, Run
from engine.training.search import candidates
from engine.training.search.compare import Comparison, run_comparison
from engine.training.search.find_best import SECONDS, SearchStopped
from engine.training.search.tune import tuning_options
from engine.validation.events import could_be_event, event_labels, likely_time_and_event
from engine.validation.metrics import SCORES, Score, score_of
from engine.validation.splitters import AUTOMATIC, VALIDATIONS, TestTable, Validation
from engine.validation.suggested_inputs import reasons_against
