"""The circuit families beside Qiskit's level 3: two-qubit gates, their depth and CPU time.

`fez` routes on FakeFez's live couplers, `full` optimizes all-to-all, `greedy` sets the
Clifford and Pauli circuits against pytket's GreedyPauliSimp, and `home` adds up the public Toffoli
circuits. The peers' all-to-all counts are the recorded ones unless --peers runs them again.
"""

import argparse
import csv
import os
import resource
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import SHARED, qgibbs

# Qiskit reads these when it is imported, which only the functions below do.
os.environ |= {"RAYON_NUM_THREADS": "1", "QISKIT_PARALLEL": "FALSE"}

FAMILIES = SHARED / "families"
TARGETS = ["fez", "full", "greedy", "home"]


@dataclass(frozen=True)
class Result:
    gates: int
    depth: int
    seconds: float | None = None


def row(*cells: object) -> None:
    print(
        "|", " | ".join(f"{c:,}" if isinstance(c, int) else str(c) for c in cells), "|", flush=True
    )


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ours(path: Path, *flags: object) -> Result:
    """One run on one thread, with start-up and reading the file."""
    start = child_seconds()
    cost = qgibbs("optimize", path, "--threads", 1, *flags)["after"]
    return Result(cost["two_qubit_gates"], cost["two_qubit_depth"], child_seconds() - start)


def fez_flags() -> list[object]:
    from ibm_files import folder_of

    return ["--device", folder_of("fez")]


def level_3(target: str) -> Any:
    from ibm_files import fake_backend
    from qiskit.transpiler import Target, generate_preset_pass_manager

    if target == "full":
        return generate_preset_pass_manager(3, basis_gates=["u", "cx"], seed_transpiler=0)
    whole = fake_backend("fez").target
    live = Target(num_qubits=whole.num_qubits, dt=whole.dt, qubit_properties=whole.qubit_properties)
    for name in ["cz", "rz", "sx", "x", "measure"]:
        working = {qubits: p for qubits, p in whole[name].items() if name != "cz" or p.error < 1}
        live.add_instruction(whole.operation_from_name(name), working)
    return generate_preset_pass_manager(3, target=live, seed_transpiler=0)


def by_qiskit(manager: Any, path: Path) -> Result:
    """The time is that of the passes alone."""
    from qiskit import QuantumCircuit

    circuit = QuantumCircuit.from_qasm_file(str(path))
    start = time.process_time()
    done = manager.run(circuit)
    seconds = time.process_time() - start
    pairs = sum(step.operation.num_qubits == 2 for step in done.data)
    return Result(pairs, done.depth(lambda step: step.operation.num_qubits == 2), seconds)


def measured(path: Path, folder: Path) -> Path:
    """A copy that measures every qubit at its end."""
    text = path.read_text()
    register = next(line for line in text.splitlines() if line.startswith("qreg q["))
    copy = folder / path.name
    copy.write_text(f"{text}\n{register.replace('qreg q', 'creg c')}\nmeasure q -> c;\n")
    return copy


def recorded(prefixes: list[str]) -> list[dict[str, str]]:
    with (FAMILIES / "baseline.csv").open(newline="") as table:
        lines = list(csv.DictReader(table))
    return [line for line in lines if line["circuit"].startswith(tuple(prefixes or [""]))]


