"""scipy's linkage. It holds the interpreter lock and cannot be stopped, so a long one runs in a child process."""

import io
import subprocess
import sys
import tempfile

import numpy as np

from engine.core.errors import InputError
from engine.core.system import module_process
from engine.core.work import Work

# About a twentieth of a second's work.
MOST_STEPS_IN_PROCESS = 30_000_000
POLL_SECONDS = 0.05


def _link(rows: np.ndarray, method: str) -> np.ndarray:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist

    return linkage(pdist(rows), method)


def link(rows: np.ndarray, method: str, work: Work) -> np.ndarray:
    """Row i joins the two clusters that it names, at its height, into cluster N + i, whose size it ends with."""
    if len(rows) ** 2 * (rows.shape[1] + 30) <= MOST_STEPS_IN_PROCESS:
        return _link(rows, method)
    with tempfile.TemporaryFile() as dataset:
        np.save(dataset, rows)
        dataset.seek(0)
        process = module_process(__name__, method)
        with subprocess.Popen(**process, stdin=dataset, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            answer = _wait_for(child, work)
    if child.returncode:
        raise InputError("Joining the rows failed, most likely for lack of memory; use fewer rows, or k-means.")
    return np.load(io.BytesIO(answer))


def _wait_for(child: subprocess.Popen[bytes], work: Work) -> bytes:
    try:
        while True:
            work.report(0, "Joining the rows")
            try:
                return child.communicate(timeout=POLL_SECONDS)[0]
            except subprocess.TimeoutExpired:
                continue
    finally:
        child.kill()


def serve(method: str) -> None:
    answer = io.BytesIO()
    np.save(answer, _link(np.load(io.BytesIO(sys.stdin.buffer.read())), method))
    sys.stdout.buffer.write(answer.getvalue())


if __name__ == "__main__":
    serve(sys.argv[1])
