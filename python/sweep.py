"""Sweep λ, k and the seed on a Dask cluster. Estimators pickle, so any joblib backend will do."""

from typing import Any

import joblib
from dask.distributed import Client
from qgibbs import MIQUBOSelector, SparseSVC
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline


def sweep() -> Any:
    pipeline = Pipeline([("select", MIQUBOSelector()), ("svm", SparseSVC(engine="emulated"))])
    grid = {"select__k": [4, 8], "svm__alpha": [0.02, 0.1], "svm__random_state": [0, 1]}
    with joblib.parallel_config(backend="dask"):
        return GridSearchCV(pipeline, grid, cv=2, n_jobs=-1).fit(
            *load_breast_cancer(return_X_y=True)
        )


if __name__ == "__main__":
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        search = sweep()
    print(search.best_params_, f"{search.best_score_:.3f}")
