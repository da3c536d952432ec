"""A run that finds clusters. There is no right answer to test against, so they are judged by how they stand apart."""

import time
from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.compiled import serial_blas
from engine.core.notes import Note
from engine.core.work import Work
from engine.predictors.prediction_step import AddPredictions
from engine.preprocessing.preprocessor import Preprocessor, fit_preprocessor
from engine.tables.table import ApplyStep
from engine.training.run import Run
from engine.validation.cluster_metrics import cluster_verdict, formless_scores, score_clusters
from engine.validation.dataset import Samples
from engine.validation.pipeline import Pipeline


def cluster_space(pipeline: Pipeline, examples: Samples, preprocessor: Preprocessor, work: Work) -> np.ndarray:
    """The matrix in which distances are taken: the method's own or, if it has no distances, the normalised inputs."""
    if preprocessor.coding == "native":
        return fit_preprocessor(examples.raw, pipeline.dataset.inputs, "one_hot", {}, work)[1]
    return preprocessor.apply(examples.raw)


def cluster_names(count: int) -> tuple[str, ...]:
    return tuple(f"Cluster {place + 1}" for place in range(count))


def run_clustering(pipeline: Pipeline, against_chance: bool, work: Work) -> Run:
    started, examples = time.perf_counter(), pipeline.dataset.examples()
    fitted = pipeline.fit(examples, work.part(0, 0.7))
    labels, count = fitted.fit.labels, fitted.outputs(examples.raw[:1], work.quiet()).size
    if labels is None:
        labels = fitted.outputs(examples.raw, work.part(0.7, 0.8)).argmax(axis=1)
    with serial_blas():
        space = cluster_space(pipeline, examples, fitted.preprocessor, work)
        scores = score_clusters(space, labels, pipeline.seed, work.part(0.8, 1))
        formless = formless_scores(space, count, pipeline.seed, work) if against_chance else {}
    model = replace(
        pipeline.model(fitted, len(examples)),
        classes=cluster_names(count),
        scores=scores,
        summary=cluster_verdict(count, scores, formless),
    )
    sizes = wording.listed((f"{size:,}" for size in np.bincount(labels, minlength=count)), most=12)
    add = ApplyStep("Add the clusters to the table", AddPredictions(model, "cluster"))
    notes = [Note.of("cluster_sizes", fixes=[add], sizes=sizes), *pipeline.dataset.notes]
    if count < pipeline.settings["clusters"]:
        notes.append(Note.of("fewer_clusters", warning=True, made=count, wanted=pipeline.settings["clusters"]))
    notes += pipeline.notes(fitted, examples)
    baseline = "What k-means gets on one formless cloud of the same spread." if against_chance else ""
    run = Run.untested(model, pipeline, tuple(notes))
    return replace(run, baseline_scores=formless, baseline_summary=baseline, seconds=time.perf_counter() - started)
