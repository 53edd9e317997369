"""The Sparse SVM of a file, read by pandas or scikit-learn and solved by HiGHS."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linprog
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import StandardScaler

TARGETS = {
    "breast_cancer.csv": "diagnosis",
    "ionosphere.csv": "class",
    "sonar.csv": "class",
    "german_credit.csv": "credit_risk",
    "colon_alon.csv": "class",
    "leukemia_golub.csv": "class",
    "heart_scale": None,
}
# The most CX that the default solver may take to a gap of 0.001.
GOALS = {
    "breast_cancer.csv": 3e6,
    "ionosphere.csv": 3e6,
    "sonar.csv": 1e7,
    "german_credit.csv": 4e7,
    "colon_alon.csv": 4e8,
    "leukemia_golub.csv": 4e9,
    "heart_scale": 1e6,
}


def table_arguments(path: Path) -> list[object]:
    target = TARGETS[path.name]
    return [path] if target is None else [path, "--target", target]


def signed_features(path: Path) -> Any:
    """Z = y·X over standardized features and a constant."""
    target = TARGETS[path.name]
    if target is None:
        matrix, labels = load_svmlight_file(str(path))
        features = matrix.toarray()
    else:
        table = pd.read_csv(path)
        labels = table.pop(target).to_numpy()
        features = pd.get_dummies(table).to_numpy(dtype=float)
    signs = np.where(labels == max(labels), 1.0, -1.0)
    return signs[:, None] * np.c_[StandardScaler().fit_transform(features), np.ones(len(signs))]


def optimum(z: Any, weight: float = 0.05) -> float:
    rows, features = z.shape
    costs = np.r_[np.full(rows, 1 / rows), np.full(2 * features, weight)]
    constraints = sparse.hstack([-sparse.eye(rows), -z, z])
    return float(linprog(costs, A_ub=constraints, b_ub=-np.ones(rows), method="highs").fun)
