"""Sparse SVM training on quantum circuits, a circuit compiler, and feature selection by annealing.

The dimod sampler is `qgibbs.ocean.Annealer`, so that only its users need dimod. Likewise
`qgibbs.qiskit` is imported when it is first used.
"""

from importlib import import_module
from types import ModuleType

from .circuits import Compiled, compile, count, maximum, optimize, results, simulate
from .commands import estimate, verify
from .estimators import MIQUBOSelector, SparseSVC, SparseSVCCV

__all__ = [
    "Compiled",
    "MIQUBOSelector",
    "SparseSVC",
    "SparseSVCCV",
    "compile",
    "count",
    "estimate",
    "maximum",
    "optimize",
    "results",
    "simulate",
    "verify",
]


def __getattr__(name: str) -> ModuleType:
    if name == "qiskit":
        return import_module(".qiskit", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
