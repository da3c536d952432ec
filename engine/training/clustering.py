"""A run that finds clusters. There is no right answer to test against, so they are judged by how they stand apart."""

import time
from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import NOISE_NAME
from engine.core.compiled import serial_blas
from engine.core.notes import Note
from engine.core.work import Work
from engine.predictors.prediction_step import AddPredictions
from engine.predictors.predictor import Predictor
from engine.predictors.reach import CoreRows
from engine.preprocessing.preprocessor import Preprocessor, fit_preprocessor
from engine.tables.table import ApplyStep
from engine.training.cluster_words import describe_clusters
from engine.training.run import Run
from engine.validation.cluster_metrics import cluster_verdict, density_verdict, formless_scores, score_clusters
from engine.validation.dataset import Samples
from engine.validation.pipeline import Pipeline


def cluster_space(pipeline: Pipeline, examples: Samples, preprocessor: Preprocessor, work: Work) -> np.ndarray:
    """The matrix in which distances are taken: the method's own or, if it has no distances, the normalised inputs."""
    if preprocessor.coding == "native":
        return fit_preprocessor(examples.raw, pipeline.dataset.inputs, "one_hot", {}, work)[1]
    return preprocessor.apply(examples.raw)


def cluster_names(outputs: int, predictor: Predictor) -> tuple[str, ...]:
    noise = (NOISE_NAME,) if isinstance(predictor, CoreRows) else ()
    return (*(f"Cluster {place + 1}" for place in range(outputs - len(noise))), *noise)


def cluster_count(names: tuple[str, ...]) -> int:
    """Noise, which comes last, is no cluster."""
    return len(names) - (NOISE_NAME in names)


def run_clustering(pipeline: Pipeline, against_chance: bool, work: Work) -> Run:
    started, examples = time.perf_counter(), pipeline.dataset.examples()
    fitted = pipeline.fit(examples, work.part(0, 0.7))
    names = cluster_names(fitted.outputs(examples.raw[:1], work.quiet()).size, fitted.fit.predictor)
    labels, count = fitted.fit.labels, cluster_count(names)
    if labels is None:
        labels = fitted.outputs(examples.raw, work.part(0.7, 0.8)).argmax(axis=1)
    noise = int(np.count_nonzero(labels == count))
    against_chance &= NOISE_NAME not in names  # which would leave a formless cloud whole
    clustered = labels < count if noise else slice(None)
    with serial_blas():
        space = cluster_space(pipeline, examples, fitted.preprocessor, work)[clustered]
        scores = score_clusters(space, labels[clustered], pipeline.seed, work.part(0.8, 1))
        formless = formless_scores(space, count, pipeline.seed, work) if against_chance else {}
    model = replace(
        pipeline.model(fitted, len(examples)),
        classes=names,
        scores=scores,
        summary=density_verdict(count, noise, len(labels), scores)
        if NOISE_NAME in names
        else cluster_verdict(count, scores, formless),
    )
    sizes = wording.listed((f"{size:,}" for size in np.bincount(labels, minlength=count)[:count]), most=12)
    add = ApplyStep("Add the clusters to the table", AddPredictions(model, "cluster"))
    notes = [Note.of("cluster_sizes" if count > 1 else "one_cluster_size", fixes=[add], sizes=sizes)]
    notes += [*describe_clusters(pipeline.dataset.columns, labels, names, work), *pipeline.dataset.notes]
    if count < pipeline.settings.get("clusters", 0):
        notes.append(Note.of("fewer_clusters", warning=True, made=count, wanted=pipeline.settings["clusters"]))
    notes += pipeline.notes(fitted, examples)
    baseline = "What k-means gets on one formless cloud of the same spread." if against_chance else ""
    run = Run.untested(model, pipeline, tuple(notes))
    return replace(run, baseline_scores=formless, baseline_summary=baseline, seconds=time.perf_counter() - started)
