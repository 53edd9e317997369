"""CX counts and times of `optimize` beside Qiskit and pytket.

The peers' counts come from the recorded baselines. Qiskit is timed in the same run, and pytket,
which takes minutes, only with --pytket.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from circuit_baselines import Baseline, baselines
from harness import best_time, qgibbs
from pytket.passes import DecomposeBoxes, FullPeepholeOptimise
from pytket.qasm.qasm import circuit_from_qasm
from qiskit import transpile

T = TypeVar("T")


def optimize(path: Path, level: int) -> int:
    result = qgibbs("optimize", path, "--level", level, "--threads", 1)
    return int(result["after"]["two_qubit_gates"])


def timed(job: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def run_qiskit(row: Baseline) -> float:
    job = partial(transpile, row.unitary_part(), basis_gates=["u", "cx"], optimization_level=3)
    return best_time(job)


def run_pytket(path: Path) -> None:
    circuit = circuit_from_qasm(path)
    DecomposeBoxes().apply(circuit)
    FullPeepholeOptimise().apply(circuit)


def compare(folder: Path, with_pytket: bool) -> None:
    print("| Circuit | Input | Qiskit | pytket | Published | Level 1 | Level 2 | Level 3 |")
    print("|---|" + "---:|" * 7)
    totals = [0] * 7
    seconds = dict.fromkeys(["Level 1", "Level 2", "Level 3", "Qiskit level 3"], 0.0)
    for row in baselines():
        path = row.write_unitary_part(folder)
        runs = [timed(partial(optimize, path, level)) for level in (1, 2, 3)]
        counts = [row.input_cx, row.qiskit_cx, row.pytket_cx, row.published_cx]
        counts += [count for count, _ in runs]
        print(f"| {row.path.stem} | " + " | ".join(str(count or "") for count in counts) + " |")
        if not row.in_feynman_20:
            continue
        totals = [total + (count or 0) for total, count in zip(totals, counts, strict=True)]
        for level, (_, spent) in enumerate(runs, 1):
            seconds[f"Level {level}"] += spent
        seconds["Qiskit level 3"] += run_qiskit(row)
        if with_pytket:
            seconds["pytket"] = seconds.get("pytket", 0.0) + timed(partial(run_pytket, path))[1]
    print("| **The 20 feynman circuits** | " + " | ".join(f"**{n}**" for n in totals) + " |")
    print("\n| The 20 feynman circuits | Seconds | Against level 2 |\n|---|---:|---:|")
    for name, spent in seconds.items():
        print(f"| {name} | {spent:.2f} | {spent / seconds['Level 2']:.2f} |")


def scale(folder: Path) -> None:
    print("\n| Random gates on 30 qubits | Level 1, seconds | Level 2, seconds |\n|---:|---:|---:|")
    rng = random.Random(0)
    for size in (10_000, 100_000, 1_000_000):
        lines = ['OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[30];']
        for name, arity in rng.choices([("h", 1), ("t", 1), ("cx", 2), ("ccx", 3)], k=size):
            lines.append(f"{name} {','.join(f'q[{q}]' for q in rng.sample(range(30), arity))};")
        path = folder / "random.qasm"
        path.write_text("\n".join(lines))
        spent = [timed(partial(optimize, path, level))[1] for level in (1, 2)]
        print(f"| {size:,} | {spent[0]:.3f} | {spent[1]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pytket", action="store_true", help="time pytket too")
    parser.add_argument("--scale", action="store_true", help="time long random circuits instead")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.scale:
            scale(Path(folder))
        else:
            compare(Path(folder), arguments.pytket)


if __name__ == "__main__":
    main()
