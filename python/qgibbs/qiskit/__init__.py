"""qgibbs in Qiskit's transpiler: a pass manager, its passes, and stage plugins for `transpile`."""

from .passes import Optimize, PlaceAndRoute, pass_manager

__all__ = ["Optimize", "PlaceAndRoute", "pass_manager"]
