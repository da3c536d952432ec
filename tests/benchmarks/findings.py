"""How often `engine.findings` speaks of pure noise, how many planted patterns it finds, and how long it takes.

    python -m tests.benchmarks.findings [--tables 100] [--seed 0] [PART]...

The exit status is 1 if more than 2% of the tables of noise give a finding.
"""

import argparse
import sys
import time
from collections import Counter

import numpy as np

import engine
from tests.planted import PATTERNS, noise, planted

MOST_FALSE_ALARMS = 0.02
# Rows, columns, and the share of `--tables` to make.
NOISE_SIZES = ((30, 8, 1), (60, 20, 1), (200, 20, 1), (1_000, 30, 0.5), (100, 200, 0.1), (20_000, 20, 0.1))
# Rows, the noise in a pattern whose signal has a spread of 1, and the share of `--tables`.
PLANTED_SIZES = ((60, 0.5, 0.3), (200, 1, 0.3), (1_000, 2, 0.15), (20_000, 3, 0.03))
AT_ONCE = 5


def false_alarms(rng, tables):
    alarms = total = 0
    for rows, columns, share in NOISE_SIZES:
        count = max(round(tables * share), 1)
        found = [engine.findings(engine.Table.from_frame(noise(rng, rows, columns))) for _ in range(count)]
        print(f"noise, {rows:,} x {columns}: {sum(map(bool, found))} of {count} tables give a finding")
        print("".join(f"    {each.text}\n" for some in found for each in some), end="")
        alarms, total = alarms + sum(map(bool, found)), total + count
    print(f"in all, {alarms} of {total}")
    return alarms / total <= MOST_FALSE_ALARMS


def recall(rng, tables):
    for rows, blur, share in PLANTED_SIZES:
        count, hits, strays = max(round(tables * share), 1), Counter(), 0
        for _ in range(count):
            for patterns in rng.permutation(list(PATTERNS)).reshape(-1, AT_ONCE).tolist():
                frame, names = planted(rng, rows, 25, patterns, blur)
                found = engine.findings(engine.Table.from_frame(frame))
                top = [(each.kind, set(each.columns)) for each in found[: AT_ONCE + 1]]
                hits.update(each for each in patterns if (PATTERNS[each][0], names[each]) in top)
                strays += sum(not any(set(each.columns) <= own for own in names.values()) for each in found)
        print(f"{rows:,} rows, noise {blur}: in the first {AT_ONCE + 1}, of {count}; {strays} other findings")
        print("    " + ", ".join(f"{each} {hits[each]}" for each in PATTERNS))
    return True


def speed(rng, tables):
    for rows, columns in ((100_000, 50), (1_000_000, 10), (300, 5_000)):
        table = engine.Table.from_frame(planted(rng, rows, columns - 7, ["u", "yearly", "simpson"])[0])
        started = time.process_time()
        found = engine.findings(table)
        print(f"{rows:,} x {columns:,}: {len(found)} findings in {time.process_time() - started:.1f} s of processor")
    return True


PARTS = {"noise": false_alarms, "recall": recall, "speed": speed}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"by default all of {', '.join(PARTS)}")
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    chosen = parser.parse_args()
    met = [PARTS[part](np.random.default_rng(chosen.seed), chosen.tables) for part in chosen.parts or PARTS]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
