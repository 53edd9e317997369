"""The Sparse SVM as a scikit-learn classifier."""

import json
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._messages import warn
from ._tables import TARGET, cells, columns_of, parameters, training_table


class SparseSVC(ClassifierMixin, BaseEstimator):
    """The L1 SVM that `qgibbs train` fits; `alpha` is its --lambda.

    Fitted attributes: `coef_` and `intercept_` in the data's own units, over `encoded_features_`;
    the certificate `objective_`, `lower_bound_` and `converged_`; the gate bill `cost_`; and
    `report_`, which holds all that --json prints.
    """

    def __init__(
        self,
        alpha: float = 0.05,
        *,
        epsilon: float = 0.05,
        solver: str = "saddle",
        sampler: str = "oracle",
        engine: str = "auto",
        max_iter: int | None = None,
        fit_intercept: bool = True,
        standardize: bool = True,
        polish: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.alpha = alpha
        self.epsilon = epsilon
        self.solver = solver
        self.sampler = sampler
        self.engine = engine
        self.max_iter = max_iter
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.polish = polish
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "SparseSVC":
        columns, y = training_table(self, X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        (summary, self._model, names), notes = _native.training.train(
            [*columns, (TARGET, cells(codes))], parameters(self)
        )
        warn(notes)
        self.report_ = report = json.loads(summary)
        several = len(self.classes_) > 2
        weights = report["weights"].values() if several else [report["weights"]]
        self.encoded_features_ = np.array(names, dtype=object)
        self.coef_ = np.array([[fit.get(name, 0.0) for name in names] for fit in weights])
        self.intercept_ = np.array(
            list(report["intercept"].values()) if several else [report["intercept"]]
        )
        self.objective_, self.lower_bound_ = report["objective"], report["lower_bound"]
        self.converged_, self.cost_ = report["converged"], report["cost"]
        self.n_iter_ = max(1, report["iterations"])
        return self

    def decision_function(self, X: Any) -> Any:
        check_is_fitted(self)
        scores, notes = _native.training.scores(self._model, columns_of(self, X, reset=False)[0])
        warn(notes)
        return np.array(scores)[:, 0] if len(self.classes_) == 2 else np.array(scores)

    def predict(self, X: Any) -> Any:
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]
