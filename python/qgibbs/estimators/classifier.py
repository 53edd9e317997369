"""The Sparse SVM as a scikit-learn classifier."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import check_cv
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from .. import _native, backends
from .._devices import resolve
from .._messages import warn
from ._cells import categories, numbers
from ._tables import (
    TARGET,
    WEIGHT,
    column_names,
    columns_of,
    parameters,
    row_weights,
    training_table,
)

Fitted = TypeVar("Fitted", bound="_SparseSVM")


def _is_calibrated(estimator: "_SparseSVM") -> bool:
    if not estimator.probability:
        raise AttributeError("predict_proba needs probability=True")
    return True


class _SparseSVM(ClassifierMixin, BaseEstimator):
    """All that does not depend on where `alpha` comes from."""

    # SelectFromModel reads this, and then keeps the non-zero weights instead of the larger half.
    penalty = "l1"
    backend: Any
    device: Any
    class_weight: Any
    probability: bool
    random_state: Any
    # Set by pickling, so that a copy does not quietly train on the simulator instead.
    _lacks_backend = False
    # The temporary folder of a fit that a backend has not finished.
    _left_over: Path | None = None

    def _penalty_parameters(self, X: Any, y: Any, weights: Any, groups: Any) -> dict[str, Any]:
        """What to pass in place of the parameters that set the penalty."""
        return {}

    def _class_weight_by_label(self, y: Any) -> Any:
        if not isinstance(self.class_weight, Mapping):
            return self.class_weight
        weights = compute_class_weight(dict(self.class_weight), classes=self.classes_, y=y)
        return dict(zip(map(str, self.classes_), map(float, weights), strict=True))

    def fit(self: Fitted, X: Any, y: Any, sample_weight: Any = None) -> Fitted:
        """X is an array, a SciPy sparse matrix, which stays sparse, or a DataFrame.

        A row whose `sample_weight` is 3 counts as three rows.
        """
        return self._fit(X, y, sample_weight)

    def _fit(self: Fitted, X: Any, y: Any, sample_weight: Any, groups: Any = None) -> Fitted:
        if self._lacks_backend and self.backend is None:
            raise ValueError(
                "this estimator was pickled, as for n_jobs, and a pickle holds no backend; "
                "give it one with set_params(backend=...), or None for the simulator"
            )
        columns, y = training_table(self, X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        columns.append((TARGET, categories(self.classes_, codes)))
        weights = row_weights(sample_weight, len(y))
        if weights is not None:
            columns.append((WEIGHT, numbers(weights)))
        given = {
            **parameters(self, counts=("shots", "max_iter", "max_shots")),
            **self._penalty_parameters(X, y, weights, groups),
            "class_weight": self._class_weight_by_label(y),
            "target_column": TARGET,
            "weight_column": None if weights is None else WEIGHT,
        }
        is_seeded = isinstance(self.random_state, int | np.integer)
        run = backends.Run(columns, given, is_seeded=is_seeded)
        try:
            report, (self._model, names, sources, fits) = run.fit(self._left_over)
        finally:
            if run.is_temporary and run.folder is not None:
                self._left_over = run.folder if run.folder.exists() else None
        self._read_report(report)
        self._read_weights(names, sources, fits)
        return self

    def _read_report(self, report: dict[str, Any]) -> None:
        self.report_ = report
        intercept = report["intercept"]
        several = len(self.classes_) > 2
        self.intercept_ = np.array(list(intercept.values()) if several else [intercept])
        self.objective_, self.lower_bound_ = report["objective"], report["lower_bound"]
        self.converged_, self.cost_ = report["converged"], report["cost"]
        self.n_iter_ = max(1, report["iterations"])

    def _read_weights(
        self, names: list[str], sources: list[str], fits: list[list[tuple[int, float, float]]]
    ) -> None:
        places = {name: place for place, name in enumerate(column_names(self))}
        self.encoded_features_ = np.array(names, dtype=object)
        self.coef_ = np.zeros((len(fits), len(names)))
        self.feature_importances_ = np.zeros(len(places))
        for row, weights in zip(self.coef_, fits, strict=True):
            for feature, in_own_units, scaled in weights:
                row[feature] = in_own_units
                self.feature_importances_[places[sources[feature]]] += abs(scaled)

    def decision_function(self, X: Any) -> Any:
        """The linear scores; with `probability` and no `class_weight`, the calibrated log-odds."""
        check_is_fitted(self)
        scores, notes = _native.training.scores(self._model, columns_of(self, X, reset=False)[0])
        warn(notes)
        return np.array(scores)[:, 0] if len(self.classes_) == 2 else np.array(scores)

    def predict(self, X: Any) -> Any:
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]

    @available_if(_is_calibrated)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        """Each row's calibrated probability of each of `classes_`."""
        check_is_fitted(self)
        columns, _ = columns_of(self, X, reset=False)
        probabilities, notes = _native.training.probabilities(self._model, columns)
        warn(notes)
        return np.array(probabilities)

    @available_if(_is_calibrated)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Any:
        return np.log(self.predict_proba(X))

    def set_params(self: Fitted, **params: Any) -> Fitted:
        if "backend" in params:
            self.__dict__.pop("_lacks_backend", None)
        super().set_params(**params)
        return self

    def __sklearn_clone__(self: Fitted) -> Fitted:
        """A connection to a machine is shared, as it cannot be copied."""
        bare = object.__new__(type(self))
        bare.__dict__.update(vars(self), backend=None, device=None)
        twin: Fitted = BaseEstimator.__sklearn_clone__(bare)
        twin.backend, twin.device = self.backend, self.device
        if self._lacks_backend:
            twin._lacks_backend = True
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the backend, which may hold a token. A live device becomes its description."""
        state = dict(super().__getstate__())
        if self.backend is not None:
            state.update(backend=None, _lacks_backend=True)
        if not isinstance(self.device, str | Path | dict | None):
            state["device"] = resolve(self.device)
        return state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class SparseSVC(_SparseSVM):
    """The L1 SVM that `qgibbs train` fits; `alpha` is its --lambda.

    By default each class's `alpha` is 0.08 of its largest score.

    `class_weight` is "balanced" or a dict by label, and `probability=True` gives `predict_proba`.

    `categorical`, `ignore` and `keep` list columns by name or place: those that hold categories,
    those to leave out, and those to use though they look like IDs or names.

    `backend`, a Qiskit sampler primitive, a Braket device or a function from circuits and shots to
    counts, draws the samples, with `shots` for each circuit. Those are compiled for `device`.
    A real machine needs a limit for the whole fit: `budget`, in dollars, where it states a price,
    and else `max_shots`. With `run`, a folder, a fit that stopped goes on, and buys nothing twice.
    A clone shares the backend, and a pickle leaves it out.

    `device="clifford-t"` counts the run in Clifford+T gates, each circuit within
    `synthesis_error`, and `dynamic=True` undoes its ANDs by measurement.

    Fitted attributes: `coef_` and `intercept_` in the data's own units, over `encoded_features_`;
    `feature_importances_`, each input column's weight as the objective sees it; the certificate
    `objective_`, `lower_bound_` and `converged_`; the gate count `cost_`; and `report_`, which
    holds all that --json prints.
    """

    def __init__(
        self,
        alpha: float | None = None,
        *,
        epsilon: float | None = None,
        solver: str = "corrective",
        sampler: str = "oracle",
        engine: str = "auto",
        max_iter: int | None = None,
        fit_intercept: bool = True,
        standardize: bool = True,
        polish: bool = False,
        class_weight: Any = None,
        probability: bool = False,
        categorical: Any = None,
        ignore: Any = None,
        keep: Any = None,
        device: Any = None,
        dynamic: bool = False,
        synthesis_error: float | None = None,
        backend: Any = None,
        shots: int | None = None,
        budget: float | None = None,
        max_shots: int | None = None,
        run: Any = None,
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
        self.class_weight = class_weight
        self.probability = probability
        self.categorical, self.ignore, self.keep = categorical, ignore, keep
        self.device, self.backend, self.shots, self.run = device, backend, shots, run
        self.budget, self.max_shots = budget, max_shots
        self.dynamic, self.synthesis_error = dynamic, synthesis_error
        self.random_state = random_state


class SparseSVCCV(_SparseSVM):
    """`SparseSVC` with `alpha` chosen by cross-validation, as `qgibbs train --lambda auto` does.

    `alphas` are the values to try, by default round ones over up to three decades. `cv` is a number
    of stratified, shuffled folds, a scikit-learn splitter or a list of splits. The folds are solved
    exactly and classically; `solver` fits the final model.

    Further fitted attributes: `alpha_`; the path `alphas_`, from the largest down; and `scores_`,
    the mean held-out accuracy of each.
    """

    def __init__(
        self,
        alphas: Any = None,
        *,
        cv: Any = 5,
        epsilon: float | None = None,
        solver: str = "corrective",
        sampler: str = "oracle",
        engine: str = "auto",
        max_iter: int | None = None,
        fit_intercept: bool = True,
        standardize: bool = True,
        polish: bool = False,
        class_weight: Any = None,
        probability: bool = False,
        categorical: Any = None,
        ignore: Any = None,
        keep: Any = None,
        device: Any = None,
        dynamic: bool = False,
        synthesis_error: float | None = None,
        backend: Any = None,
        shots: int | None = None,
        budget: float | None = None,
        max_shots: int | None = None,
        run: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.alphas, self.cv = alphas, cv
        self.epsilon, self.max_iter, self.polish = epsilon, max_iter, polish
        self.solver, self.sampler, self.engine = solver, sampler, engine
        self.fit_intercept, self.standardize = fit_intercept, standardize
        self.class_weight, self.probability = class_weight, probability
        self.categorical, self.ignore, self.keep = categorical, ignore, keep
        self.device, self.backend, self.shots, self.run = device, backend, shots, run
        self.budget, self.max_shots = budget, max_shots
        self.dynamic, self.synthesis_error = dynamic, synthesis_error
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "SparseSVCCV":
        """As `SparseSVC.fit`. Each of `groups` stays on one side of a fold, or goes to `cv`."""
        return self._fit(X, y, sample_weight, groups)

    def _penalty_parameters(self, X: Any, y: Any, weights: Any, groups: Any) -> dict[str, Any]:
        if self.alphas is not None and np.ndim(self.alphas) != 1:
            raise ValueError(f"alphas must be a list of numbers or None, not {self.alphas!r}")
        alphas = None if self.alphas is None else [float(alpha) for alpha in self.alphas]
        # Rows without weight are left out before the native module counts rows.
        kept = np.ones(len(y), dtype=bool) if weights is None else weights > 0
        given: dict[str, Any] = {"alphas": alphas}
        if groups is not None:
            check_consistent_length(y, groups)
            given["groups"] = np.unique(column_or_1d(groups), return_inverse=True)[1][kept].tolist()
        if self.cv is None or isinstance(self.cv, int | np.integer):
            return given | {"cv": 5 if self.cv is None else max(int(self.cv), 0)}
        places = np.where(kept, np.cumsum(kept) - 1, -1)
        splits = check_cv(self.cv, y, classifier=True).split(X, y, groups)
        renumbered = [[places[rows][kept[rows]].tolist() for rows in split] for split in splits]
        return given | {"cv": renumbered}

    def _read_report(self, report: dict[str, Any]) -> None:
        super()._read_report(report)
        self.alpha_ = report["lambda"]
        # A run folder of version 1 does not hold its path.
        path = report.get("path", [])
        self.alphas_ = np.array([point["lambda"] for point in path])
        self.scores_ = np.array([point["accuracy"] for point in path])
