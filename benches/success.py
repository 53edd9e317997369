"""Estimated success of the circuit families on calibrated Herons, beside Qiskit's level 3.

Every qubit is measured at the end. Both results are scored alike, from the backend's Target.
Circuits on which Qiskit's is below 1e-6 are noise either way, and are left out.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from families import FAMILIES, measured, recorded, row
from harness import qgibbs
from ibm_files import estimated_success, fake_backend, folder_of
from qiskit import QuantumCircuit, qasm2
from qiskit.transpiler import generate_preset_pass_manager

MACHINES = ["kingston", "fez", "marrakesh"]
NOISE = 1e-6


def compare(machine: str, only: list[str], known: dict[str, float], folder: Path) -> None:
    backend = fake_backend(machine)
    manager = generate_preset_pass_manager(3, backend, seed_transpiler=0)
    row(machine, "success", "Qiskit", "ratio")
    row("---", *["--:"] * 3)
    ratios = []
    for line in recorded(only):
        name, out = line["circuit"], folder / "out.qasm"
        path = measured(FAMILIES / f"{name}.qasm", folder)
        if (key := f"{machine}/{name}") not in known:
            routed = manager.run(QuantumCircuit.from_qasm_file(str(path)))
            known[key] = estimated_success(routed, backend.target)
        if known[key] > NOISE:
            qgibbs("optimize", path, "--device", folder_of(machine), "--format", "qasm2", "-o", out)
            ours = estimated_success(qasm2.load(out), backend.target)
            ratios.append(ours / known[key])
            row(name, f"{ours:.2e}", f"{known[key]:.2e}", f"{ratios[-1]:.2f}")
    row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}")
    row("worst", "", "", f"{min(ratios):.2f}")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machines", nargs="+", default=MACHINES, metavar="NAME")
    parser.add_argument("--only", nargs="+", default=[], metavar="PREFIX", help="circuits by name")
    parser.add_argument("--cache", type=Path, help="a file that keeps Qiskit's figures")
    arguments = parser.parse_args()
    stored = arguments.cache
    known = json.loads(stored.read_text()) if stored and stored.exists() else {}
    with tempfile.TemporaryDirectory() as folder:
        for machine in arguments.machines:
            compare(machine, arguments.only, known, Path(folder))
            if stored:
                stored.write_text(json.dumps(known))


if __name__ == "__main__":
    main()
