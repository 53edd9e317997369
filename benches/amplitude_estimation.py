"""One Grover iteration of examples/mean.py, built from our parts, Qiskit's and Qualtran's.

Qualtran needs an older pandas, so it runs in the interpreter that QUALTRAN_PYTHON names.
"""

import json
import os
import subprocess
import sys
from typing import Any

import numpy as np

SHAPES = [(6, 4), (8, 8)]


def table_of(n: int, bits: int) -> Any:
    return np.random.default_rng(0).integers(0, 2**bits, 2**n)


def oracle_around(lookup: Any, n: int, bits: int) -> Any:
    """On the address, the coin, the entry, the carry and ancillas."""
    from qiskit import QuantumCircuit
    from qiskit.synthesis import adder_ripple_c04

    carry, spare = n + 2 * bits, lookup.num_qubits - n - bits
    add = QuantumCircuit(carry + 1 + max(1, spare))
    add.append(lookup, [*range(n), *range(n + bits, carry), *range(carry + 1, carry + 1 + spare)])
    add.compose(adder_ripple_c04(bits, kind="half"), range(n, carry + 2), inplace=True)
    oracle = add.copy()
    oracle.z(carry)
    return oracle.compose(add.inverse())


def ours(n: int, bits: int) -> list[int]:
    import qgibbs

    def cost(level: int, dynamic: bool) -> Any:
        spec = {"bits": bits, "values": table_of(n, bits)}
        lookup = qgibbs.compile("lookup", spec, level=level).to_qiskit(as_gate=True)
        search = {"size": 2 ** (n + bits), "oracle": oracle_around(lookup, n, bits)}
        return qgibbs.compile("grover", search, iterations=1, level=level, dynamic=dynamic).cost

    # Unoptimized, the ANDs stay whole, so that measurement can undo them as it does Qualtran's.
    for_t = cost(0, dynamic=True)
    assert for_t["rotations"] == 0
    return [cost(2, dynamic=False)["two_qubit_gates"], for_t["t_gates"]]


def qiskits(n: int, bits: int) -> list[int]:
    """Qiskit has no lookup, so each entry is a multi-controlled X onto a flag, copied out."""
    from qiskit import QuantumCircuit, transpile
    from qiskit.circuit.library import grover_operator

    lookup = QuantumCircuit(2 * n + bits)
    for address, value in enumerate(table_of(n, bits)):
        if targets := [n + bit for bit in range(bits) if value >> bit & 1]:
            lookup.mcx(list(range(n)), n + bits, ctrl_state=address)
            lookup.cx(n + bits, targets)
            lookup.mcx(list(range(n)), n + bits, ctrl_state=address)
    step = grover_operator(oracle_around(lookup, n, bits), reflection_qubits=range(n + bits))
    wide = QuantumCircuit(step.num_qubits + n + bits).compose(step)
    basis = ["cx", "h", "s", "sdg", "t", "tdg", "x", "z"]
    for_t = transpile(wide, basis_gates=basis, optimization_level=2).count_ops()
    for_cx = transpile(wide, basis_gates=["cx", "u"], optimization_level=2).count_ops()
    return [for_cx["cx"], for_t["t"] + for_t["tdg"]]


def qualtrans(n: int, bits: int) -> list[int]:
    """T gates as Qualtran counts them. For CX, an AND and its undoing count 3 each, as ours do."""
    from qualtran import QUInt
    from qualtran.bloqs.arithmetic.comparison import LinearDepthHalfGreaterThan
    from qualtran.bloqs.data_loading.qrom import QROM
    from qualtran.bloqs.reflections.reflection_using_prepare import ReflectionUsingPrepare
    from qualtran.resource_counting import QECGatesCost, get_cost_value

    lookup = QROM.build_from_data(table_of(n, bits), target_bitsizes=(bits,))
    compare = LinearDepthHalfGreaterThan(QUInt(bits))
    reflect = ReflectionUsingPrepare.reflection_around_zero([n + bits])
    blocks = [lookup, compare, compare.adjoint(), lookup, reflect]
    weights = {"CNOT": 1, "CZ": 1, "And": 3, "Toffoli": 6}
    cx = 0
    for block in blocks:
        _, leaves = block.call_graph(keep=lambda leaf: type(leaf).__name__ in weights)
        cx += sum(weights.get(type(leaf).__name__, 0) * count for leaf, count in leaves.items())
    t = sum(get_cost_value(block, QECGatesCost()).total_t_count() for block in blocks)
    return [int(cx), int(t)]


if __name__ == "__main__":
    if sys.argv[1:] == ["qualtran"]:
        print(json.dumps([qualtrans(*shape) for shape in SHAPES]))
        sys.exit()
    peer = [os.environ.get("QUALTRAN_PYTHON", sys.executable), __file__, "qualtran"]
    print("| Table | qgibbs CX | T | Qiskit CX | T | Qualtran CX | T |\n|---" + "|--:" * 6 + "|")
    for (n, bits), theirs in zip(SHAPES, json.loads(subprocess.check_output(peer)), strict=True):
        counts = [*ours(n, bits), *qiskits(n, bits), *theirs]
        print(f"| {2**n}×{bits} | " + " | ".join(f"{count:,}" for count in counts) + " |")
