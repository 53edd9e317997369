"""The Qiskit bridge: CPU time to convert 10,000 gates, and an EfficientSU2 under EstimatorV2.

python benches/bridge.py [convert] [estimate]
"""

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import qgibbs
from qgibbs.qiskit import pass_manager
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import efficient_su2
from qiskit.quantum_info import Clifford, SparsePauliOp
from qiskit.transpiler import generate_preset_pass_manager
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime import EstimatorV2
from qiskit_ibm_runtime.fake_provider import FakeFez

GATES = 10_000


def seconds(job: Callable[[], Any], repeats: int = 5) -> float:
    def once() -> float:
        start = time.process_time()
        job()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def layered(angles: Any) -> QuantumCircuit:
    circuit = QuantumCircuit(20)
    for at in range(GATES // 4):
        circuit.ry(angles[2 * at], at % 20)
        circuit.cx(at % 20, (7 * at + 1) % 20 if at % 2 == 0 else (at + 1) % 20)
        circuit.rz(angles[2 * at + 1], (at + 3) % 20)
        circuit.sx((at + 5) % 20)
    return circuit


def convert() -> None:
    numbers = np.random.default_rng(0).uniform(-3, 3, GATES // 2)
    for name, angles in [("numbers", numbers), ("parameters", ParameterVector("t", GATES // 2))]:
        circuit = layered(angles)
        compiled = qgibbs.optimize(circuit, level=0)
        into, back = seconds(lambda c=circuit: qgibbs.count(c)), seconds(compiled.to_qiskit)  # type: ignore[misc]
        print(f"{GATES} gates with {name}: in {into:.3f} s, out {back:.3f} s")
    circuit = layered(numbers)
    text = qasm3.dumps(circuit)
    into, back = seconds(lambda: qasm3.dumps(circuit), 1), seconds(lambda: qasm3.loads(text), 1)
    print(f"through OpenQASM 3 text, Qiskit's side alone: in {into:.3f} s, out {back:.3f} s")


def estimate() -> None:
    """At Clifford angles, the stabilizers of the input have the value 1 without noise."""
    backend, ansatz = FakeFez(), efficient_su2(24)
    ours = pass_manager(backend).run(ansatz)
    theirs = generate_preset_pass_manager(3, backend, seed_transpiler=1).run(ansatz)
    print(f"CZ: qgibbs {ours.count_ops()['cz']}, Qiskit level 3 {theirs.count_ops()['cz']}")
    values = np.random.default_rng(0).integers(4, size=ansatz.num_parameters) * np.pi / 2
    label = Clifford(ansatz.assign_parameters(values)).to_labels(mode="S")[12]
    pub = (ours, SparsePauliOp(label).apply_layout(ours.layout), values)
    noisy = AerSimulator.from_backend(backend, method="matrix_product_state")
    for name, mode in [("no", AerSimulator(method="matrix_product_state")), ("Fez's", noisy)]:
        found = EstimatorV2(mode).run([pub], precision=0.1).result()[0].data.evs
        print(f"a stabilizer under EstimatorV2 with {name} noise: {found:.2f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in [convert, estimate]:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
