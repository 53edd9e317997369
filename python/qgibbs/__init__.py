"""Sparse SVM training on quantum circuits, a circuit compiler, and feature selection by annealing.

The dimod sampler is `qgibbs.ocean.Annealer`, so that only its users need dimod.
"""

from .circuits import Compiled, compile, count, optimize, simulate
from .estimators import MIQUBOSelector, SparseSVC, SparseSVCCV

__all__ = ["Compiled", "MIQUBOSelector", "SparseSVC", "SparseSVCCV", "compile", "count", "optimize", "simulate"]
