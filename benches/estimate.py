"""Projected bills beside real runs with other seeds. Names of data sets select a subset."""

import sys
from statistics import median

from harness import SHARED, qgibbs
from sparse_svm import TARGETS, table_arguments

# The projection plays seeds 0 to 8.
SEEDS = range(9, 14)


def main() -> None:
    print("| Data | Projected CX | ÷ the median real run | ÷ each | Break-even with QRAM free |")
    print("|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or TARGETS:
        path = SHARED / "data" / name
        table = table_arguments(path)
        estimate = qgibbs("estimate", *table)
        projected = estimate["cost"]["two_qubit_gates"]
        runs = [qgibbs("train", *table, "--engine", "emulated", "--seed", seed) for seed in SEEDS]
        ratios = [projected / run["cost"]["two_qubit_gates"] for run in runs]
        features = estimate["break_even"]["features_with_free_qram"]
        print(
            f"| {path.stem} | {projected:.1e} | {median(ratios):.2f} "
            f"| {min(ratios):.2f} to {max(ratios):.2f} "
            f"| {'none' if features is None else f'{features:.0e} features'} |"
        )


if __name__ == "__main__":
    main()
