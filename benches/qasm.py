"""Reading a million gates, beside Qiskit. Our time includes starting the program and counting."""

import random
import tempfile
from pathlib import Path

from harness import best_time, qgibbs
from qiskit import qasm2

GATES = 1_000_000
QUBITS = 100


def random_circuit() -> str:
    rng = random.Random(0)
    lines = ['OPENQASM 2.0;\ninclude "qelib1.inc";', f"qreg q[{QUBITS}];"]
    for _ in range(GATES):
        a, b = rng.sample(range(QUBITS), 2)
        turn = f"rz({rng.uniform(-3, 3):.15f}) q[{a}];"
        lines.append(rng.choice([f"cx q[{a}],q[{b}];", f"cx q[{b}],q[{a}];", f"h q[{a}];", turn]))
    return "\n".join(lines)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "million.qasm"
        path.write_text(random_circuit())
        ours = best_time(lambda: qgibbs("count", path))
        theirs = best_time(lambda: qasm2.load(path))
    print("| Gates | `qgibbs count` | `qiskit.qasm2.load` | Ratio |\n|---|---|---|---|")
    print(f"| {GATES:,} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
