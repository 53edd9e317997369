"""Whether the default selection finds planted columns, and predicts on rows that it has not seen.

Arguments name the parts to run: data sets, `planted`, `flags` or `noise`. With none, all run.
"""

import contextlib
import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import SHARED, qgibbs
from pyHSICLasso import HSICLasso
from sklearn.feature_selection import f_classif
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

K, SEEDS, FOLDS = 10, 4, 5
TARGETS = {
    "leukemia_golub": "class",
    "colon_alon": "class",
    "sonar": "class",
    "breast_cancer": "diagnosis",
    "german_credit": "credit_risk",
}
WAYS = ["Default", "MI ranking", "F-test", "mRMR", "HSIC Lasso"]
# HSIC Lasso takes a larger table in blocks of rows, as its authors advise.
HSIC_WHOLE_ROWS, HSIC_BLOCK = 100, 20


def saved(path: Path, x: Any, y: Any) -> list[object]:
    """Writes a table of the columns x0, x1 and so on, and returns the arguments that read it."""
    header = ",".join([*(f"x{column}" for column in range(x.shape[1])), "y"])
    np.savetxt(path, np.column_stack([x, y]), "%.9g", ",", header=header, comments="")
    return [path, "--target=y", "--threads=1"]


def places(choice: Any) -> list[int]:
    return [int(name[1:]) for name in choice["features"]]


def mrmr(x: Any, relevance: Any) -> list[int]:
    """Ding and Peng's greedy quotient of the F statistic and the mean correlation."""
    scaled = StandardScaler().fit_transform(x)
    chosen, overlap = [int(relevance.argmax())], np.zeros(x.shape[1])
    while len(chosen) < K:
        overlap += np.maximum(np.abs(scaled.T @ scaled[:, chosen[-1]]) / len(x), 1e-3)
        worth = relevance / overlap
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
    return chosen


def hsic_lasso(x: Any, y: Any) -> list[int]:
    lasso = HSICLasso()
    lasso.input(x, y)
    with contextlib.redirect_stdout(io.StringIO()):
        lasso.classification(K, B=0 if len(y) <= HSIC_WHOLE_ROWS else HSIC_BLOCK, n_jobs=1)
    return list(lasso.get_index())


def choices(path: Path, x: Any, y: Any) -> list[list[int]]:
    """The columns that each of `WAYS` takes."""
    job = ["select", *saved(path, x, y), "-k", K, "--budget=0"]
    default, relevance = qgibbs(*job), np.nan_to_num(f_classif(x, y)[0])
    ours = [default, default["ranking"]]
    peers = [list(np.argsort(-relevance)[:K]), mrmr(x, relevance), hsic_lasso(x, y)]
    return [*map(places, ours), *peers]


def planted(path: Path) -> Iterator[str]:
    """How many are found of the first ten of 1,000 columns, shifted by 1.5 deviations."""
    found = []
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        y = rng.permutation(100) % 2
        x = rng.normal(size=(100, 1000))
        x[:, :K] += 1.5 * y[:, None]
        found.append([sum(column < K for column in each) for each in choices(path, x, y)])
    return (f"{mean:.1f}" for mean in np.mean(found, axis=0))


def accuracy(name: str, path: Path) -> Iterator[str]:
    """An rbf SVM's mean over all folds, and the least and most of one seed's folds."""
    table = pd.read_csv(SHARED / f"data/{name}.csv")
    y = pd.factorize(table.pop(TARGETS[name]))[0]
    x, scores = pd.get_dummies(table).to_numpy(float), []
    for seed in range(SEEDS):
        for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(x, y):
            for columns in choices(path, x[train], y[train]):
                model = make_pipeline(StandardScaler(), SVC()).fit(x[train][:, columns], y[train])
                scores.append(100 * model.score(x[test][:, columns], y[test]))
    by_seed = np.reshape(scores, (SEEDS, FOLDS, -1)).mean(axis=1).T
    return (f"{each.mean():.1f} ({each.min():.1f}–{each.max():.1f})" for each in by_seed)


def flags(path: Path) -> Iterator[str]:
    """How many are found of five yes-or-no columns whose noisy vote is the class."""
    for rows in [200, 300, 400, 500, 640, 800, 1000, 1250, 2000]:
        found = []
        for seed in range(20):
            rng = np.random.default_rng(seed)
            votes = rng.integers(2, size=(rows, 5))
            y = votes.sum(axis=1) + rng.normal(size=rows) > 2.5
            job = [
                "select",
                *saved(path, np.hstack([votes, rng.normal(size=(rows, 30))]), y),
                "-k5",
            ]
            ways = [qgibbs(*job), qgibbs(*job, "--uncorrected")]
            found.append([sum(column < 5 for column in places(way)) for way in ways])
        yield "{} rows: {:.2f}, uncorrected {:.2f}".format(rows, *np.mean(found, axis=0))


def noise(path: Path) -> Iterator[str]:
    """Every held-out figure on shuffled labels: its mean and standard error over 20 tables."""
    figures = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        table = saved(path, rng.normal(size=(100, 100)), rng.permutation(100) % 2)
        found = qgibbs("select", *table, "-k5", "--evaluate", "--budget=0")
        svm, scores = qgibbs("svm", *table, "--test-size=0.3"), found["evaluation"]
        ways = ("miqubo", "mi", "jmi", "mrmr", "pca")
        figures.append(
            {way: scores["by_k"][0][way]["mean"] for way in ways}
            | {"all": scores["all_features"]["mean"], "svm": svm["test_accuracy"]}
            | {"svm AUC": svm["auc"], "called chance": len(found["at_chance"]) / 5}
        )
    return (f"{key} {it.mean():.3f} ± {it.sem():.3f}" for key, it in pd.DataFrame(figures).items())


if __name__ == "__main__":
    parts = {"planted": planted, "flags": flags, "noise": noise}
    print(f"| k = {K} | {' | '.join(WAYS)} |\n|{'---|' * (1 + len(WAYS))}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder) / "table.csv"
        for name in sys.argv[1:] or [*TARGETS, *parts]:
            cells = parts[name](scratch) if name in parts else accuracy(name, scratch)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
