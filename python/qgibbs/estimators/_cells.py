"""A column of NumPy, pandas or Polars as the native module takes it, with its type."""

from itertools import pairwise
from typing import Any, Literal

import numpy as np

Cells = (
    # Numbers, with NaN for a gap.
    bytes
    # Text, with "" for a gap.
    | list[str]
    # Seconds, for a date since 1970.
    | tuple[Literal["date", "duration"], bytes]
    # Labels, and each row's place among them.
    | tuple[list[str], bytes]
    # A sparse column's length, rows and values.
    | tuple[int, bytes, bytes]
)
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")


def numbers(values: Any) -> bytes:
    return np.asarray(values, dtype=np.float64).tobytes()


def categories(labels: Any, codes: Any) -> Cells:
    """A code of -1 is a gap."""
    return [str(label) for label in labels], np.asarray(codes, dtype=np.int64).tobytes()


def pandas_cells(values: Any) -> Cells:
    import pandas as pd

    def filled(known: Any) -> bytes:
        return numbers(known.to_numpy(dtype=np.float64, na_value=np.nan))

    if isinstance(values.dtype, pd.CategoricalDtype):
        used = values.cat.remove_unused_categories().cat
        return categories(used.categories, used.codes)
    kind = values.dtype.kind
    held = pd.api.types.infer_dtype(values.dropna().astype(object)) if kind == "O" else None
    if kind in "biuf" or held in _NUMBERS:
        return filled(values)
    if kind == "M" or held in ("date", "datetime"):
        since = pd.to_datetime(values, utc=True) - pd.Timestamp("1970-01-01", tz="UTC")
        return "date", filled(since.dt.total_seconds())
    if kind == "m" or held == "timedelta":
        return "duration", filled(pd.to_timedelta(values).dt.total_seconds())
    return ["" if gap else str(cell) for cell, gap in zip(values, values.isna(), strict=True)]


def polars_cells(values: Any) -> Cells:
    import polars as pl

    if values.dtype.is_numeric() or values.dtype == pl.Boolean:
        return numbers(values.cast(pl.Float64))
    if values.dtype in (pl.Date, pl.Datetime):
        return "date", numbers(values.dt.epoch("us") / 1e6)
    if values.dtype in (pl.Duration, pl.Time):
        return "duration", numbers(values.cast(pl.Duration("us")).dt.total_microseconds() / 1e6)
    if values.dtype in (pl.Categorical, pl.Enum):
        labels = values.cast(pl.String)
        codes = labels.rank("dense").cast(pl.Int64).fill_null(0) - 1
        return categories(labels.drop_nulls().unique().sort(), codes)
    return ["" if cell is None else str(cell) for cell in values.to_list()]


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
