"""Compiles every kernel afresh in this process, and lists the processor time and specialisations of each.

A kernel's time leaves out that of the kernels which it calls.
"""

import argparse
import os
import tempfile
import time
from collections import Counter

from numba.core import event


class Stopwatch(event.Listener):
    def __init__(self):
        self.seconds, self.counts, self._open, self._since = Counter(), Counter(), [], 0.0

    def _charge(self):
        now = time.process_time()
        if self._open:
            self.seconds[self._open[-1]] += now - self._since
        self._since = now

    def on_start(self, happened):
        self._charge()
        function = happened.data["dispatcher"].py_func
        if function.__module__.startswith("engine."):
            self._open.append(f"{function.__module__.removeprefix('engine.')}.{function.__name__}")
            self.counts[self._open[-1]] += 1
        else:  # one of numba's own, which counts toward its caller
            self._open.append(self._open[-1] if self._open else "numba")

    def on_end(self, happened):
        self._charge()
        self._open.pop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most", type=int, default=25, help="how many kernels to list")
    parser.add_argument("--folder", help="keep the kernels here, and compile only those that it lacks")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, event.install_listener("numba:compile", Stopwatch()) as watch:
        os.environ["NUMBA_CACHE_DIR"] = options.folder or folder
        from engine.warm_up import warm_up

        list(warm_up())
    for name, seconds in watch.seconds.most_common(options.most):
        print(f"{seconds:5.1f} s  {watch.counts[name]}  {name}")
    print("More than one:", ", ".join(f"{name} ({count})" for name, count in watch.counts.items() if count > 1))
    print(f"{watch.seconds.total():.0f} s for {watch.counts.total()} specialisations of {len(watch.counts)} kernels")


if __name__ == "__main__":
    main()
