"""The public circuits on which the optimizer is judged, with their peers' CX counts."""

import csv
from dataclasses import dataclass
from pathlib import Path

from harness import SHARED
from qiskit import QuantumCircuit, qasm2


@dataclass(frozen=True)
class Baseline:
    path: Path
    input_cx: int
    qiskit_cx: int
    pytket_cx: int | None
    published_cx: int | None

    @property
    def in_feynman_20(self) -> bool:
        return self.published_cx is not None and self.pytket_cx is not None

    @property
    def best_peer_cx(self) -> int:
        return min(self.qiskit_cx, self.pytket_cx or self.qiskit_cx)

    def unitary_part(self) -> QuantumCircuit:
        """The circuit without measurements and barriers, as the peers were given it."""
        circuit = QuantumCircuit.from_qasm_file(str(self.path))
        bare = QuantumCircuit(circuit.num_qubits)
        for step in circuit.data:
            if step.operation.name not in ("measure", "barrier"):
                bare.append(step.operation, [circuit.find_bit(q).index for q in step.qubits])
        return bare

    def write_unitary_part(self, folder: Path) -> Path:
        path = folder / self.path.name
        path.write_text(qasm2.dumps(self.unitary_part()))
        return path


def baselines() -> list[Baseline]:
    with (SHARED / "qasm/baseline.csv").open() as table:
        return [
            Baseline(
                SHARED / "qasm" / row["file"],
                int(row["input_cx"]),
                int(row["qiskit_o3_cx"]),
                int(row["pytket_cx"]) if row["pytket_cx"] else None,
                int(row["best_published_cx"]) if row["best_published_cx"] else None,
            )
            for row in csv.DictReader(table)
        ]
