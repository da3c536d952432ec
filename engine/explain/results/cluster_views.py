"""Pictures of clusters: where they lie, what they are like, and how well they stand apart."""

import numpy as np

from engine.algorithms.clusters.kmeans import k_means
from engine.core import wording
from engine.core.cache import cached
from engine.core.charts import GAP_NAME, Axis, Bars, Cells, Chart, Layer, Line, Points, Sheet
from engine.core.notes import Note, Retrain
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.columns import axis_of, groups_of, positions_of
from engine.preprocessing.inputs import Input
from engine.preprocessing.pca import principal_components
from engine.tables.association import association
from engine.tables.column import Column
from engine.tables.kinds import convert
from engine.training.cluster_words import describe_clusters
from engine.training.clustering import cluster_count, cluster_space
from engine.training.run import Run
from engine.validation.cluster_metrics import ROWS_SAMPLED, judged_rows, silhouettes

MOST_INPUTS_LISTED = 200
ROWS_FOR_ELBOW = 20_000
MOST_SILHOUETTE_BARS = 600
MOST_DESCRIBED = 5


@cached()
def cluster_labels(run: Run, work: Work) -> np.ndarray:
    return run.model.outputs(run.dataset.examples().raw, work).argmax(axis=1).astype(np.int32)


@cached()
def _descriptions(run: Run, work: Work) -> list[Note]:
    return describe_clusters(run.dataset.columns, cluster_labels(run, work), run.model.classes, work)


def _space(run: Run, work: Work) -> np.ndarray:
    return cluster_space(run.pipeline, run.dataset.examples(), run.model.preprocessor, work)


def _map_options(run: Run) -> tuple[Setting, ...]:
    names = [column.name for column in run.dataset.columns]
    across, up = names if len(names) == 2 and all(each.continuous for each in run.dataset.columns) else (None, None)
    return (
        pick("across", "Across", "An input, or the main direction of them all.", names, across, "Component 1"),
        pick("up", "Up", "An input, or the second direction of them all.", names, up, "Component 2"),
    )


def _map(run: Run, chosen: Values, work: Work) -> Chart:
    labels, columns = cluster_labels(run, work), {column.name: column for column in run.dataset.columns}
    space = _space(run, work)
    components = principal_components(space, 2, work)
    scores = components.project(space)
    axes, positions = [], []
    for side, name in enumerate((chosen["across"], chosen["up"])):
        if name is not None:
            axes.append(axis_of(columns[name]))
            positions.append(positions_of(columns[name], side))
        elif side < scores.shape[1]:
            axes.append(Axis(f"Component {side + 1} ({wording.percent(components.shares[side])} of the variation)"))
            positions.append(scores[:, side])
        else:
            axes.append(Axis("", "hidden"))
            positions.append(np.random.default_rng(0).random(len(labels)))
    points = Points(positions[0], positions[1], groups=labels, rows=run.dataset.rows)
    described = _descriptions(run, work)
    caption = "".join(f"{note}\n" for note in described[:MOST_DESCRIBED])
    caption += "Profiles, under What matters?, describes the rest. " if described[MOST_DESCRIBED:] else ""
    caption += "Each point is a row. Clusters that overlap here may still differ in a direction that is not shown."
    return Chart("The clusters", axes[0], axes[1], (points,), caption, groups=run.model.classes)


def _typical(column: Column, members: np.ndarray) -> str:
    values = column.data[members & ~column.gaps]
    if len(values) == 0:
        return ""
    if column.continuous:
        return Input.of(column).show(values.mean())
    counts = np.bincount(values)
    return f"{column.levels[counts.argmax()]} ({wording.percent(counts.max() / members.sum())})"


def _profiles(run: Run, chosen: Values, work: Work) -> Sheet:
    labels, names = cluster_labels(run, work), run.model.classes
    groups = [*(labels == place for place in range(len(names))), np.ones(len(labels), bool)]
    some = judged_rows(len(labels), 0)
    clusters = convert(Column("", "number", labels[some].astype(float)), "category")[0]
    everyone = np.arange(len(some))
    telling = sorted(run.dataset.columns, key=lambda each: -association(clusters, each.take(some), everyone))
    rows = [("Rows", *(f"{np.count_nonzero(members):,}" for members in groups))]
    words = {note.params["name"]: note.params["traits"] for note in _descriptions(run, work)}
    rows.append(("In words", *(words.get(name, "") for name in names), ""))
    for column in telling[:MOST_INPUTS_LISTED]:
        work.check()
        rows.append((column.name, *(_typical(column, members) for members in groups)))
    caption = "Each cluster's mean, or its commonest label. The inputs that differ most between clusters come first."
    if len(telling) > MOST_INPUTS_LISTED:
        caption += f" The first {MOST_INPUTS_LISTED} of {len(telling):,} are shown."
    return Sheet("What each cluster is like", ("Input", *names, "All rows"), tuple(rows), caption)


