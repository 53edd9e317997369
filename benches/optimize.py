"""CX counts and CPU times of `optimize` beside Qiskit and pytket.

The peers' counts come from the recorded baselines. Qiskit is timed in the same run, and pytket,
which takes minutes, only with --pytket.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from circuit_baselines import Baseline, baselines
from harness import with_usage
from pytket.passes import DecomposeBoxes, FullPeepholeOptimise
from pytket.qasm.qasm import circuit_from_qasm
from qiskit import transpile

# Qiskit reads this when it first starts its threads.
os.environ["RAYON_NUM_THREADS"] = "1"


def optimize(path: Path, *flags: object) -> tuple[int, float, float]:
    """The CX, the CPU seconds and the peak megabytes of a run on one thread."""
    result, seconds, megabytes = with_usage("optimize", path, "--threads", 1, *flags)
    return result["after"]["two_qubit_gates"], seconds, megabytes


def seconds_of(job: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    job(*arguments, **options)
    return time.process_time() - start


def run_qiskit(row: Baseline) -> float:
    options = {"basis_gates": ["u", "cx"], "optimization_level": 3}
    return min(seconds_of(transpile, row.unitary_part(), **options) for _ in range(3))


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
        runs = [optimize(path, "--level", level) for level in (1, 2, 3)]
        counts = [row.input_cx, row.qiskit_cx, row.pytket_cx, row.published_cx]
        counts += [count for count, _, _ in runs]
        print(f"| {row.path.stem} | " + " | ".join(str(count or "") for count in counts) + " |")
        if not row.in_feynman_20:
            continue
        totals = [total + (count or 0) for total, count in zip(totals, counts, strict=True)]
        for level, (_, spent, _) in enumerate(runs, 1):
            seconds[f"Level {level}"] += spent
        seconds["Qiskit level 3"] += run_qiskit(row)
        if with_pytket:
            seconds["pytket"] = seconds.get("pytket", 0.0) + seconds_of(run_pytket, path)
    print("| **The 20 feynman circuits** | " + " | ".join(f"**{n}**" for n in totals) + " |")
    print("\n| The 20 feynman circuits | Seconds | Against level 2 |\n|---|---:|---:|")
    for name, spent in seconds.items():
        print(f"| {name} | {spent:.2f} | {spent / seconds['Level 2']:.2f} |")


def random_gates(size: int) -> list[str]:
    rng = random.Random(0)
    lines = ["qreg q[30];"]
    for name, arity in rng.choices([("h", 1), ("t", 1), ("cx", 2), ("ccx", 3)], k=size):
        lines.append(f"{name} {','.join(f'q[{q}]' for q in rng.sample(range(30), arity))};")
    return lines


def ising_chain(size: int) -> list[str]:
    """Three Trotter steps, each with the even couplings, the odd ones and a field."""
    order = [*range(0, size - 1, 2), *range(1, size - 1, 2)]
    couplings = [f"cx q[{q}],q[{q + 1}]; rz(0.3) q[{q + 1}]; cx q[{q}],q[{q + 1}];" for q in order]
    return [f"qreg q[{size}];", *[*couplings, "rx(0.2) q;"] * 3]


def scale(folder: Path) -> None:
    print("| Circuit | Size | CX | CPU seconds | Peak MB |\n|---|---:|---:|---:|---:|")
    for title, build, sizes in [
        ("Random gates on 30 qubits", random_gates, (10_000, 100_000, 1_000_000)),
        ("Qubits of an Ising chain", ising_chain, (1_000, 10_000, 100_000)),
    ]:
        for size in sizes:
            path = folder / "long.qasm"
            path.write_text("\n".join(['OPENQASM 2.0;\ninclude "qelib1.inc";', *build(size)]))
            gates, seconds, megabytes = optimize(path, "-o", folder / "out.qasm")
            print(
                f"| {title} | {size:,} | {gates:,} | {seconds:.2f} | {megabytes:.0f} |", flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pytket", action="store_true", help="time pytket too")
    parser.add_argument("--scale", action="store_true", help="time long and wide circuits instead")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.scale:
            scale(Path(folder))
        else:
            compare(Path(folder), arguments.pytket)


if __name__ == "__main__":
    main()
