"""CX of lookups by each method, of Gibbs samplers, and of QAOA on a device beside Qiskit's."""

import json
import tempfile
from pathlib import Path

import pandas as pd
from harness import ROOT, SHARED, qgibbs
from qiskit import qasm2, transpile
from qiskit_ibm_runtime.fake_provider import FakeFez

METHODS = ["auto", "unary", "walsh", "select-swap", "bucket-brigade"]


def lookups() -> None:
    print("| N×b | " + " | ".join(METHODS) + " |\n" + "|---" * (len(METHODS) + 1) + "|")
    for shape in ["16x4", "64x4", "64x8", "256x1", "256x8", "1024x1", "1024x8"]:
        compile_lookup = ["compile", "lookup", SHARED / f"specs/lookup_{shape}.json"]
        wide = ["--max-qubits", 4096]
        costs = [qgibbs(*compile_lookup, "--method", m, *wide)["cost"] for m in METHODS]
        cells = " | ".join(f"{cost['two_qubit_gates']} ({cost['qubits']})" for cost in costs)
        print(f"| {shape.replace('x', '×')} | {cells} |")


def samplers() -> None:
    print("\n| Matrix | Qubits | CX | Success | CX ÷ success |\n|---|---|---|---|---|")
    for name, limit in [("small", 512), ("small", 26), ("medium", 512), ("medium", 40)]:
        path = SHARED / f"specs/gibbs_{name}.json"
        run = qgibbs("compile", "gibbs", path, "--max-qubits", limit)
        matrix, success = json.loads(path.read_text())["matrix"], run["success_probability"]
        gates, qubits = run["cost"]["two_qubit_gates"], run["cost"]["qubits"]
        size = f"{len(matrix)}×{len(matrix[0])}"
        print(f"| {size} | {qubits} | {gates:,} | {success:.3f} | {gates / success:,.0f} |")


def qaoa(folder: Path) -> None:
    table = pd.read_csv(ROOT / "fixtures/breast_cancer.csv")
    table[[*table.columns[:12], "diagnosis"]].to_csv(folder / "table.csv", index=False)
    qgibbs("select", folder / "table.csv", "--target", "diagnosis", "-k", 4, "-o", folder / "m")
    build = ["compile", "qaoa", folder / "m", "-k", 4, "--layers", 3]
    plain = qgibbs(*build, "--format", "qasm2", "-o", folder / "qaoa.qasm")
    backend = FakeFez()
    ours = qgibbs(*build, "--device", Path(backend.dirname))
    circuit = qasm2.load(folder / "qaoa.qasm")
    theirs = transpile(circuit, backend, optimization_level=3, seed_transpiler=0).count_ops()["cz"]
    print(
        f"\nQAOA, 4 of 12, 3 layers: {plain['cost']['two_qubit_gates']} CX; optimum with chance "
        f"{plain['optimum_probability']:.4f} against {plain['guessing_probability']:.4f}; on "
        f"Fez {ours['cost']['two_qubit_gates']} CZ (swap network: {ours['swap_network']}) "
        f"against Qiskit's {theirs}"
    )


if __name__ == "__main__":
    lookups()
    samplers()
    with tempfile.TemporaryDirectory() as scratch:
        qaoa(Path(scratch))
