"""Arrays and DataFrames as the columns that the native module takes."""

from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_random_state, get_tags
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

# Numbers, text, or a sparse column's length, rows and values.
Cells = bytes | list[str] | tuple[int, bytes, bytes]
Columns = list[tuple[str, Cells]]
TARGET = "(target)"
WEIGHT = "(sample_weight)"
_COUNTS = ("shots", "max_iter", "k", "preselect", "budget")


def cells(values: Any) -> Cells:
    if values.dtype.kind in "biuf" and not (hasattr(values, "isna") and values.isna().any()):
        return np.asarray(values, dtype=np.float64).tobytes()
    return ["" if gap else str(cell) for cell, gap in zip(values, values.isna(), strict=True)]


def sparse_cells(matrix: Any) -> list[Cells]:
    """The columns of a CSC matrix."""
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    rows, starts = matrix.indices.astype(np.uint64), matrix.indptr.tolist()
    return [
        (matrix.shape[0], rows[start:end].tobytes(), matrix.data[start:end].tobytes())
        for start, end in pairwise(starts)
    ]


def column_names(estimator: Any) -> list[str]:
    numbered = (f"x{column}" for column in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", numbered))


def columns_of(estimator: Any, X: Any, *, reset: bool) -> tuple[Columns, int]:
    """The table's columns, and its number of rows."""
    if hasattr(X, "iloc") and X.ndim == 2 and X.size > 0:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        columns = [cells(values) for _, values in X.items()]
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


def parameters(estimator: Any) -> dict[str, Any]:
    seed = estimator.random_state
    if not isinstance(seed, int | np.integer):
        seed = check_random_state(seed).randint(2**31)
    given = estimator.get_params()
    counts = {name: _count(name, given[name]) for name in _COUNTS if given.get(name) is not None}
    return {**given, **counts, "random_state": seed}


def _count(name: str, value: Any) -> int:
    """Large counts are often written as 1e3."""
    if not isinstance(value, Real) or not float(value).is_integer():
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    return int(float(value)) if not isinstance(value, Integral) else int(value)
