"""The share of compiled circuits that is proved, and what the proof costs.

`share` compiles each circuit with the proof and without, `growth` does so for ever longer random
circuits, and `qcec` gives `verify` and MQT QCEC the same pairs. A pair is a circuit and what
`optimize` makes of it all-to-all, both without measurements. QCEC runs its default checkers in a
process of its own, and only an answer of `equivalent`, up to a phase, counts as a proof.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from families import child_seconds, row
from harness import SHARED, qgibbs
from qiskit import QuantumCircuit, qasm2

TARGETS: dict[str, list[object]] = {"all-to-all": [], "ibm-fez": ["--device", "ibm-fez"]}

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


def timed(*arguments: object) -> tuple[Any, float]:
    start = child_seconds()
    return qgibbs(*arguments, codes=(0, 1)), child_seconds() - start


def by_verify(*arguments: object) -> tuple[bool, float]:
    found, seconds = timed("verify", *arguments)
    return found["verdict"] == "equivalent" and found["exact"], seconds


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


def beside_qcec(paths: list[Path], limit: float) -> None:
    row("circuit", "certificate", "CPU s", "no hints", "CPU s", "QCEC", "CPU s")
    row("---", *["--:"] * 6)
    results = []
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            results.append(compare(path, Path(folder), limit))
        shown = [
            ("proved" if proved else "no", f"{seconds:.2f}") for proved, seconds in results[-1]
        ]
        row(path.stem, *(cell for pair in shown for cell in pair))
    totals = [map(sum, zip(*column, strict=True)) for column in zip(*results, strict=True)]
    shown = [(f"{proved} of {len(results)}", f"{seconds:.1f}") for proved, seconds in totals]
    row("all", *(cell for pair in shown for cell in pair))


def with_and_without(path: Path, flags: list[object], repeats: int) -> tuple[Any, float, float]:
    """The proof, and the least CPU seconds of `optimize` with it and without."""
    command = ["optimize", path, *flags, "--threads", 1]
    runs = [(timed(*command), timed(*command, "--no-proof")) for _ in range(repeats)]
    proving, plain = (min(run[side][1] for run in runs) for side in (0, 1))
    return runs[0][0][0]["proof"], proving, plain


def share(paths: list[Path], levels: list[int]) -> None:
    row("Level", "Target", "Proved", "Largest distance", "CPU s", "Ratio", "Over 1.25", "Worst")
    row("--:", "---", *["--:"] * 5, "---")
    for level, (target, flags) in product(levels, TARGETS.items()):
        proofs, costs, totals = [], {}, [0.0, 0.0]
        for path in paths:
            options = [*flags, "--level", level]
            # Short runs are the noisy ones, and at level 3 the noise is far more than the proof.
            if level == 3:
                proofs.append(qgibbs("optimize", path, *options)["proof"])
                continue
            proof, proving, plain = with_and_without(path, options, 5 if level == 1 else 1)
            proofs.append(proof)
            costs[path.stem], totals = proving / plain, [totals[0] + proving, totals[1] + plain]
        distances = [proof["distance"] for proof in proofs if proof["proved"]]
        cells = [level, target, f"{len(distances)} of {len(paths)}", f"{max(distances):.1e}"]
        if costs:
            worst = max(costs, key=costs.__getitem__)
            cells += [
                f"{totals[0]:.1f} and {totals[1]:.1f}",
                f"{geometric_mean(costs.values()):.2f}",
            ]
            cells += [sum(cost > 1.25 for cost in costs.values()), f"{costs[worst]:.2f}, {worst}"]
        row(*cells)


def growth() -> None:
    row("Gates", "CPU s without the proof", "The proof", "µs a gate")
    row(*["--:"] * 4)
    for size in [10_000, 100_000, 1_000_000]:
        draw = random.Random(size)
        lines = ['OPENQASM 2.0; include "qelib1.inc"; qreg q[100];']
        for _ in range(size):
            a, b = draw.sample(range(100), 2)
            turn = f"rz({draw.uniform(-3, 3)}) q[{a}];"
            lines.append(draw.choice([f"cx q[{a}],q[{b}];", f"h q[{a}];", f"t q[{a}];", turn]))
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "random.qasm")).write_text("\n".join(lines))
            proof, proving, plain = with_and_without(path, ["--level", 1], 3)
        assert proof["proved"], proof
        added = proving - plain
        row(size, f"{plain:.3f}", f"{added:.3f}", f"{1e6 * added / size:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["share", "growth", "qcec"])
    parser.add_argument("--levels", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--limit", type=float, default=10, help="QCEC's CPU seconds for a pair")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth circuit")
    arguments = parser.parse_args()
    suites = [SHARED / "benchpress", SHARED / "families"]
    paths = sorted(path for suite in suites for path in suite.glob("*.qasm"))[:: arguments.every]
    match arguments.part:
        case "share":
            share(paths, arguments.levels)
        case "growth":
            growth()
        case _:
            beside_qcec(paths, arguments.limit)


if __name__ == "__main__":
    main()
