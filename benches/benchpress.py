"""Counts and CPU time of `optimize` beside Qiskit's level 2, on one thread in one run.

`benchpress` and `families` are routed on ibm-fez, which Qiskit sees as FakeFez's coupling map with
no calibration. `all-to-all` has two long Toffoli circuits. Both sides' times include reading the
file, and ours starting the program and writing the result.
"""

import argparse
import json
import statistics
import tempfile
import time
from dataclasses import astuple
from functools import cache
from pathlib import Path
from typing import Any

from families import Result, ours, row
from harness import SHARED

SUITES = {
    "benchpress": sorted((SHARED / "benchpress").glob("*.qasm")),
    "families": sorted((SHARED / "families").glob("*.qasm")),
    "all-to-all": [SHARED / f"qasm/feynman/{name}.qasm" for name in ("hwb8", "gf2^64_mult")],
}
# A run shorter than this is repeated, and the quickest counts.
STEADY_SECONDS = 0.3
REPEATS = 3


@cache
def level_2(routed: bool) -> Any:
    from ibm_files import fake_backend
    from qiskit.transpiler import generate_preset_pass_manager

    if not routed:
        return generate_preset_pass_manager(2, basis_gates=["u", "cx"], seed_transpiler=0)
    couplers = fake_backend("fez").coupling_map
    gates = ["cz", "rz", "sx", "x"]
    return generate_preset_pass_manager(
        2, coupling_map=couplers, basis_gates=gates, seed_transpiler=0
    )


def by_qiskit(path: Path, routed: bool) -> Result:
    from qiskit import QuantumCircuit

    def is_pair(step: Any) -> bool:
        return bool(step.operation.num_qubits == 2 and step.operation.name != "barrier")

    manager = level_2(routed)
    start = time.process_time()
    done = manager.run(QuantumCircuit.from_qasm_file(str(path)))
    seconds = time.process_time() - start
    return Result(sum(map(is_pair, done.data)), done.depth(is_pair), seconds)


def quickest(run: Any, *arguments: object) -> Result:
    results: list[Result] = [run(*arguments)]
    while len(results) < REPEATS and (results[0].seconds or 0) < STEADY_SECONDS:
        results.append(run(*arguments))
    return min(results, key=lambda result: result.seconds or 0)


def compare(suite: str, only: list[str], flags: list[str], known: dict[str, Any]) -> None:
    routed = suite != "all-to-all"
    row(suite, "gates", "Qiskit", "ratio", "depth", "Qiskit", "ratio", "CPU s", "Qiskit", "ratio")
    row("---", *["--:"] * 9)
    ratios = []
    for path in SUITES[suite]:
        if not path.name.startswith(tuple(only or [""])):
            continue
        key = f"{suite}/{path.stem}"
        if key not in known:
            known[key] = astuple(quickest(by_qiskit, path, routed))
        with tempfile.TemporaryDirectory() as folder:
            device = ["--device", "ibm-fez"] if routed else []
            we = quickest(ours, path, *device, "-o", Path(folder) / "out.qasm", *flags)
        pairs = list(zip(astuple(we), known[key], strict=True))
        ratios.append([own / peer for own, peer in pairs])
        shown = [(own, peer, own / peer) for own, peer in pairs]
        row(path.stem, *(c if isinstance(c, int) else f"{c:.3f}" for three in shown for c in three))
    summaries: dict[str, Any] = {"geometric mean": statistics.geometric_mean, "worst": max}
    for title, summary in summaries.items():
        columns = zip(*ratios, strict=True)
        row(title, *(cell for column in columns for cell in ("", "", f"{summary(column):.3f}")))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other flags, such as --level, go to `qgibbs optimize`."
    )
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--only", nargs="+", default=[], metavar="PREFIX", help="circuits by name")
    parser.add_argument("--cache", type=Path, help="a file that keeps Qiskit's figures")
    arguments, flags = parser.parse_known_args()
    stored = arguments.cache
    known = json.loads(stored.read_text()) if stored and stored.exists() else {}
    for suite in arguments.suite:
        compare(suite, arguments.only, flags, known)
    if stored:
        stored.write_text(json.dumps(known))


if __name__ == "__main__":
    main()
