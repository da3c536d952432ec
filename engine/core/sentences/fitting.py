"""Notes on fits, predictions and pictures."""

SENTENCES: dict[str, str] = {
    # The scale of the target
    "target_rescaled": (
        "The target has a few very large values, so the model learned {scale}, which did better in a test among the "
        "training rows. Predictions and scores are in your own units, and no prediction exceeds {ceiling:n}."
    ),
    "target_rescaled_as_set": (
        "The model learned {scale}. Predictions and scores are in your own units, and no prediction exceeds "
        "{ceiling:n}."
    ),
    "members_rescaled": (
        "{members:#member} of the blend learned the log or the square root of {columns:names}. Predictions and scores "
        "are in your own units."
    ),
    # Linear models
    "redundant_terms_dropped": (
        "{terms:names} {terms:adds|add} nothing to the other inputs, so {terms:it has|they have} no coefficient."
    ),
    "penalty_chosen_by_inner_cv": (
        "The penalty was set to {penalty:n3}, which did best in a test among the training rows."
    ),
    "lasso_not_converged": "The fit had not quite settled; raise the penalty, or use fewer powers.",
    "logistic_penalty_chosen": "The penalty was set to {penalty:n3}, judged from the training rows.",
    "logistic_not_converged": "The fit had not settled after {steps:#step}; allow more, or raise the penalty.",
    "unpenalised_logistic_not_converged": (
        "The fit had not settled after {steps:#step}; allow more, or choose the L2 penalty."
    ),
    "logistic_separated": (
        "The inputs split some of the rows perfectly, so without a penalty some coefficients have no true size and no "
        "standard errors can be given; choose the L2 penalty."
    ),
    "logistic_partly_separated": (
        "Some rows are split perfectly by {terms:names}, so without a penalty no true size can be found for {terms:its "
        "effect|their effects}; merge rare labels, or choose the L2 penalty."
    ),
    "perceptron_not_converged": (
        "The perceptron never settled: it still made {mistakes:#mistake} in pass {passes:,}, so perhaps no straight "
        "boundary parts the classes; the model is just where it happened to stop."
    ),
    "averaged_perceptron_not_converged": (
        "The perceptron never settled: it still made {mistakes:#mistake} in pass {passes:,}, so perhaps no straight "
        "boundary parts the classes; the model is the average of all the boundaries that it tried."
    ),
    # Generative models
    "variance_floored": (
        "Within some class there is hardly any spread in {columns:names}, so its bell curve was widened."
    ),
    "lda_shrunk": (
        "Some inputs repeat others or never vary within a class, so shrinkage was applied to steady the model."
    ),
    "qda_shrunk": (
        "In {classes:#class|classes}, some inputs repeat others or never vary, so shrinkage was applied to steady the "
        "model."
    ),
    # Neighbours and kernels
    "knn_too_few_rows": (
        "There are only {rows:,} training rows, so all of them were used instead of {neighbours:,} neighbours."
    ),
    "knn_count_chosen": "The model asks {neighbours:#neighbour}, as chosen by a test among the training rows.",
    "knn_weighted_count_chosen": (
        "The model asks {neighbours:#neighbour}, with the nearer counting more, as chosen by a test among the training "
        "rows."
    ),
    "svm_not_converged": (
        "The search for the margin had not settled when it was ended; turn on Normalise numbers, or ask for a smoother "
        "or less strict model."
    ),
    "svm_not_calibrated": (
        "The probabilities are not calibrated: they put the rows in order of sureness, but are not true chances."
    ),
    "kernel_ridge_penalty_chosen": "A penalty of {penalty:n2} was chosen by testing within the training rows.",
    "kernel_ridge_approximated": (
        "The model is an approximation: it learned from all {rows:,} rows, but its curve is built on a sample of "
        "{centres:,}."
    ),
    # Networks
    "read_as_signal": "Each row's {numbers:#number} were read as a signal of {width:#step}.",
    "read_as_signal_with_channels": (
        "Each row's {numbers:#number} were read as a signal of {width:#step} in {channels} channels."
    ),
    "read_as_image": "Each row's {numbers:#number} were read as an image of {height:,} × {width:,}.",
    "read_as_image_with_channels": (
        "Each row's {numbers:#number} were read as an image of {height:,} × {width:,} in {channels} channels."
    ),
    "joined_at_dense_layer": (
        "Categories and dates are no part of the picture, so {terms:names3} joined at the first dense layer."
    ),
    "network_cannot_stop_early": (
        "There are too few rows to set some aside for stopping early, so training ran for {epochs:#epoch}."
    ),
    "network_still_improving": (
        "The validation loss was still falling after {epochs:#epoch}; more may give a better model."
    ),
    # Trees and boosting
    "tree_is_only_root": "The tree gives every row the same answer, because no question helped enough to be kept.",
    "tree_is_only_root_with_rare_class": (
        "The tree gives every row the same answer, because no question helped enough to be kept; with balanced classes,"
        " a rare one would count for more."
    ),
    "adaboost_ended_without_mistakes": (
        "Boosting ended at {trees:#tree}, as the last made no mistake on its training rows and left nothing to correct."
    ),
    "adaboost_ended_too_weak": "Boosting ended at {trees:#tree}, as the next was too often wrong to earn a vote.",
    "boosting_found_no_split": (
        "No tree found a question that leaves {min_leaf:,} rows on each side, so every row gets the same answer."
    ),
    "boosting_cannot_stop_early": "Under {fewest} rows none can be set aside to stop early, so it grew {trees:#tree}.",
    "boosting_cannot_stop_early_per_class": (
        "Under {fewest} rows none can be set aside to stop early, so it grew {trees:#tree} for each class."
    ),
    "boosting_stopped_early": "It stopped at {trees:#tree}, as more did not help on rows set aside.",
    "boosting_stopped_early_per_class": (
        "It stopped at {trees:#tree} for each class, as more did not help on rows set aside."
    ),
    "boosting_still_improving": "It was still improving at the limit of {trees:#tree}.",
    "boosting_still_improving_per_class": "It was still improving at the limit of {trees:#tree} for each class.",
    # Clusters
    "linkage_sampled": (
        "A sample of {rows:,} rows was joined into clusters; each other row went with its nearest of those."
    ),
    "radius_chosen": (
        "A radius of {radius:n}, in {units}, was chosen. A place counts as crowded if it has {rows:,} rows within it."
    ),
    "radius_given": "A place counts as crowded if it has {rows:,} rows within a radius of {radius:n}, in {units}.",
    "density_sampled": (
        "The clusters were found in a sample of {rows:,} rows; each other row joined one if it was within the radius."
    ),
    "forest_clustering_sampled": (
        "The clusters were found in a sample of {rows:,} rows; the forest then placed the others."
    ),
    # Gaps
    "gaps_imputed": "Forests guessed {total:#gap} in {gaps:counts} from the other columns.",
    "gaps_imputed_without": (
        "Forests guessed {total:#gap} in {gaps:counts} from the other columns without {without:names}."
    ),
    "gaps_kept_native": "Gaps in {gaps:counts} were kept as gaps, which this method handles itself.",
    "gaps_given_median": "Gaps in {gaps:counts} were filled with the median.",
    "gaps_given_own_label": "Gaps in {gaps:counts} were treated as a label of their own.",
    "leaf_beside_text": "Word scores are noisy, so larger leaves were tried, and those of {rows:#row} tested best.",
    "gaps_left_to_blend": "Gaps in {gaps:counts} were handled by each blended method in its own way.",
    # Predictions
    "prediction_column_added": "The column {columns:names} was added, for {rows:#row}.",
    "case_inputs_derived": "By the same steps as in training, {values:listed}.",
    "case_derived_value": "{name:q} is {value}",
}
