"""Times `svm` beside scikit-learn doing the same job in a running interpreter."""

from functools import partial
from pathlib import Path

import pandas as pd
from harness import SHARED, best_time, qgibbs
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR, NuSVR

MACHINES = {"c-svc": SVC, "hard-margin": partial(SVC, C=1e9), "epsilon-svr": SVR, "nu-svr": NuSVR}
JOBS = [
    ("german_credit", "credit_risk", "c-svc", "linear"),
    ("german_credit", "credit_risk", "c-svc", "poly"),
    ("german_credit", "credit_risk", "c-svc", "rbf"),
    ("leukemia_golub", "class", "c-svc", "rbf"),
    ("german_credit", "credit_risk", "hard-margin", "rbf"),
    ("sonar", "class", "hard-margin", "linear"),
    ("ames_price", "price", "epsilon-svr", "linear"),
    ("ames_price", "price", "epsilon-svr", "poly"),
    ("ames_price", "price", "epsilon-svr", "rbf"),
    ("ames_price", "price", "nu-svr", "rbf"),
]


def scikit_learn(path: Path, target: str, kind: str, kernel: str) -> float:
    """The job that `svm` does: read, encode, standardize, fit and grade."""
    table = pd.read_csv(path)
    y = table.pop(target)
    x = scale(pd.get_dummies(table).to_numpy(float))
    y = scale(y.to_numpy(float)) if kind.endswith("svr") else y
    return float(MACHINES[kind](kernel=kernel).fit(x, y).score(x, y))


def main() -> None:
    print("| Table | Kind | Kernel | qgibbs | scikit-learn | Ratio |\n|---|---|---|---|---|---|")
    for name, target, kind, kernel in JOBS:
        path, repeats = SHARED / f"data/{name}.csv", 1 if name == "ames_price" else 3
        flags = ["--target", target, "--kind", kind, "--kernel", kernel]
        ours = best_time(partial(qgibbs, "svm", path, *flags), repeats)
        peer = best_time(partial(scikit_learn, path, target, kind, kernel), repeats)
        print(f"| {name} | {kind} | {kernel} | {ours:.3f} s | {peer:.3f} s | {peer / ours:.1f}× |")


if __name__ == "__main__":
    main()
