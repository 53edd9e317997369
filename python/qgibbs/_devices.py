"""Whatever a user holds for a device, as the text that the native module loads."""

import json
import os
import statistics
from typing import Any

_ENTANGLERS = ("cz", "ecr", "cx")


def resolve(device: Any) -> str:
    """A name or a path as it is; a Qiskit backend or Target, or a Braket device, as JSON."""
    if isinstance(device, str | os.PathLike):
        return str(os.fspath(device))
    if isinstance(device, dict):
        return json.dumps(device)
    target = getattr(device, "target", device)
    if hasattr(target, "operation_names"):
        return json.dumps(_from_target(target, getattr(device, "name", None) or "the target"))
    capabilities = getattr(device, "properties", device)
    if hasattr(capabilities, "paradigm"):
        return str(capabilities.json())
    raise TypeError(
        "device must be a name, a path, a Qiskit backend or Target, or a Braket device, "
        f"not {type(device).__name__}"
    )


def _from_target(target: Any, name: str) -> dict[str, Any]:
    """A Qiskit Target as a device file of version 1."""
    offered = set(target.operation_names)
    entangler = next((gate for gate in _ENTANGLERS if gate in offered), None)
    if entangler is None or not {"rz", "sx", "x"} <= offered:
        raise ValueError(
            f"{name} has the gates {', '.join(sorted(offered))}, and qgibbs needs rz, sx, x and "
            "one of cz, ecr and cx"
        )
    if not target.num_qubits:
        raise ValueError(f"{name} does not say how many qubits it has")
    qubits = [(qubit,) for qubit in range(target.num_qubits)]
    # A gate that is listed for no qubits in particular runs on any.
    pairs = [pair for pair in target[entangler] if pair is not None]
    coherence = [getattr(each, "t2", None) for each in target.qubit_properties or []]
    figures = {
        "couplers": pairs or None,
        "one_qubit_error": _filled(_figures(target, "sx", qubits, "error")),
        "two_qubit_error": _filled(_figures(target, entangler, pairs, "error")),
        "readout_error": _filled(_figures(target, "measure", qubits, "error")),
        "t2_seconds": _filled([seconds or None for seconds in coherence]),
        "one_qubit_seconds": _median(_figures(target, "sx", qubits, "duration")) or None,
        "two_qubit_seconds": _median(_figures(target, entangler, pairs, "duration")) or None,
        "readout_seconds": _median(_figures(target, "measure", qubits, "duration")) or None,
    }
    return {
        "version": 1,
        "name": name,
        "gates": f"ibm-{entangler}",
        "qubits": target.num_qubits,
        "dead_qubits": _cut_off(target, pairs) if pairs else [],
        "dynamic": "if_else" in offered,
        **{key: value for key, value in figures.items() if value is not None},
    }


def _figures(target: Any, gate: str, places: list[Any], figure: str) -> list[float | None]:
    properties = target[gate] if gate in target.operation_names else {}
    return [getattr(properties.get(place), figure, None) for place in places]


def _median(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None


def _filled(values: list[float | None]) -> list[float] | None:
    usual = _median(values)
    return None if usual is None else [usual if value is None else value for value in values]


def _cut_off(target: Any, pairs: list[tuple[int, int]]) -> list[int]:
    """The qubits outside the largest connected group; a live Target omits faulty couplers."""
    import rustworkx

    graph = rustworkx.PyGraph()
    graph.add_nodes_from(range(target.num_qubits))
    graph.extend_from_edge_list(pairs)
    largest = max(rustworkx.connected_components(graph), key=len)
    return [qubit for qubit in range(target.num_qubits) if qubit not in largest]
