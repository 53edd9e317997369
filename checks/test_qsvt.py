"""The exported qsvt sampler under Qiskit Aer, against the Gibbs distribution."""

import json
import os

import numpy as np
import pytest
from harness import SHARED, qgibbs
from qiskit import qasm2, transpile
from qiskit_aer import AerSimulator

SPECS = {
    "negative weights": {
        "matrix": [[1, -2], [-2, 0], [1, 1], [0, -1], [-1, 1]],
        "weights": [2, -3],
        "step": 0.25,
    },
    "unsigned entries": {"matrix": [[9, 12], [11, 10], [12, 12]], "weights": [4, 1], "step": -0.3},
    "gibbs_small": SHARED / "specs/gibbs_small.json",
}


@pytest.mark.parametrize("name", SPECS)
def test_accepted_samples_follow_the_gibbs_distribution(name, tmp_path):
    spec = SPECS[name]
    if not isinstance(spec, dict):
        if not (spec.exists() and os.environ.get("QGIBBS_SLOW")):
            pytest.skip("takes a minute: needs the shared specs and QGIBBS_SLOW=1")
        spec = json.loads(spec.read_text())
    qubits = 17 if name == "gibbs_small" else 13
    source, exported = tmp_path / "spec.json", tmp_path / "gibbs.qasm"
    source.write_text(json.dumps(spec))
    flags = ["--sampler", "qsvt", "--max-qubits", qubits, "--format", "qasm2", "-o", exported]
    result = qgibbs("compile", "gibbs", source, *flags)

    circuit = qasm2.load(exported, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
    measured = {
        circuit.find_bit(step.clbits[0]).index: circuit.find_bit(step.qubits[0]).index
        for step in circuit.data
        if step.name == "measure"
    }
    circuit.remove_final_measurements()
    flat = transpile(circuit, basis_gates=["u", "cx"], optimization_level=0)
    assert flat.count_ops()["cx"] == result["cost"]["two_qubit_gates"]
    flat.save_probabilities([measured[bit] for bit in sorted(measured)])
    simulator = AerSimulator(method="statevector", max_parallel_threads=1)
    chances = simulator.run(flat, shots=1).result().data()["probabilities"]

    accepted = chances[len(chances) // 2 :]
    ideal = np.zeros(len(accepted))
    ideal[: len(spec["matrix"])] = np.exp(spec["step"] * np.dot(spec["matrix"], spec["weights"]))
    distance = np.abs(accepted / accepted.sum() - ideal / ideal.sum()).sum() / 2
    print(f"{name}: distance {distance:.5f}, success {accepted.sum():.4f}")
    assert distance <= 0.01
    assert accepted.sum() == pytest.approx(result["success_probability"], abs=1e-6)
    assert accepted.sum() >= 0.3
