"""qgibbs in Qiskit's transpiler: a pass manager, its passes, and stage plugins for `transpile`."""

from ._blocks import Block
from .passes import Optimize, PlaceAndRoute, pass_manager

__all__ = ["Block", "Optimize", "PlaceAndRoute", "pass_manager"]