def _silhouette(run: Run, chosen: Values, work: Work) -> Chart:
    labels = cluster_labels(run, work)
    clustered = np.flatnonzero(labels < (count := cluster_count(run.model.classes)))
    some = clustered[judged_rows(len(clustered), run.model.seed)]
    widths, step = silhouettes(_space(run, work)[some], labels[some], work), -(-len(some) // MOST_SILHOUETTE_BARS)
    layers: list[Layer] = []
    start = 0.0
    for place in map(int, np.unique(labels[some])):
        own = np.sort(widths[labels[some] == place])[::-1]
        name, places = f"{run.model.classes[place]} (mean {own.mean():.2f})", np.arange(0, len(own), step)
        layers.append(Bars(start + places, own[::step], step, name, place, horizontal=True, outlined=False))
        start += len(own) + step + len(some) / 40
    layers.append(Line(np.full(2, widths.mean()), np.array([0, start]), "Mean of all", "ink", dashed=True))
    sampled = f" A sample of {len(some):,} rows is shown." if len(some) < len(clustered) else ""
    sampled += " Noise is left out." if len(clustered) < len(labels) else ""
    caption = (
        "Each thin bar is a row: near 1 it is deep inside its cluster, near 0 on a border, and below 0 nearer another "
        f"cluster, as {wording.percent(float(np.mean(widths < 0)))} are.{sampled}"
    )
    if count == 1:
        caption = "There is only one cluster, so no row has another to be nearer to, and every silhouette is 0."
    return Chart("Silhouettes", Axis("Silhouette"), Axis("Rows", "hidden", reverse=True), tuple(layers), caption)


def _against_options(run: Run) -> tuple[Setting, ...]:
    table, inputs = run.dataset.table, {column.name for column in run.dataset.columns}
    best = min(table.columns, key=lambda column: (column.kind != "category", column.name in inputs))
    return (
        pick("column", "Column", "Any column of the table. Numbers are cut into quarters.", table.names, best.name),
    )


def _against(run: Run, chosen: Values, work: Work) -> Chart:
    labels, name = cluster_labels(run, work), chosen["column"]
    codes, names = groups_of(run.dataset.table[name])
    codes = codes[run.dataset.rows]
    names = (*names, GAP_NAME) if (codes < 0).any() else names
    shape = len(run.model.classes), len(names)
    counts = np.bincount(labels * len(names) + codes % len(names), minlength=shape[0] * shape[1]).reshape(shape)
    caption = "The rows of each cluster that have each value."
    if any(column.name == name for column in run.dataset.columns):
        caption += f" {wording.quoted(name)} helped to make the clusters; leave it out to see if they find it unaided."
    cells = Cells(counts, "Rows", shades=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    up = Axis("", "category", run.model.classes, reverse=True)
    return Chart(f"Clusters against {name}", Axis(name, "category", names), up, (cells,), caption)


@cached()
def _by_count(run: Run, work: Work) -> np.ndarray:
    """For each number of clusters from 1: that number, the squares left within clusters, and the silhouette."""
    space, settings, seed = _space(run, work), run.pipeline.settings, run.model.seed
    rows = space[sample_rows(len(space), ROWS_FOR_ELBOW, seed)]
    some = sample_rows(len(rows), ROWS_SAMPLED, seed)
    counts = np.arange(1, min(max(10, settings["clusters"] + 3), len(rows)) + 1)
    results = []
    for count in map(int, counts[:: -(-len(counts) // 20)]):
        work.report(count / counts[-1])
        found = k_means(rows, count, min(settings["restarts"], 10), seed, work.quiet())
        width = silhouettes(rows[some], found.labels[some], work.quiet()).mean()
        results.append((count, found.within * len(space) / len(rows), width))
    return np.array(results)


def _elbow(run: Run, chosen: Values, work: Work) -> Chart:
    counts, within, widths = _by_count(run, work).T
    best, own = int(counts[1 + widths[1:].argmax()]), len(run.model.classes)
    elbow = chosen["show"] == "elbow"
    x, y = (counts, within) if elbow else (counts[1:], widths[1:])
    return Chart(
        "How many clusters",
        Axis("Clusters", "whole"),
        Axis("Within-cluster sum of squares" if elbow else "Silhouette"),
        (Line(x, y, dots=True), Points(x[x == own], y[x == own], "This run", "ink", rings=True)),
        ("More clusters are always tighter; look for the elbow, after which one more gains little. " if elbow else "")
        + f"The silhouette is highest with {best}.",
        fixes=(Retrain(f"Make {best} clusters", run.changes_for({"clusters": best})),) if best != own else (),
    )


_ELBOW_SHOW = Setting(
    "show",
    "Show",
    "Two ways to judge each number of clusters.",
    kind="choice",
    default="elbow",
    choices=choices(elbow="Spread within clusters", silhouette="Silhouette"),
)
CLUSTER_MAP = View("clusters", "Clusters", "The rows, coloured by cluster.", _map, _map_options)
PROFILES = View("profiles", "Profiles", "What each cluster is like.", _profiles)
SILHOUETTE = View("silhouette", "Silhouette", "How firmly each row belongs to its cluster.", _silhouette)
AGAINST = View("against", "By a column", "How the clusters match a column.", _against, _against_options)
ELBOW = View("elbow", "Elbow", "How many clusters suit the rows.", _elbow, lambda _: (_ELBOW_SHOW,))
