"""The t-SNE map beside scikit-learn's, by processor time and by how well each keeps the rows' neighbours.

    python -m tests.benchmarks.maps [--rows 10000]

The rows are the digits, each shifted by up to a pixel and given noise. scikit-learn takes a minute or more. The exit
status is 1 if ours is slower, or less faithful by more than 0.01.
"""

import argparse
import sys
import time

import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE

import engine

NEIGHBOURS, ROWS_JUDGED, SLACK = 10, 1_000, 0.01


def shifted_digits(rows):
    random, images = np.random.default_rng(0), load_digits().images
    moved = [ndimage.shift(images[at], random.uniform(-1, 1, 2), order=1) for at in random.choice(len(images), rows)]
    matrix = np.reshape(moved, (rows, -1)) + random.normal(0, 0.5, (rows, 64))
    return (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)


def faithfulness(matrix, places):
    """Trustworthiness, and the share of true neighbours that are neighbours on the map, for the first rows."""
    ranks = cdist(matrix[:ROWS_JUDGED], matrix).argsort(axis=1).argsort(axis=1)
    near = np.take_along_axis(ranks, cdist(places[:ROWS_JUDGED], places).argsort(axis=1)[:, 1 : NEIGHBOURS + 1], 1)
    intrusion = np.maximum(near - NEIGHBOURS, 0).mean()
    return 1 - 2 * intrusion / (2 * len(matrix) - 3 * NEIGHBOURS - 1), np.mean(near <= NEIGHBOURS)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=10_000)
    matrix = shifted_digits(parser.parse_args().rows)
    table = engine.Table.from_frame(pd.DataFrame(matrix).add_prefix("pixel "))
    engine.embed(table.take(np.arange(50)))
    results = []
    for name, run in (
        ("Fitscope", lambda: engine.embed(table)),
        ("scikit-learn", lambda: TSNE().fit_transform(matrix)),
    ):
        started = time.process_time()
        places = run()
        results.append((time.process_time() - started, *faithfulness(matrix, places)))
        print("{:13} {:6.1f} s  trustworthiness {:.4f}  recall {:.3f}".format(name, *results[-1]), flush=True)
    ours, theirs = np.array(results)
    return int(ours[0] > theirs[0] or (ours[1:] < theirs[1:] - SLACK).any())


if __name__ == "__main__":
    sys.exit(main())
