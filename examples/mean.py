"""Amplitude estimation of a table's mean, which is 16 times the chance that entry + coin ≥ 16."""

import numpy as np
import qgibbs
from qiskit import QuantumCircuit
from qiskit.synthesis import adder_ripple_c04

table, shots = np.random.default_rng(0).integers(0, 16, 64), 100
lookup = qgibbs.compile("lookup", {"bits": 4, "values": table}).to_qiskit(as_gate=True)
# Qubits 0 to 5 are the address, 6 to 9 the coin, 10 to 13 the entry and 14 the carry.
add = QuantumCircuit(max(16, lookup.num_qubits + 5))
add.append(lookup, [*range(6), *range(10, 14), *range(15, lookup.num_qubits + 5)])
add.compose(adder_ripple_c04(4, kind="half"), range(6, 16), inplace=True)
oracle = add.copy()
oracle.z(14)
search = {"size": 1024, "oracle": oracle.compose(add.inverse())}
angles, likelihood, cx, t = np.linspace(1e-4, np.pi / 2 - 1e-4, 10_000), 0, 0, 0
for rounds in (0, 1, 2, 4, 8):
    circuit = qgibbs.compile("grover", search, iterations=rounds, level=1)
    for bits, count in qgibbs.simulate(circuit, shots, seed=rounds).items():
        coin, address = divmod(int(bits, 2), 64)
        wave = np.sin if table[address] + coin >= 16 else np.cos
        likelihood += count * np.log(wave((2 * rounds + 1) * angles) ** 2)
    cx, t = cx + shots * circuit.cost["two_qubit_gates"], t + shots * circuit.cost["t_gates"]
    assert circuit.cost["rotations"] == 0
mean = 16 * np.sin(angles[np.argmax(likelihood)]) ** 2
assert abs(mean - table.mean()) < 0.15
print(f"mean {mean:.2f}, truly {table.mean():.2f}, in {cx:,} CX and {t:,} T gates")
