"""T counts and CPU seconds beside Qiskit's Clifford+T pipeline, tzap and PyZX.

The last two are large, so the checks leave them out: pip install tzap==0.8.0 pyzx==0.10.9.
Name parts to run only those: circuits, rotations, training.
"""

import importlib
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

from harness import SHARED, qgibbs, with_usage
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.synthesis import gridsynth_rz
from sparse_svm import table_arguments

TARGET = ["--device", "clifford-t"]
GATES = ["h", "s", "sdg", "t", "tdg", "x", "y", "z", "cx", "cz"]
# PyZX takes many minutes on these.
LONG = {"gf2^64_mult", "hwb8", "mod_adder_1024"}


def t_count(circuit: QuantumCircuit) -> int:
    return sum(circuit.count_ops().get(name, 0) for name in ["t", "tdg"])


def by_qiskit(text: str) -> int:
    return t_count(transpile(QuantumCircuit.from_qasm_str(text), basis_gates=GATES))


def by_tzap(text: str) -> int:
    result = importlib.import_module("tzap").optimize_qasm(text, decompose_ccx=True)
    return t_count(QuantumCircuit.from_qasm_str(result.qasm))


def by_pyzx(text: str) -> int:
    pyzx = importlib.import_module("pyzx")
    graph = pyzx.Circuit.from_qasm(text).to_basic_gates().to_graph()
    pyzx.full_reduce(graph)
    return int(pyzx.tcount(graph))


def timed(job: Callable[[str], int], text: str) -> tuple[int, float]:
    start = time.process_time()
    return job(text), time.process_time() - start


def circuits() -> None:
    print("| Circuit | Input | Qiskit | tzap | PyZX | Level 1 | Level 2 |\n|---|" + "--:|" * 6)
    rows = []
    for path in sorted((SHARED / "qasm/feynman").glob("*.qasm")):
        if path.stem in LONG:
            continue
        row = [timed(peer, path.read_text()) for peer in [by_qiskit, by_tzap, by_pyzx]]
        for level in [1, 2]:
            result, seconds, _ = with_usage("optimize", path, *TARGET, "--level", level)
            assert result["proof"]["proved"], path
            row.append((result["after"]["t_gates"], seconds))
        rows.append([(result["before"]["t_gates"], 0.0), *row])
        print(f"| {path.stem} |", *(f"{count} |" for count, _ in rows[-1]), flush=True)
    columns = list(zip(*rows, strict=True))
    print("| All |", *(f"{sum(count for count, _ in own):,} |" for own in columns))
    print("| CPU seconds | |", *(f"{sum(spent for _, spent in own):.1f} |" for own in columns[1:]))


def rotations() -> None:
    print("| Error | Qiskit | qgibbs | Angles where qgibbs takes more |\n|---|--:|--:|--:|")
    angles = [0.1 + 0.31 * step for step in range(20)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rotation.qasm"
        for error in [1e-3, 1e-6, 1e-10]:
            ours, theirs = [], [t_count(gridsynth_rz(angle, error)) for angle in angles]
            for angle in angles:
                circuit = QuantumCircuit(1)
                circuit.rz(angle, 0)
                path.write_text(qasm2.dumps(circuit))
                result = qgibbs("optimize", path, *TARGET, "--synthesis-error", error)
                ours.append(result["after"]["t_gates"])
            more = sum(own > other for own, other in zip(ours, theirs, strict=True))
            print(f"| {error:.0e} | {mean(theirs):.1f} | {mean(ours):.1f} | {more} |")


def training() -> None:
    print("| Data | T gates | Least | Most | Qubits |\n|---|--:|--:|--:|--:|")
    for name in ["breast_cancer.csv", "sonar.csv", "german_credit.csv"]:
        run = ["train", *table_arguments(SHARED / "data" / name), "--lambda", 0.05, *TARGET]
        run += ["--dynamic", "--engine", "emulated"]
        costs = [qgibbs(*run, "--seed", seed)["cost"] for seed in range(21, 30)]
        counts, qubits = ([cost[key] for cost in costs] for key in ["t_gates", "qubits"])
        figures = [median(counts), min(counts), max(counts), median(qubits)]
        print(f"| {Path(name).stem} |", *(f"{figure:,} |" for figure in figures), flush=True)


if __name__ == "__main__":
    parts = {"circuits": circuits, "rotations": rotations, "training": training}
    for part in sys.argv[1:] or parts:
        parts[part]()
        print()
