"""Times `qgibbs simulate` beside QDK on a wide lookup, and Qulacs and Aer on dense circuits.

Usage: simulate.py [THREADS [QUBITS ...]]. Our times are of the whole process, reading included.
Aer's and Qulacs's leave out building the circuit; QDK's include its compiling the text.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

THREADS = int(sys.argv[1]) if len(sys.argv) > 1 else os.cpu_count() or 1
# Qulacs reads these when it is loaded.
os.environ["OMP_NUM_THREADS"] = os.environ["QULACS_NUM_THREADS"] = str(THREADS)

import numpy as np  # noqa: E402
import qulacs  # noqa: E402
from harness import SHARED, best_time, qgibbs  # noqa: E402
from qdk import openqasm  # noqa: E402
from qiskit import QuantumCircuit, qasm2  # noqa: E402
from qiskit_aer import AerSimulator  # noqa: E402

SHOTS = 1024
LAYERS = {22: 10, 24: 10, 26: 3}


def ours(path: Path, shots: int) -> float:
    return best_time(partial(qgibbs, "simulate", path, "--shots", shots, "--threads", THREADS))


def row(circuit: str, peer: str, theirs: float, own: float) -> None:
    print(f"| {circuit} | {peer} | {theirs:.3f} | {own:.3f} | {theirs / own:.1f} |", flush=True)


def wide_lookup(folder: Path) -> None:
    source = SHARED / "specs/lookup_1024x48.qasm"
    if not source.exists():
        print("| lookup_1024x48 | skipped: ../shared is absent | | | |")
        return
    path = folder / "lookup.qasm"
    path.write_text(source.read_text() + "\ncreg c[67];\nmeasure q -> c;\n")
    theirs = best_time(partial(openqasm.run, path.read_text(), shots=1), repeats=1)
    row("lookup_1024x48, 67 qubits, 1 shot", "QDK", theirs, ours(path, 1))


def layered(qubits: int, layers: int) -> QuantumCircuit:
    """Each layer is a random U on every qubit, then CX on a random pairing of them."""
    rng = np.random.default_rng(qubits)
    circuit = QuantumCircuit(qubits)
    for _ in range(layers):
        for qubit in range(qubits):
            circuit.u(*rng.uniform(0.3, 2.8, 3), qubit)
        for control, target in rng.permutation(qubits)[: qubits // 2 * 2].reshape(-1, 2):
            circuit.cx(int(control), int(target))
    return circuit


def qulacs_time(circuit: QuantumCircuit) -> float:
    """The better of the circuit as it is and fused by Qulacs's own light optimizer."""
    theirs = qulacs.QuantumCircuit(circuit.num_qubits)
    for step in circuit.data:
        qubits = [circuit.find_bit(qubit).index for qubit in step.qubits]
        if step.name == "cx":
            theirs.add_CNOT_gate(qubits[0], qubits[1])
        else:
            theirs.add_U3_gate(qubits[0], *step.params)

    def run() -> None:
        state = qulacs.QuantumState(circuit.num_qubits)
        theirs.update_quantum_state(state)
        state.sampling(SHOTS)

    plain = best_time(run, repeats=1)
    qulacs.circuit.QuantumCircuitOptimizer().optimize_light(theirs)
    return min(plain, best_time(run, repeats=1))


def dense(folder: Path, qubits: int) -> None:
    circuit = layered(qubits, LAYERS.get(qubits, 10))
    name, path = f"{qubits} qubits, {circuit.size()} gates", folder / "dense.qasm"
    measured = circuit.measure_all(inplace=False)
    qasm2.dump(measured, path)
    own = ours(path, SHOTS)
    row(name, "Qulacs", qulacs_time(circuit), own)
    aer = AerSimulator(method="statevector", max_parallel_threads=THREADS)
    row(name, "Aer", best_time(lambda: aer.run(measured, shots=SHOTS).result(), repeats=1), own)


def main() -> None:
    print(f"| Circuit | Peer, {THREADS} threads | Peer (s) | qgibbs (s) | Ratio |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        wide_lookup(Path(folder))
        for qubits in map(int, sys.argv[2:] or LAYERS):
            dense(Path(folder), qubits)


if __name__ == "__main__":
    main()
