"""scikit-learn estimators. They take arrays, and DataFrames whose columns may hold text."""

from .classifier import SparseSVC, SparseSVCCV
from .selector import MIQUBOSelector

__all__ = ["MIQUBOSelector", "SparseSVC", "SparseSVCCV"]
