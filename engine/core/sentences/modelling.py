"""Notes on datasets, tests, runs and exports."""

DATASETS = {
    "target_unused": "{method} needs no target, so {columns:names} was left out.",
    "numbers_as_classes": "The {distinct} whole numbers in {columns:names} were taken as classes, not as amounts.",
    "rows_without_answer": "{rows:#row} {rows:has|have} no value for {outcomes} and {rows:was|were} left out.",
    "rows_with_guessed_answer": (
        "{rows:#row} {rows:has|have} no recorded value for {outcomes} and {rows:was|were} left out."
    ),
    "rows_sampled": "A random sample of {kept:,} of the {rows:,} rows was used.",
    "more_inputs_than_rows": (
        "With {inputs:,} input columns and only {rows:,} rows, a model can fit mere noise; trust only its test."
    ),
    "few_rows": "With only {rows} rows, the scores are rough: other rows could give quite different ones.",
    "rare_classes": (
        "In {columns:names}, {classes:listed} {classes:is|are} kept but too rare to learn or to test reliably."
    ),
    "rare_classes.each": "{label:q} ({rows:#row})",
    "uneven_classes": (
        "{label:q} is only {share:%} of the rows; weighing the classes equally finds more of it, with more false "
        "alarms."
    ),
    "rows_counted": (
        "{columns:names} {reason}, so each row was weighed by it: {rows:#row} make {cases:,.0f} cases{fewer}."
    ),
    "rows_counted.fewer": ", scaled down to {cases:,}",
    "event_taken": (
        "{columns:names} = {label:q} was taken as the event ({events:,.0f} rows); the other {others:#row} had none "
        "while followed."
    ),
    "rare_labels_pooled": "In {columns:names}, {labels:#rare label} were pooled into one.",
    "input_left_out": "{columns:names} is left out, as it {reason}.",
    "follow_up_left_out": "{columns:names} is left out, as it {reason}: that is not known until {target:q} is.",
    # Each of these follows a column's name, in a note or in the list of inputs.
    "column.counts": "counts the cases that each row stands for",
    "column.empty_inputs": "empty",
    "column.constant_inputs": "the same in every row",
    "column.text_inputs": "names, codes or other text",
    "column.id_inputs": "looks like an ID",
    "column.follow_up": "looks like the time for which each row was followed",
    "column.subjects": "names the subjects, and says nothing about new ones",
    "restates.made": "was made from {target:q}",
    "restates.source": "is what {target:q} was made from",
    "restates.recoding": "is {target:q} in other words",
    "restates.gaps": "is filled in according to {target:q}",
    "restates.bands": "is {target:q} in bands",
    "restates.unit": "is {target:q} on another scale",
}
DIAGNOSTICS = {
    "test_chosen": "{findings}, so {test}.",
    "test_chosen.named_subjects": "{names:names} names {subjects:,} subjects in {rows:,} rows",
    "test_chosen.same_traits": "the same {names} mark {subjects:,} subjects in {rows:,} rows",
    "test_chosen.copies": "{rows:#row} repeat an earlier one",
    "test_chosen.drift": "{target:q} drifts with {names:names}",
    "test_chosen.drift_down_the_file": "{target:q} drifts with the order of the file",
    "test_chosen.lags": "{names:names} {names:holds|hold} earlier values of {target:q}",
    "test_chosen.grouped": "the test is on {unseen}",
    "test_chosen.ordered": "the test is on {unseen}; the earliest rows only teach",
    "test_chosen.copies_together": "each is tested together with its copies",
    "unfair_test": "This test draws rows at random, so it does not show how the model does on {unseen}.",
    "copies_across_folds": (
        "{rows:#row} repeat an earlier row in every input and in {columns:names}: {share:%} of the tested rows have a "
        "copy among the training rows, which flatters the scores."
    ),
    "copies_in_test_file": (
        "{shared:,} of the {rows:,} rows of {file} are in the training table too: the model has seen their "
        "{columns:names}, which flatters the scores."
    ),
    "may_leak": (
        "{columns:names} may give the answer away: {reason}, so the scores hold only if {columns:it|they} would be "
        "known before the answer is."
    ),
    "may_leak.in_short": "{columns:names} may give the answer away.",
    "may_leak.restates": "it {restates}",
    "may_leak.settles": "on its own, {columns:it|each} all but settles {target:q}",
    "may_leak.gaps": "whether {columns:it is|they are} filled in tells {target:q}",
    "may_leak.marks": "on its own, {columns:it|each} departs from its usual value in just one class of {target:q}",
    "may_leak.bands": "on its own, {columns:it|each} seems to be worked out from {target:q}",
    "may_leak.parts": "{target:q} was worked out from {columns:it|them}",
    "may_leak.kin": "{columns:it is|they are} made from the same column of the file as {target:q}",
    "may_leak.lags": (
        "{columns:it holds|they hold} the {target:q} of other rows, and the test cannot follow the order in time"
    ),
    "may_leak.formula": "together they give {target:q} almost exactly",
    "may_leak.guessed": "gaps were guessed from all the rows (reloading the file mends that)",
    "follow_up_may_leak": (
        "{columns:names} may give the answer away: it {reason}, which is not known until {target:q} is."
    ),
    "duration_may_leak": (
        "{columns:names} may give the answer away: it says more about {target:q} than any other input, and a duration "
        "is known only at the end."
    ),
    "id_may_leak": (
        "{columns:names} {columns:looks|look} like an ID or a name: a model can learn the rows by heart from that, "
        "or the order of the file, and neither helps with new rows."
    ),
    "allows_survival": "{columns:names} also allows asking how long it takes until {target:q}.",
    "censored_target": (
        "{time:q} looks like a time to an event: where {event:q} says that it had not happened yet, the true time is "
        "longer, so predictions will fall short."
    ),
    "redundant_inputs": "{columns:names} say the same thing, so one is enough; together they share the credit for it.",
    "many_redundant_inputs": "{columns:names} each say the same as an earlier input, with which they share the credit.",
}
RUNS = {
    "no_better": (
        "It is not clearly better than the baseline, so do not rely on it: these inputs may say little about "
        "{columns:names}, or it may need more rows or another method."
    ),
    "worse_than_baseline": (
        "It is worse than the baseline, so do not rely on it: these inputs may say little about {columns:names}, or "
        "it may need more rows or another method."
    ),
    "only_ranks_well": (
        "Its answers are no better than guessing, but its chances are useful: it ranks a row whose {columns:names} is "
        "{positive:q} above another {times:.0f} times in 100. Threshold shows how to find more of them."
    ),
    "overfits": (
        "It does much better on its training rows than on unseen ones ({score} {seen} against {unseen}), so part of "
        "what it learned about {columns:names} does not carry over."
    ),
    "cluster_sizes": "The clusters hold {sizes} rows.",
    "one_cluster_size": "The one cluster holds {sizes} rows.",
    "cluster_described": "{name}, {rows:#row}: {traits}.",
    "fewer_clusters": "Only {made} clusters could be made, not {wanted}: too few of the rows differ.",
    "in_test_file": "In {file}: {note}",
    "unseen_classes": "Classes that training never saw, such as {example:q}, count as wrong in {rows:#row}.",
    "rows_untested": "{rows:#row} with no value for {columns:names} could not be tested.",
}
SEARCHES = {
    "method_too_slow": "{method} was left out, as it may take about {duration}.",
    "method_refused": "{method} was left out. {refusal}",
    "method_out_of_memory": "{method} was left out, as it ran out of memory.",
    "method_failed": "{method} was left out after an error inside Fitscope, which was logged.",
    "tuned": "Tuning tried {tried:#combination}, and chose {chosen:listed}.{tested}",
    "tuned_in_vain": "Tuning tried {tried:#combination}; the settings varied do not apply to this model.{tested}",
    "only_model_found": "Find best tried {tried:#model} from {methods:#method}, and chose {chosen}.{tested}",
    "best_found": (
        "Find best tried {tried:#model} from {methods:#method}, and chose {chosen}. No blend was better.{tested}"
    ),
    "blend_found": (
        "Find best tried {tried:#model} from {methods:#method}, and blended those that should err less together than "
        "any alone: {chosen:listed}.{tested}"
    ),
    "best_so_far": "Find best was stopped after {tried:#model}, and kept the best so far, {chosen}.{tested}",
    "blend_so_far": (
        "Find best was stopped after {tried:#model}, and blended the best so far: {chosen:listed}.{tested}"
    ),
    "search.nested": (
        " For the score, the search was repeated in each of the {tests} tests without that test's rows, so it never "
        "saw them."
    ),
    "search.cross_fitted": " For the score, each row was predicted by models that were trained and chosen without it.",
    "search.held_out": " The score comes from rows that the search never saw.",
    "sampled_for_time": "{note} Give Find best more time to use more of them.",
}
PREDICTIONS = {
    "training_rows_predicted": (
        "{rows:,} of these rows were used in training. Each is predicted by a model that was trained without it."
    ),
    "threshold_used": "{threshold}",
    "score_explained": "{score.label}: {value}. {score.help}",
    "not_scored": "The predictions were not scored. {refusal}",
    "rows_unscored": "{rows:#row} with no true answer could be predicted but not scored.",
    "untested_intervals": "This model kept no errors from a test, so it gives no intervals; train it with a test.",
    "intervals_refused": "{refusal}",
}
EXPORTS = {
    "export_holds_rows": (
        "This method predicts by comparing with its training rows, so the file contains rows of your table. Share it "
        "only with people who may see them."
    ),
    "export_input_renamed": "The input for {columns:names} is {name:q}, as an output has that name.",
    "export_lacks_step": (
        "{columns:names} must be supplied as it is in the edited table, because an export cannot repeat this step: "
        "{step}."
    ),
    "export_repeats_steps": (
        "The export repeats your edits to make {columns:names}, so give it the columns as they were."
    ),
}
SENTENCES = DATASETS | DIAGNOSTICS | RUNS | SEARCHES | PREDICTIONS | EXPORTS

# Kinds of note that logic treats alike.
MAY_LEAK = frozenset({"may_leak", "follow_up_may_leak", "duration_may_leak", "id_may_leak"})
NO_BETTER = frozenset({"no_better", "worse_than_baseline", "only_ranks_well"})
