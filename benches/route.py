"""Routing on IBM's Fez, beside Qiskit's level 3: CZ and CPU time on one thread."""

import csv
import tempfile
import time
from pathlib import Path
from typing import Any

from families import child_seconds, row
from harness import SHARED, qgibbs
from ibm_files import fake_backend, folder_of
from qiskit import QuantumCircuit, qasm2
from qiskit.transpiler import generate_preset_pass_manager
from qiskit.transpiler.passes import RemoveBarriers

FEZ = folder_of("fez")
LEVEL_3 = generate_preset_pass_manager(3, fake_backend("fez"), seed_transpiler=0)
SPECS = ["lookup_16x4", "lookup_64x4", "lookup_64x8", "lookup_256x1", "lookup_256x8", "gibbs_small"]

Race = tuple[int, float, int, float]


def race(circuit: Any, *arguments: object) -> Race:
    """CZ and seconds for our command, start-up and files included, and for Qiskit on `circuit`."""
    before = child_seconds()
    report = qgibbs(*arguments, "--device", FEZ, "--threads", 1)
    seconds, start = child_seconds() - before, time.process_time()
    theirs = LEVEL_3.run(circuit).count_ops().get("cz", 0)
    ours = report.get("after", report.get("cost"))["two_qubit_gates"]
    return ours, seconds, theirs, time.process_time() - start


def table(title: str, races: dict[str, Race]) -> None:
    row(title, "qgibbs CZ", "Qiskit CZ", "ratio", "qgibbs s", "Qiskit s")
    row(*["---"] * 6)
    totals = tuple(sum(column) for column in zip(*races.values(), strict=True))
    for name, (ours, our_time, theirs, their_time) in [*races.items(), ("all", totals)]:
        row(name, ours, theirs, f"{ours / theirs:.2f}", f"{our_time:.2f}", f"{their_time:.2f}")
    print()


def public_circuits(scratch: Path) -> None:
    with open(SHARED / "qasm/baseline.csv", newline="") as baseline:
        files = [line["file"] for line in csv.DictReader(baseline)]
    races = {}
    # The baseline's total leaves this one out.
    files.remove("feynman/mod_adder_1024.qasm")
    for file in files:
        circuit = RemoveBarriers()(QuantumCircuit.from_qasm_file(str(SHARED / "qasm" / file)))
        circuit.remove_final_measurements()
        qasm2.dump(circuit, scratch / "in.qasm")
        races[file] = race(circuit, "optimize", scratch / "in.qasm", "-o", scratch / "out.qasm")
    table("public circuit", races)


def own_circuits(scratch: Path) -> None:
    """Qiskit routes the circuit that we write without a device."""
    races = {}
    for spec in SPECS:
        kind = spec.split("_")[0]
        command = "compile", kind, SHARED / f"specs/{spec}.json", "-o", scratch / "out.qasm"
        qgibbs(*command, "--format", "qasm2")
        races[spec] = race(qasm2.load(scratch / "out.qasm"), *command)
    table("our circuit", races)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        public_circuits(Path(folder))
        own_circuits(Path(folder))
