"""scikit-learn estimators. They take arrays, and DataFrames whose columns may hold text."""

import json
import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from . import _native

Columns = list[tuple[str, bytes | list[str]]]
_TARGET = "(target)"


def _cells(values: Any) -> bytes | list[str]:
    if values.dtype.kind in "biuf" and not (hasattr(values, "isna") and values.isna().any()):
        return np.asarray(values, dtype=np.float64).tobytes()
    return ["" if gap else str(cell) for cell, gap in zip(values, values.isna(), strict=True)]


def _names(estimator: Any) -> list[str]:
    numbered = (f"x{column}" for column in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", numbered))


def _columns(estimator: Any, X: Any, *, reset: bool) -> tuple[Columns, int]:
    """The table's columns, and its number of rows."""
    if hasattr(X, "iloc") and X.ndim == 2 and X.size > 0:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        values = [X.iloc[:, column] for column in range(X.shape[1])]
    else:
        values = list(validate_data(estimator, X, reset=reset, dtype=np.float64).T)
    return list(zip(_names(estimator), map(_cells, values), strict=True)), len(values[0])


def _training_table(estimator: Any, X: Any, y: Any) -> tuple[Columns, Any]:
    if y is None:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None"
        )
    columns, rows = _columns(estimator, X, reset=True)
    y = column_or_1d(y, warn=True)
    check_consistent_length(range(rows), y)
    return columns, y


def _parameters(estimator: Any) -> dict[str, Any]:
    seed = estimator.random_state
    if not isinstance(seed, int | np.integer):
        seed = check_random_state(seed).randint(2**31)
    return {**estimator.get_params(), "random_state": seed}


def _warn(notes: list[str]) -> None:
    for note in notes:
        category = ConvergenceWarning if note.startswith("not converged") else UserWarning
        warnings.warn(note, category, stacklevel=3)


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
        columns, y = _training_table(self, X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        summary, self._model, names, notes = _native.train(
            [*columns, (_TARGET, _cells(codes))], _parameters(self)
        )
        _warn(notes)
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
        scores, notes = _native.scores(self._model, _columns(self, X, reset=False)[0])
        _warn(notes)
        return np.array(scores)[:, 0] if len(self.classes_) == 2 else np.array(scores)

    def predict(self, X: Any) -> Any:
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]


class MIQUBOSelector(SelectorMixin, BaseEstimator):
    """Keeps the k features that `qgibbs select` chooses; a text column stays if a level of it does.

    Fitted attributes: `features_`, `score_` in bits, `proven_optimal_`, `mutual_information_`, and
    `report_`, which holds all that --json prints.
    """

    def __init__(
        self,
        k: int = 10,
        *,
        bins: int = 10,
        binning: str = "quantile",
        method: str = "miqubo",
        random_state: Any = 0,
    ) -> None:
        self.k = k
        self.bins = bins
        self.binning = binning
        self.method = method
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "MIQUBOSelector":
        columns, y = _training_table(self, X, y)
        type_of_target(y, input_name="y", raise_unknown=True)
        classes = y.dtype.kind not in "iuf"
        target = _cells(np.unique(y, return_inverse=True)[1] if classes else y)
        summary, self._bqm, notes = _native.select(
            [*columns, (_TARGET, target)], classes, _parameters(self)
        )
        _warn(notes)
        self.report_ = report = json.loads(summary)
        self.features_, self.score_ = report["features"], report["score"]
        self.proven_optimal_ = report["proven_optimal"]
        self.mutual_information_ = report["mutual_information"]
        return self

    def to_bqm(self) -> Any:
        """The dimod model whose energy on every k-subset is minus its score."""
        import dimod

        check_is_fitted(self)
        return dimod.BQM.from_serializable(json.loads(self._bqm))

    def _get_support_mask(self) -> Any:
        check_is_fitted(self)
        names = _names(self)
        levels = set(self.features_) - set(names)
        return np.array(
            [
                name in self.features_ or any(level.startswith(f"{name}=") for level in levels)
                for name in names
            ]
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
