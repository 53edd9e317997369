"""Arrays and DataFrames as the columns that the native module takes."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_random_state, get_tags
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

from ._cells import Cells, pandas_cells, polars_cells, sparse_cells

# A column's name and cells, and the parameter that lists it, if one does.
Columns = list[tuple[str, Cells] | tuple[str, Cells, str]]
TARGET = "(target)"
WEIGHT = "(sample_weight)"
_COUNTS = ("k", "preselect", "budget")


def column_names(estimator: Any) -> list[str]:
    numbered = (f"x{column}" for column in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", numbered))


def is_polars(X: Any) -> bool:
    return hasattr(X, "get_columns")


def _roles(estimator: Any) -> dict[str, str]:
    """The parameter that lists each column, by name or by place."""
    names, roles = column_names(estimator), {}
    for parameter in ("keep", "categorical", "ignore"):
        given = getattr(estimator, parameter)
        listed: Any = [] if given is None else [given] if np.isscalar(given) else given
        for column in listed:
            is_place = isinstance(column, Integral) and not isinstance(column, bool)
            if not (int(column) in range(-len(names), len(names)) if is_place else column in names):
                raise ValueError(f"{parameter} lists {column!r}, which is no column of X")
            roles[names[column] if is_place else column] = parameter
    return roles


def columns_of(estimator: Any, X: Any, *, reset: bool) -> tuple[Columns, int]:
    """The table's columns, and its number of rows."""
    if hasattr(X, "iloc") and X.ndim == 2 and X.size > 0:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        columns = [pandas_cells(values) for _, values in X.items()]
    elif is_polars(X) and min(X.shape) > 0:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        columns = [polars_cells(values) for values in X.get_columns()]
    else:
        formats = "csc" if get_tags(estimator).input_tags.sparse else False
        X = validate_data(estimator, X, reset=reset, dtype=np.float64, accept_sparse=formats)
        columns = sparse_cells(X) if sparse.issparse(X) else [values.tobytes() for values in X.T]
    return list(zip(column_names(estimator), columns, strict=True)), X.shape[0]


def training_table(estimator: Any, X: Any, y: Any) -> tuple[Columns, Any]:
    if y is None:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None"
        )
    columns, rows = columns_of(estimator, X, reset=True)
    roles = _roles(estimator)
    columns = [(it[0], it[1], roles[it[0]]) if it[0] in roles else it for it in columns]
    y = column_or_1d(y, warn=True)
    check_consistent_length(range(rows), y)
    return columns, y


def row_weights(sample_weight: Any, rows: int) -> Any:
    """One number for each row, or None."""
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows")
    return weights


def parameters(estimator: Any, counts: tuple[str, ...] = _COUNTS) -> dict[str, Any]:
    """`counts` names those that must be whole numbers."""
    seed = estimator.random_state
    if not isinstance(seed, int | np.integer):
        seed = check_random_state(seed).randint(2**31)
    given = estimator.get_params()
    whole = {name: _count(name, given[name]) for name in counts if given.get(name) is not None}
    return {**given, **whole, "random_state": seed}


def _count(name: str, value: Any) -> int:
    """Large counts are often written as 1e3."""
    if not isinstance(value, Real) or not float(value).is_integer():
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    return int(float(value)) if not isinstance(value, Integral) else int(value)
