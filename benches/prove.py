"""The share of compiled circuits that is proved, and the CPU time, beside MQT QCEC.

A pair is a circuit and what `optimize` makes of it all-to-all, both without measurements. Ours are
`verify` with the certificate and with no hints. QCEC runs its default checkers in a process of its
own, and only an answer of `equivalent`, up to a phase, counts as a proof.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from families import row
from harness import BINARY, SHARED, qgibbs
from qiskit import QuantumCircuit, qasm2

QCEC = """
import sys, time
from mqt import qcec
from qiskit import QuantumCircuit
pair = [QuantumCircuit.from_qasm_file(path) for path in sys.argv[1:3]]
start = time.process_time()
import resource
limit = int(start + float(sys.argv[3])) + 1
resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
print(qcec.verify(*pair).equivalence.name, time.process_time() - start)
"""


def by_qcec(pair: list[Path], limit: float) -> tuple[bool, float]:
    command = [sys.executable, "-c", QCEC, *map(str, pair), str(limit)]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, check=False, timeout=30 + limit
        )
    except subprocess.TimeoutExpired:
        return False, limit
    words = done.stdout.split()
    if len(words) != 2:
        return False, limit
    return words[0] in ("equivalent", "equivalent_up_to_global_phase"), float(words[1])


def by_verify(*arguments: object) -> tuple[bool, float]:
    def spent() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    start, command = spent(), [str(BINARY), "verify", *map(str, arguments), "--json"]
    found = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return found["verdict"] == "equivalent" and found["exact"], spent() - start


def compare(path: Path, folder: Path, limit: float) -> list[tuple[bool, float]]:
    circuit = QuantumCircuit.from_qasm_file(str(path))
    circuit.remove_final_measurements()
    first, second, saved = (folder / name for name in ("a.qasm", "b.qasm", "proof.json"))
    first.write_text(qasm2.dumps(circuit))
    qgibbs("optimize", first, "--format", "qasm2", "-o", second, "--certificate", saved)
    return [
        by_verify(first, second, "--certificate", saved),
        by_verify(first, second),
        by_qcec([first, second], limit),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=float, default=10, help="QCEC's CPU seconds for a pair")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth circuit")
    arguments = parser.parse_args()
    paths = [
        path for suite in ("benchpress", "families") for path in (SHARED / suite).glob("*.qasm")
    ]
    row("circuit", "certificate", "CPU s", "no hints", "CPU s", "QCEC", "CPU s")
    row("---", *["--:"] * 6)
    results = []
    for path in sorted(paths)[:: arguments.every]:
        with tempfile.TemporaryDirectory() as folder:
            results.append(compare(path, Path(folder), arguments.limit))
        shown = [
            ("proved" if proved else "no", f"{seconds:.2f}") for proved, seconds in results[-1]
        ]
        row(path.stem, *(cell for pair in shown for cell in pair))
    totals = [map(sum, zip(*column, strict=True)) for column in zip(*results, strict=True)]
    shown = [(f"{proved} of {len(results)}", f"{seconds:.1f}") for proved, seconds in totals]
    row("all", *(cell for pair in shown for cell in pair))


if __name__ == "__main__":
    main()
