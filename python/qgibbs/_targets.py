"""A Qiskit Target as a device file of version 1."""

import statistics
import warnings
from itertools import pairwise
from typing import Any

_ENTANGLERS = ("cz", "ecr", "cx")
# The error given to a dead part that must be used: the router still avoids it where it can.
_NEARLY_DEAD = 0.9


def has_our_gates(target: Any) -> bool:
    offered = set(target.operation_names)
    return {"rz", "sx", "x"} <= offered and not offered.isdisjoint(_ENTANGLERS)


def mixes_gates(target: Any) -> bool:
    """Whether no one two-qubit gate reaches all the qubits that they reach together."""
    joined = _couplers(target)
    together = [pair for pairs in joined.values() for pair in pairs]
    reach = max((len(_largest_group(target, pairs)) for pairs in joined.values()), default=0)
    return len(joined) > 1 and reach < len(_largest_group(target, together))


def device_file(target: Any, name: str, *, translated: bool) -> dict[str, Any]:
    """If Qiskit has the result `translated`, one gate stands for those of every coupler."""
    offered = set(target.operation_names)
    if not has_our_gates(target):
        raise ValueError(
            f"{name} has the gates {', '.join(sorted(offered))}, and qgibbs needs rz, sx, x and "
            "one of cz, ecr and cx"
        )
    if not target.num_qubits:
        raise ValueError(f"{name} does not say how many qubits it has")
    joined = _couplers(target)
    entangler = max(joined, key=lambda gate: len(_largest_group(target, joined[gate])))
    is_mixed = mixes_gates(target)
    gates = list(joined) if is_mixed and translated else [entangler]
    pairs = [pair for gate in gates for pair in joined[gate]]
    reached = _largest_group(target, pairs)
    if is_mixed and not translated:
        warnings.warn(
            f"{name} mixes {' and '.join(joined)}, and {entangler} alone joins {len(reached)} of "
            f"its {target.num_qubits} qubits; qgibbs.qiskit.pass_manager uses them all",
            stacklevel=5,
        )

    def of_couplers(figure: str) -> list[float | None]:
        return [each for gate in gates for each in _figures(target, gate, joined[gate], figure)]

    qubits = [(qubit,) for qubit in range(target.num_qubits)]
    coherence = [getattr(each, "t2", None) for each in target.qubit_properties or []]
    figures = {
        "couplers": pairs or None,
        "one_qubit_error": _filled(_figures(target, "sx", qubits, "error")),
        "two_qubit_error": _filled(of_couplers("error")),
        "readout_error": _filled(_figures(target, "measure", qubits, "error")),
        "t2_seconds": _filled([seconds or None for seconds in coherence]),
        "one_qubit_seconds": _median(_figures(target, "sx", qubits, "duration")) or None,
        "two_qubit_seconds": _median(of_couplers("duration")) or None,
        "readout_seconds": _median(_figures(target, "measure", qubits, "duration")) or None,
    }
    return {
        "version": 1,
        "name": name,
        "gates": f"ibm-{entangler}",
        "qubits": target.num_qubits,
        # A live Target omits faulty couplers, which can cut qubits off.
        "dead_qubits": [qubit for qubit in range(target.num_qubits) if qubit not in reached],
        "dynamic": not offered.isdisjoint(["if_else", "reset"]),
        **{key: value for key, value in figures.items() if value is not None},
    }


def reaching(file: dict[str, Any], needed: list[int]) -> dict[str, Any]:
    """`file` with as few dead parts revived as join the `needed` qubits to the working ones."""
    import rustworkx

    pairs = file.get("couplers") or []
    links = list(file.get("two_qubit_error") or [0.0] * len(pairs))
    sites = list(file.get("one_qubit_error") or [0.0] * file["qubits"])
    slots: dict[frozenset[int], int] = {}
    for slot in sorted(range(len(pairs)), key=links.__getitem__):
        slots.setdefault(frozenset(pairs[slot]), slot)

    def is_dead(slot: int) -> bool:
        return bool(max(links[slot], *(sites[qubit] for qubit in pairs[slot])) >= 1)

    graph = rustworkx.PyGraph()
    graph.add_nodes_from(range(file["qubits"]))
    edges = [(min(pair), max(pair), slot) for pair, slot in slots.items()]
    graph.add_edges_from([edge for edge in edges if not is_dead(edge[2])])
    working = max(rustworkx.connected_components(graph), key=len)
    graph.add_edges_from([edge for edge in edges if is_dead(edge[2])])
    revived = []
    for qubit in sorted(set(needed) - working):
        paths = rustworkx.dijkstra_shortest_paths(
            graph, qubit, min(working), lambda slot: 1.0 if is_dead(slot) else 1e-4
        )
        for path in paths.values():
            for a, b in pairwise(path):
                if is_dead(slot := slots[frozenset((a, b))]):
                    revived.append(f"{min(a, b)}-{max(a, b)}")
                    links[slot] = min(links[slot], _NEARLY_DEAD)
                    sites[a], sites[b] = min(sites[a], _NEARLY_DEAD), min(sites[b], _NEARLY_DEAD)
    if not revived:
        return file
    warnings.warn(
        f"the layout needs couplers that {file['name']} lists as dead ({', '.join(revived)}), so "
        "the results may be noise; qgibbs's own layout avoids them",
        stacklevel=3,
    )
    return file | {"one_qubit_error": sites, "two_qubit_error": links}


def _couplers(target: Any) -> dict[str, list[tuple[int, int]]]:
    """The pairs of each two-qubit gate. One that is listed for none in particular runs on any."""
    gates = [gate for gate in _ENTANGLERS if gate in target.operation_names]
    return {gate: [pair for pair in target[gate] if pair is not None] for gate in gates}


def _largest_group(target: Any, pairs: list[tuple[int, int]]) -> set[int]:
    import rustworkx

    if not pairs:
        return set(range(target.num_qubits or 0))
    graph = rustworkx.PyGraph()
    graph.add_nodes_from(range(target.num_qubits))
    graph.extend_from_edge_list(pairs)
    groups: list[set[int]] = rustworkx.connected_components(graph)
    return max(groups, key=len)


def _figures(target: Any, gate: str, places: list[Any], figure: str) -> list[float | None]:
    properties = target[gate] if gate in target.operation_names else {}
    return [getattr(properties.get(place), figure, None) for place in places]


def _median(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None


def _filled(values: list[float | None]) -> list[float] | None:
    usual = _median(values)
    return None if usual is None else [usual if value is None else value for value in values]
