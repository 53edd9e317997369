"""Where qiskit-ibm-runtime keeps the files of its fake backends."""

import math
from pathlib import Path
from typing import Any

from qiskit_ibm_runtime import fake_provider


def fake_backend(name: str) -> Any:
    return getattr(fake_provider, f"Fake{name.title()}")()


def folder_of(name: str) -> Path:
    """The folder that holds the backend's conf_*.json and props_*.json."""
    return Path(fake_provider.__file__).parent / "backends" / name


def estimated_success(circuit: Any, target: Any) -> float:
    """The product of 1 − error over a transpiled circuit's gates and readouts."""
    steps = (step for step in circuit.data if step.name != "barrier")
    places = ((step.name, tuple(circuit.find_bit(q).index for q in step.qubits)) for step in steps)
    return float(math.prod(1 - (target[name][qubits].error or 0) for name, qubits in places))
