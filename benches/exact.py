"""The exact solver beside HiGHS and liblinear. Arguments choose among: highs, tall, sparse."""

import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import SHARED, with_usage
from qgibbs import SparseSVC
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, make_classification
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sparse_svm import TARGETS, optimum, signed_features


def cpu_time(job: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of `job` in seconds, summed over its threads."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def liblinear(rows: int, alpha: float) -> Any:
    """Its L1 SVM squares the hinge, so the optimum differs; the penalty weighs the same."""
    return LinearSVC(penalty="l1", dual=False, C=1 / (alpha * rows), random_state=0)


def beside_highs() -> None:
    print("| Data | Size | Objective | Less HiGHS's | Ours | HiGHS | HiGHS ÷ ours |")
    print("|---" * 7 + "|")
    for name in TARGETS:
        z = signed_features(SHARED / "data" / name)
        signs = z[:, -1]
        fit = partial(SparseSVC(0.05, solver="exact").fit, z[:, :-1] * signs[:, None], signs)
        ours, theirs, objective = cpu_time(fit), cpu_time(partial(optimum, z), 2), fit().objective_
        print(
            f"| {Path(name).stem} | {z.shape[0]}×{z.shape[1] - 1} | {objective:.6f} "
            f"| {objective - optimum(z):.0e} | {1e3 * ours:.1f} ms | {1e3 * theirs:.0f} ms "
            f"| {theirs / ours:.1f} |"
        )


def tall() -> None:
    print("| 20,000×100 | λ | Features | Ours | liblinear | Ours ÷ liblinear |")
    print("|---" * 6 + "|")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 100))
    tables = {
        "independent": (X, X[:, :20] @ rng.normal(size=20) + rng.normal(size=len(X)) > 0),
        "correlated": make_classification(
            20_000, 100, n_informative=20, n_redundant=20, random_state=0
        ),
    }
    for name, (X, y) in tables.items():
        X = StandardScaler().fit_transform(X)
        for alpha in (0.05, 0.01, 0.001):
            model = SparseSVC(alpha, solver="exact")
            ours = cpu_time(partial(model.fit, X, y), 2)
            theirs = cpu_time(partial(liblinear(len(y), alpha).fit, X, y), 2)
            print(
                f"| {name} | {alpha} | {np.count_nonzero(model.coef_)} | {ours:.2f} s "
                f"| {theirs:.2f} s | {ours / theirs:.1f} |"
            )


def wide_and_sparse() -> None:
    print("| 10,000×30,000, 50 entries a row | Features | Time | Peak memory |")
    print("|---" * 4 + "|")
    rng = np.random.default_rng(0)
    # Words are drawn as in text, the commonest far more often than the rest.
    odds = 1 / np.arange(10, 30_010)
    words = rng.choice(30_000, size=500_000, p=odds / odds.sum()).astype(np.int32)
    rows = np.arange(500_000, dtype=np.int32) // 50
    X = sparse.csr_array((rng.random(500_000), (rows, words)), shape=(10_000, 30_000))
    y = X[:, :300] @ rng.normal(size=300) + rng.normal(size=10_000) > 0
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/table.svm"
        dump_svmlight_file(X, y, path, zero_based=False)
        for flags in ("--lambda 0.05", "--lambda 0.02", "--lambda 0.001 --no-standardize"):
            run, seconds, megabytes = with_usage("train", path, "--solver=exact", *flags.split())
            print(f"| `{flags}` | {run['features_used']} | {seconds:.1f} s | {megabytes:.0f} MB |")


def main() -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    warnings.simplefilter("ignore")
    parts = {"highs": beside_highs, "tall": tall, "sparse": wide_and_sparse}
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