def families(target: str, arguments: argparse.Namespace, flags: list[str], folder: Path) -> None:
    manager = level_3(target) if arguments.peers or target == "fez" else None
    common = [*flags, *(fez_flags() if target == "fez" else [])]
    row(target, "gates", "Qiskit", "ratio", "depth", "Qiskit", "ratio", "CPU s", "Qiskit")
    row("---", *["--:"] * 8)
    races = []
    for line in recorded(arguments.only):
        name = line["circuit"]
        path = FAMILIES / f"{name}.qasm"
        path = measured(path, folder) if target == "fez" else path
        # Qiskit drops rotations of about this size unasked.
        we = ours(path, *common, *(["--approximate", "1e-4"] if name.startswith("qft") else []))
        if manager is None:
            they = Result(int(line[f"{target}_qiskit_gates"]), int(line[f"{target}_qiskit_depth"]))
        else:
            they = by_qiskit(manager, path)
        races.append((we, they))
        gates = we.gates, they.gates, f"{we.gates / they.gates:.2f}"
        depth = we.depth, they.depth, f"{we.depth / they.depth:.2f}"
        row(name, *gates, *depth, *(seconds_of([result]) for result in (we, they)))
    gate_ratios = [we.gates / they.gates for we, they in races]
    depth_ratios = [we.depth / they.depth for we, they in races]
    means = [f"{statistics.geometric_mean(ratios):.3f}" for ratios in (gate_ratios, depth_ratios)]
    times = [seconds_of(list(side)) for side in zip(*races, strict=True)]
    row("geometric mean; time in all", "", "", means[0], "", "", means[1], *times)
    row("worst", "", "", f"{max(gate_ratios):.2f}", "", "", f"{max(depth_ratios):.2f}", "", "")
    print()


def by_pytket(path: Path) -> Result:
    """The time is that of the pass alone. Its swaps at the end stay a renaming."""
    from pytket import OpType
    from pytket.passes import AutoRebase, GreedyPauliSimp
    from pytket.qasm.qasm import circuit_from_qasm

    circuit = circuit_from_qasm(path)
    start = time.process_time()
    GreedyPauliSimp().apply(circuit)
    seconds = time.process_time() - start
    AutoRebase({OpType.CX, OpType.TK1}).apply(circuit)
    return Result(circuit.n_2qb_gates(), circuit.depth_2q(), seconds)


def greedy(arguments: argparse.Namespace, flags: list[str]) -> None:
    row("with a permutation", "gates", "pytket", "depth", "pytket", "CPU s", "pytket")
    row("---", *["--:"] * 6)
    races = []
    for line in recorded(arguments.only):
        if not line["full_pytket_greedy_gates"]:
            continue
        path = FAMILIES / f"{line['circuit']}.qasm"
        we = ours(path, "--allow-permutation", *flags)
        known = Result(int(line["full_pytket_greedy_gates"]), int(line["full_pytket_greedy_depth"]))
        they = by_pytket(path) if arguments.peers else known
        races.append((we, they))
        times = seconds_of([we]), seconds_of([they])
        row(line["circuit"], we.gates, they.gates, we.depth, they.depth, *times)
    row("time in all", *[""] * 4, *(seconds_of(list(side)) for side in zip(*races, strict=True)))
    print()


def seconds_of(results: list[Result]) -> str:
    times = [result.seconds for result in results if result.seconds is not None]
    return f"{sum(times):.2f}" if times else "not run"


def home(flags: list[str], folder: Path) -> None:
    from circuit_baselines import baselines

    # The recorded totals leave this one out.
    public = [known for known in baselines() if known.path.stem != "mod_adder_1024"]
    paths = {known: known.write_unitary_part(folder) for known in public}
    plain = [ours(paths[known], *flags) for known in public if known.in_feynman_20]
    routed = [ours(path, *flags, *fez_flags()) for path in paths.values()]
    row("public circuits", "gates", "CPU s")
    row("---", "--:", "--:")
    for title, results in [("Feynman, all-to-all", plain), ("on Fez", routed)]:
        row(f"{len(results)} {title}", sum(r.gates for r in results), seconds_of(results))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other flags go to `qgibbs optimize`."
    )
    parser.add_argument("target", nargs="?", choices=TARGETS, help="default: all")
    parser.add_argument("--only", nargs="+", default=[], metavar="PREFIX", help="circuits by name")
    parser.add_argument("--peers", action="store_true", help="run the peers again, and time them")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        for target in [arguments.target] if arguments.target else TARGETS:
            if target == "home":
                home(flags, Path(folder))
            elif target == "greedy":
                greedy(arguments, flags)
            else:
                families(target, arguments, flags, Path(folder))


if __name__ == "__main__":
    main()
