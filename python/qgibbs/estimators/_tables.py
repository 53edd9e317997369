"""Arrays and DataFrames as the columns that the native module takes."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

Columns = list[tuple[str, bytes | list[str]]]
TARGET = "(target)"


def cells(values: Any) -> bytes | list[str]:
    if values.dtype.kind in "biuf" and not (hasattr(values, "isna") and values.isna().any()):
        return np.asarray(values, dtype=np.float64).tobytes()
    return ["" if gap else str(cell) for cell, gap in zip(values, values.isna(), strict=True)]


def column_names(estimator: Any) -> list[str]:
    numbered = (f"x{column}" for column in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", numbered))


def columns_of(estimator: Any, X: Any, *, reset: bool) -> tuple[Columns, int]:
    """The table's columns, and its number of rows."""
    if hasattr(X, "iloc") and X.ndim == 2 and X.size > 0:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        values = [X.iloc[:, column] for column in range(X.shape[1])]
    else:
        values = list(validate_data(estimator, X, reset=reset, dtype=np.float64).T)
    return list(zip(column_names(estimator), map(cells, values), strict=True)), len(values[0])


def training_table(estimator: Any, X: Any, y: Any) -> tuple[Columns, Any]:
    if y is None:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None"
        )
    columns, rows = columns_of(estimator, X, reset=True)
    y = column_or_1d(y, warn=True)
    check_consistent_length(range(rows), y)
    return columns, y


def parameters(estimator: Any) -> dict[str, Any]:
    seed = estimator.random_state
    if not isinstance(seed, int | np.integer):
        seed = check_random_state(seed).randint(2**31)
    return {**estimator.get_params(), "random_state": seed}
