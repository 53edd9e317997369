"""A Qiskit Target as a device file."""

import math
import statistics
import warnings
from itertools import combinations, pairwise
from typing import Any

_LIKE_CZ = ("cz", "ecr", "cx")
_ENTANGLERS = (*_LIKE_CZ, "rzz", "iswap")
# Each of these sets makes every one-qubit gate.
_BASES = [("rz", "sx"), ("rz", "rx"), ("rz", "ry"), ("rx", "ry"), ("r",), ("u",)]
_PULSES = ("sx", "rx", "r", "ry", "u")
_ON_ONE_QUBIT = ("rz", "x", *_PULSES, "measure", "reset", "delay")
# The angles that qgibbs writes. A rotation that does not take them all is not used.
_RANGES = {"rx": (1e-9, math.pi), "rzz": (1e-9, math.pi / 2)}
_RANGES |= dict.fromkeys(["rz", "ry", "r", "u"], (-math.pi, math.pi))
# The error given to a dead part that must be used: the router still avoids it where it can.
_NEARLY_DEAD = 0.9


def _is_rx_bounded(target: Any) -> bool:
    return not _takes(target, "rx", -2 * math.pi, 2 * math.pi)


def has_our_gates(target: Any) -> bool:
    usable = {name for name in ("rz", *_PULSES) if _is_usable(target, name)}
    if "rx" in usable and "rz" not in usable and _is_rx_bounded(target):
        usable.remove("rx")
    has_basis = any(usable.issuperset(basis) for basis in _BASES)
    return has_basis and any(_is_usable(target, name) for name in _ENTANGLERS)


def stand_in(target: Any) -> Any:
    """A Target with our gates on the same couplers and with the same errors, from which Qiskit
    can translate to any others."""
    from qiskit.circuit import Gate
    from qiskit.circuit.library import get_standard_gate_name_mapping
    from qiskit.transpiler import InstructionProperties, Target

    size, standard = target.num_qubits, get_standard_gate_name_mapping()
    plain = Target(num_qubits=size, dt=target.dt, qubit_properties=target.qubit_properties)
    worst: dict[int, dict[tuple[int, ...], Any]] = {1: {}, 2: {}}
    for name in target.operation_names:
        operation = target.operation_from_name(name)
        if not isinstance(operation, Gate):
            places = None if isinstance(operation, type) else dict(target[name])
            plain.add_instruction(operation, places, name)
        elif (known := worst.get(operation.num_qubits)) is not None:
            for place in _places(target, name, operation.num_qubits):
                own = target[name].get(place) or InstructionProperties()
                known[place] = max(own, known.get(place, own), key=lambda each: each.error or 0)
    for name in ["rz", "sx", "x", "cx"]:
        plain.add_instruction(standard[name], worst[standard[name].num_qubits])
    return plain


def device_file(target: Any, name: str) -> dict[str, Any]:
    offered = set(target.operation_names)
    if not has_our_gates(target):
        raise ValueError(
            f"{name} has the gates {', '.join(sorted(offered))}, and qgibbs writes one of "
            f"{', '.join('+'.join(basis) for basis in _BASES)} with one of "
            f"{', '.join(_ENTANGLERS)}; qgibbs.qiskit.pass_manager takes any other gates"
        )
    if not target.num_qubits:
        raise ValueError(f"{name} does not say how many qubits it has")

    def places(gate: str, width: int) -> list[tuple[int, ...]]:
        return _places(target, gate, width) if _is_usable(target, gate) else []

    links = [(gate, pair) for gate in _ENTANGLERS for pair in places(gate, 2)]
    pairs, gates = [pair for _, pair in links], [gate for gate, _ in links]
    usual = max(_LIKE_CZ, key=gates.count)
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
        "one_qubit_error": _filled(of_qubits("error", *_PULSES)),
        "two_qubit_error": _filled(of_couplers("error")),
        "readout_error": _filled(of_qubits("error", "measure")),
        "t2_seconds": _filled([seconds or None for seconds in coherence]),
        "one_qubit_seconds": _median(of_qubits("duration", *_PULSES)) or None,
        "two_qubit_seconds": _median(of_couplers("duration")) or None,
        "readout_seconds": _median(of_qubits("duration", "measure")) or None,
    }
    having = {each: [q for (q,) in places(each, 1)] for each in _ON_ONE_QUBIT}
    is_bounded = bool(having["rx"]) and _is_rx_bounded(target)
    if is_bounded:
        # Only Z rotations can turn a negative angle into a positive one for nothing.
        having["rx"] = sorted({*having["rx"]} & {*having["rz"]})
    return {
        "version": 2,
        "name": name,
        "gates": f"ibm-{usual}",
        "qubits": target.num_qubits,
        "couplers": pairs,
        "coupler_gates": gates,
        "qubits_with": having,
        "rx_is_bounded": is_bounded,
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
    return name in target.operation_names and _takes(target, name, *_RANGES.get(name, ()))


def _takes(target: Any, name: str, *angles: float) -> bool:
    count = len(target.operation_from_name(name).params) if angles else 0
    return all(target.instruction_supported(name, parameters=[each] * count) for each in angles)


def _places(target: Any, name: str, width: int) -> list[tuple[int, ...]]:
    """Where an instruction runs. One that is listed for no qubits in particular runs on any."""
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
