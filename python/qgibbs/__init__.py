"""Sparse SVM training on quantum circuits, a circuit compiler, and feature selection by annealing.

The dimod sampler is `qgibbs.ocean.Annealer`, so that only its users need dimod.
"""

from .circuits import Compiled, compile, count, optimize, simulate
from .estimators import MIQUBOSelector, SparseSVC

__all__ = ["Compiled", "MIQUBOSelector", "SparseSVC", "compile", "count", "optimize", "simulate"]
