"""A Qiskit Target as a device file."""

import math
import statistics
import warnings
from itertools import combinations, pairwise
from typing import Any

_ENTANGLERS = ("cz", "ecr", "cx", "rzz")
_ON_ONE_QUBIT = ("rz", "sx", "x", "rx", "measure", "reset", "delay")
# The angles that qgibbs writes. A rotation that does not take them all is not used.
_RANGES = {"rz": (-math.pi, math.pi), "rx": (1e-9, math.pi), "rzz": (1e-9, math.pi / 2)}
# The error given to a dead part that must be used: the router still avoids it where it can.
_NEARLY_DEAD = 0.9


def has_our_gates(target: Any) -> bool:
    def offers(*names: str) -> bool:
        return any(_is_usable(target, name) for name in names)

    return offers("rz") and offers("sx", "rx") and offers(*_ENTANGLERS)


def device_file(target: Any, name: str) -> dict[str, Any]:
    offered = set(target.operation_names)
    if not has_our_gates(target):
        raise ValueError(
            f"{name} has the gates {', '.join(sorted(offered))}, and qgibbs needs rz, one of sx "
            "and rx, and one of cz, ecr, cx and rzz"
        )
    if not target.num_qubits:
        raise ValueError(f"{name} does not say how many qubits it has")
    links = [(gate, pair) for gate in _ENTANGLERS for pair in _places(target, gate, 2)]
    pairs, gates = [pair for _, pair in links], [gate for gate, _ in links]
    usual = max(_ENTANGLERS[:-1], key=gates.count)
    reached = _largest_group(target, pairs)

    def of_couplers(figure: str) -> list[float | None]:
        own = [_figure(target, [gate], pair, figure) for gate, pair in links]
        # A gate with no figure of its own is as good, or as dead, as another on its pair.
        known = {frozenset(p): each for p, each in zip(pairs, own, strict=True) if each is not None}
        shared = [known.get(frozenset(pair)) for pair in pairs]
        return [b if a is None else a for a, b in zip(own, shared, strict=True)]

    def of_qubits(figure: str, *names: str) -> list[float | None]:
        return [_figure(target, list(names), (q,), figure) for q in range(target.num_qubits)]

    coherence = [getattr(each, "t2", None) for each in target.qubit_properties or []]
    figures = {
        "one_qubit_error": _filled(of_qubits("error", "sx", "rx")),
        "two_qubit_error": _filled(of_couplers("error")),
        "readout_error": _filled(of_qubits("error", "measure")),
        "t2_seconds": _filled([seconds or None for seconds in coherence]),
        "one_qubit_seconds": _median(of_qubits("duration", "sx", "rx")) or None,
        "two_qubit_seconds": _median(of_couplers("duration")) or None,
        "readout_seconds": _median(of_qubits("duration", "measure")) or None,
    }
    return {
        "version": 2,
        "name": name,
        "gates": f"ibm-{usual}",
        "qubits": target.num_qubits,
        "couplers": pairs,
        "coupler_gates": gates,
        "qubits_with": {each: [q for (q,) in _places(target, each, 1)] for each in _ON_ONE_QUBIT},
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


def _is_usable(target: Any, name: str) -> bool:
    if name not in target.operation_names:
        return False
    return all(
        target.instruction_supported(name, parameters=[angle]) for angle in _RANGES.get(name, ())
    )


def _places(target: Any, name: str, width: int) -> list[tuple[int, ...]]:
    """Where an instruction runs. One that is listed for no qubits in particular runs on any."""
    if not _is_usable(target, name):
        return []
    if None in target[name]:
        return list(combinations(range(target.num_qubits), width))
    return list(target[name])


def _largest_group(target: Any, pairs: list[tuple[int, ...]]) -> set[int]:
    import rustworkx

    graph = rustworkx.PyGraph()
    graph.add_nodes_from(range(target.num_qubits))
    graph.extend_from_edge_list([(a, b) for a, b in pairs])
    groups: list[set[int]] = rustworkx.connected_components(graph)
    return max(groups, key=len)


def _figure(target: Any, names: list[str], place: tuple[int, ...], figure: str) -> float | None:
    """That of the first of the instructions `names` that has one at `place`."""
    properties = (target[name].get(place) for name in names if name in target)
    values = (getattr(each, figure, None) for each in properties)
    return next((value for value in values if value is not None), None)


def _median(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None


def _filled(values: list[float | None]) -> list[float] | None:
    usual = _median(values)
    return None if usual is None else [usual if value is None else value for value in values]
