"""Feature selection as a scikit-learn transformer."""

import copy
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_array
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import _native
from .._messages import warn
from ._cells import categories, numbers
from ._tables import TARGET, column_names, is_polars, parameters, training_table


def _is_plain(frame: Any) -> bool:
    """Whether an array of numbers can hold all that `frame` does."""
    return all(each.dtype.kind in "biuf" and not each.isna().any() for _, each in frame.items())


class MIQUBOSelector(SelectorMixin, BaseEstimator):
    """Keeps the k features that `qgibbs select` chooses; a text column stays if a level of it does.

    With `sampler`, any dimod sampler, the features are the best that it returns. It gets
    `sampler_parameters`, and pieces of `piece_size` variables if the model is too large for it.

    `categorical`, `ignore` and `keep` list columns by name or place: those that hold categories,
    those to leave out, and those to use though they look like IDs or names.

    Fitted attributes: `features_`, `score_`, `proven_optimal_`, `mutual_information_` by feature,
    `scores_` by column, and `report_`, which holds all that --json prints.
    """

    def __init__(
        self,
        k: int = 10,
        *,
        bins: int | str | None = None,
        binning: str | None = None,
        method: str = "miqubo",
        uncorrected: bool = False,
        miller_madow: bool = False,
        paper: bool = False,
        whole_columns: bool = False,
        preselect: int = 2000,
        penalty: float | str = "proven",
        budget: int = 100_000_000,
        sampler: Any = None,
        sampler_parameters: Mapping[str, Any] | None = None,
        piece_size: int | None = None,
        categorical: Any = None,
        ignore: Any = None,
        keep: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.k = k
        self.bins = bins
        self.binning = binning
        self.method = method
        self.uncorrected = uncorrected
        self.miller_madow = miller_madow
        self.paper = paper
        self.whole_columns = whole_columns
        self.preselect = preselect
        self.penalty = penalty
        self.budget = budget
        self.sampler = sampler
        self.sampler_parameters = sampler_parameters
        self.piece_size = piece_size
        self.categorical, self.ignore, self.keep = categorical, ignore, keep
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "MIQUBOSelector":
        if self.piece_size is not None and self.piece_size < 2:
            raise ValueError(f"piece_size must be 2 or more, not {self.piece_size}")
        columns, y = training_table(self, X, y)
        type_of_target(y, input_name="y", raise_unknown=True)
        classes = y.dtype.kind not in "iuf"
        target = categories(*np.unique(y, return_inverse=True)) if classes else numbers(y)
        given = parameters(self)
        given["bins"] = None if self.bins is None else str(self.bins)
        given["penalty"] = str(self.penalty)
        given |= {"sampler": None, "sampler_parameters": None}
        (summary, sources, self._candidates, rewards), notes = _native.selection.select(
            [*columns, (TARGET, target)], classes, given
        )
        warn(notes)
        self._rewards = np.frombuffer(rewards).reshape(len(self._candidates), -1)
        self.report_ = report = json.loads(summary)
        self.mutual_information_ = report["mutual_information"]
        if self.sampler is not None:
            self._choose_with_sampler(given["random_state"])
        self.features_, self.score_ = report["features"], report["score"]
        self.proven_optimal_ = report["proven_optimal"]

        place = {name: index for index, name in enumerate(column_names(self))}
        column = dict(zip(self.mutual_information_, map(place.__getitem__, sources), strict=True))
        self.scores_ = np.zeros(len(place))
        np.maximum.at(self.scores_, list(column.values()), list(self.mutual_information_.values()))
        kept = column if self.k > len(column) else self.features_
        self._support = np.isin(range(len(place)), [column[name] for name in kept])
        self._keeps_frames = hasattr(X, "iloc") and not _is_plain(X.iloc[:, self._support])
        return self

    def _choose_with_sampler(self, seed: int) -> None:
        """Puts the sampler's choice in the report, with this computer's own under `sampler`."""
        from ._subsets import SubsetSolver, score

        report, information = self.report_, self.mutual_information_
        solver = SubsetSolver(
            self.sampler, self.sampler_parameters or {}, self.piece_size, self.penalty, seed
        )
        ranking = np.argsort([-information[name] for name in self._candidates], kind="stable")
        chosen = ranking[solver.solve(self._rewards[np.ix_(ranking, ranking)], report["k"])]
        names = [self._candidates[index] for index in ranking if index in chosen]
        report["sampler"] = {
            "calls": len(solver.sizes),
            "largest_piece": max(solver.sizes, default=0),
            "classical": {key: report[key] for key in ("features", "score")},
        }
        if set(names) != set(report["features"]):
            found = score(self._rewards, chosen)
            proven = report["proven_optimal"] and found >= report["score"] - 1e-9
            choice = {"features": names, "score": found, "proven_optimal": proven}
            # Only this computer's choice was tested against chance.
            choice["at_chance"] = None
            report |= choice
            report["by_k"][-1] |= choice

    def transform(self, X: Any) -> Any:
        """The chosen columns. They stay a DataFrame if they hold text or gaps."""
        check_is_fitted(self)
        if is_polars(X):
            validate_data(self, X, reset=False, skip_check_array=True)
            kept = X[:, np.flatnonzero(self._support).tolist()]
            is_plain = all(each.dtype.is_numeric() and not each.has_nulls() for each in kept)
            return kept.to_numpy() if is_plain else kept
        if not hasattr(X, "iloc") or X.ndim != 2:
            return super().transform(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        kept = X.iloc[:, self._support]
        if self._keeps_frames or not _is_plain(kept):
            return kept
        return check_array(np.column_stack([np.asarray(each) for _, each in kept.items()]))

    def to_bqm(self) -> Any:
        """The dimod model whose energy on every k-subset is minus its score."""
        from ._subsets import penalized

        check_is_fitted(self)
        return self._named(penalized(self._rewards, self.report_["k"], self.penalty))

    def to_cqm(self) -> Any:
        """The dimod model that minimizes minus the score, with k features as its constraint."""
        from ._subsets import bare, constrained

        check_is_fitted(self)
        return constrained(self._named(bare(self._rewards)), self.report_["k"])

    def _named(self, model: Any) -> Any:
        return model.relabel_variables(dict(enumerate(self._candidates)))

    def _get_support_mask(self) -> Any:
        check_is_fitted(self)
        return self._support

    def __sklearn_clone__(self) -> "MIQUBOSelector":
        """Shares the sampler, whose connection to a service cannot be copied."""
        bare = copy.copy(self)
        bare.sampler = None
        twin: MIQUBOSelector = BaseEstimator.__sklearn_clone__(bare)
        twin.sampler = self.sampler
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
