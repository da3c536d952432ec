import numpy as np
import pandas as pd
import pytest

import engine
from engine.training import cluster_words


def two_wards():
    random, first = np.random.default_rng(0), np.arange(200) < 120
    values = {
        "weight": np.where(first, 90, 50) + random.normal(0, 2, 200),
        "pulse": np.where(first, 60, 100) + random.normal(0, 2, 200),
        "ward": np.where(first, "<b>north", "south"),
        "luck": random.normal(size=200),
    }
    return pd.DataFrame(values)


@pytest.mark.parametrize("key", [key for key, each in engine.ALGORITHMS.items() if "clustering" in each.tasks])
def test_every_clustering_says_what_sets_each_cluster_apart(key):
    frame = two_wards()
    settings = {} if key == "dbscan" else {"clusters": 2}
    run = engine.train(engine.Table.from_frame(frame), None, key, settings)
    first, second = [note for note in run.notes if note.code == "cluster_described"][:2]
    assert all(words in first.text for words in ("Cluster 1, 1", "high “weight”", "low “pulse”", "always “<b>north”"))
    assert "low “weight”" in second.text and "luck" not in first.text + second.text
    views = engine.run_views(run)
    assert first.text in views["clusters"].draw(run).caption
    assert first.params["traits"] in views["profiles"].draw(run).rows[1]


def described(frame, labels):
    columns = engine.Table.from_frame(frame).columns
    notes = cluster_words.describe_clusters(columns, labels, ("Cluster 1", "Cluster 2"), engine.Work())
    return [note.params["traits"] for note in notes]


def test_dates_gaps_and_means_are_put_as_they_are():
    labels = np.arange(100) // 60
    seen = pd.Timestamp("2020-01-01") + pd.to_timedelta(labels * 366, "D")
    frame = pd.DataFrame({"seen": seen, "dose": np.where(labels, np.nan, np.arange(100) % 7), "size": labels * 2.5 + 1})
    words = described(frame, labels)[1]
    assert all(
        each in words for each in ("late “seen” (around 2021-01-01)", "“dose” always a gap", "“size” (mean 3.5)")
    )


def test_a_sample_does_not_vouch_for_every_row(monkeypatch):
    monkeypatch.setattr(cluster_words, "ROWS_PER_CLUSTER", 100)
    large, small = described(two_wards()[["ward"]], np.arange(200) // 120)
    assert (large, small) == ("“ward” nearly always “<b>north”", "“ward” always “south”")


def test_means_that_differ_do_not_read_the_same():
    labels = np.arange(100) // 50
    west, east = described(pd.DataFrame({"longitude": labels * 0.03 - 121.44}), labels)
    assert "(mean -121.44)" in west and "(mean -121.41)" in east


def test_ordered_answers_are_high_or_low_although_no_one_answer_stands_out():
    steps = np.array(
        ["Strongly disagree", "Disagree", "Slightly disagree", "Slightly agree", "Agree", "Strongly agree"]
    )
    labels = np.arange(120) // 60
    table = engine.read_source(engine.Source(text="\n".join(["calm", *steps[3 * labels + np.arange(120) % 3]])))
    notes = cluster_words.describe_clusters(table.columns, labels, ("Cluster 1", "Cluster 2"), engine.Work())
    assert [note.params["traits"] for note in notes] == [
        "low “calm” (median “Disagree”)",
        "high “calm” (median “Agree”)",
    ]
