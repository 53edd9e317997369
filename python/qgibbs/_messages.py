"""The native module's warnings as Python's."""

import warnings

from sklearn.exceptions import ConvergenceWarning

# Each warning's text, and whether it tells of a solver that stopped short.
Notes = list[tuple[str, bool]]


def warn(notes: Notes, stacklevel: int = 3) -> None:
    for text, stopped_short in notes:
        category = ConvergenceWarning if stopped_short else UserWarning
        warnings.warn(text, category, stacklevel=stacklevel)
