"""Whether the default selection finds planted columns, and predicts on rows that it has not seen.

Arguments name the data sets to run, or `planted`; with none, all run.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import SHARED, qgibbs
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

K = 10
TARGETS = {
    "leukemia_golub": "class",
    "colon_alon": "class",
    "sonar": "class",
    "breast_cancer": "diagnosis",
    "german_credit": "credit_risk",
}
WAYS = {
    "Default": [],
    "`--bins 10`": ["--bins=10"],
    "`mi`": ["--method=mi"],
    "`jmi`": ["--method=jmi"],
    "`mrmr`": ["--method=mrmr"],
}


def chosen(path: Path, target: str, flags: list[str]) -> list[str]:
    found = qgibbs("select", path, "--target", target, "-k", K, "--budget=0", "--threads=1", *flags)
    return list(found["features"])


def planted(path: Path) -> list[str]:
    """How many of the first ten of 1,000 columns, shifted by 1.5 deviations, each seed finds."""
    found = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        y = rng.permutation(100) % 2
        x = rng.normal(size=(100, 1000))
        x[:, :K] += 1.5 * y[:, None]
        header = ",".join([*(f"x{column}" for column in range(1000)), "y"])
        np.savetxt(path, np.column_stack([x, y]), "%.5f", ",", header=header, comments="")
        subsets = [chosen(path, "y", flags) for flags in WAYS.values()]
        found.append([sum(int(name[1:]) < K for name in subset) for subset in subsets])
    return [", ".join(map(str, counts)) for counts in zip(*found, strict=True)]


def accuracy(name: str, path: Path) -> list[str]:
    """An rbf SVM's, by 2×5-fold cross-validation with the selection inside each fold."""
    source, target = SHARED / f"data/{name}.csv", TARGETS[name]
    header, *lines = source.read_text().splitlines()
    table = pd.read_csv(source)
    y = table.pop(target).to_numpy()
    table = pd.get_dummies(table, prefix_sep="=")
    scores = []
    for train, test in RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(y, y):
        path.write_text("\n".join([header, *(lines[row] for row in train)]))
        for flags in WAYS.values():
            x = table[chosen(path, target, flags)].to_numpy(float)
            model = make_pipeline(StandardScaler(), SVC()).fit(x[train], y[train])
            scores.append(model.score(x[test], y[test]))
    return [f"{100 * mean:.1f}" for mean in np.reshape(scores, (-1, len(WAYS))).mean(axis=0)]


if __name__ == "__main__":
    print(f"| k = {K} | {' | '.join(WAYS)} |\n|{'---|' * (1 + len(WAYS))}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder) / "table.csv"
        for name in sys.argv[1:] or ["planted", *TARGETS]:
            cells = planted(scratch) if name == "planted" else accuracy(name, scratch)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
