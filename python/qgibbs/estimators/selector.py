"""Feature selection as a scikit-learn transformer."""

import json
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._messages import warn
from ._tables import TARGET, cells, column_names, parameters, training_table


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
        columns, y = training_table(self, X, y)
        type_of_target(y, input_name="y", raise_unknown=True)
        classes = y.dtype.kind not in "iuf"
        target = cells(np.unique(y, return_inverse=True)[1] if classes else y)
        (summary, self._bqm), notes = _native.selection.select(
            [*columns, (TARGET, target)], classes, parameters(self)
        )
        warn(notes)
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
        names = column_names(self)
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
