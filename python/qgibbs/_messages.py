"""The native module's warnings as Python's."""

import warnings

from sklearn.exceptions import ConvergenceWarning

# Each warning's text and kind.
Notes = list[tuple[str, str]]


class RenamedWarning(UserWarning):
    """A register or parameter has another name in the OpenQASM text."""


_CATEGORIES = {"not converged": ConvergenceWarning, "renamed": RenamedWarning}


def warn(notes: Notes, stacklevel: int = 3) -> None:
    for text, kind in notes:
        warnings.warn(text, _CATEGORIES.get(kind, UserWarning), stacklevel=stacklevel)
