"""Transpiler passes that hand a whole circuit to qgibbs."""

import warnings
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import Barrier
from qiskit.converters import circuit_to_dag, dag_to_circuit
from qiskit.dagcircuit import DAGCircuit
from qiskit.transpiler import (
    PassManager,
    StagedPassManager,
    Target,
    TransformationPass,
    generate_preset_pass_manager,
)
from qiskit.transpiler.passes import TimeUnitConversion

from .._devices import describe
from .._layouts import places
from .._messages import RenamedWarning
from .._targets import has_our_gates, stand_in
from ..circuits import optimize
from ._building import unmoved_layout


def pass_manager(backend: Any, level: int = 2, **options: Any) -> StagedPassManager:
    """Stands in for Qiskit's preset pass manager. It takes the options of `qgibbs.optimize`.

    For a target whose gates qgibbs does not write, Qiskit translates the routed circuit.
    """
    target = getattr(backend, "target", backend)
    stages = {}
    if isinstance(target, Target) and not has_our_gates(target):
        backend = stand_in(target)
        presets = generate_preset_pass_manager(1, target=target)
        stages = {"translation": presets.translation, "optimization": presets.optimization}
    stages["layout"] = PassManager([PlaceAndRoute(backend, level, **options)])
    if isinstance(target, Target):
        stages["scheduling"] = PassManager([TimeUnitConversion(target=target)])
    return StagedPassManager(**stages)


def _optimized(circuit: QuantumCircuit, **options: Any) -> QuantumCircuit:
    if (layout := options.get("initial_layout")) is not None and options.get("device"):
        options["initial_layout"] = layout = places(layout, circuit.qubits)
        acting = (step for step in circuit.data if not isinstance(step.operation, Barrier))
        busy = {qubit for step in acting for qubit in step.qubits}
        needed = [at for qubit, at in zip(circuit.qubits, layout, strict=False) if qubit in busy]
        options["device"] = options["device"].reaching(needed)
    with warnings.catch_warnings():
        # Only the text has other names, and a pass gives none.
        warnings.simplefilter("ignore", RenamedWarning)
        return optimize(circuit, **options).to_qiskit()


class Optimize(TransformationPass):
    """The same unitary in fewer two-qubit gates. A circuit that has a layout keeps its couplers."""

    def __init__(self, level: int = 2, **options: Any) -> None:
        super().__init__()
        self.options: dict[str, Any] = options | {"level": level}

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        circuit = dag_to_circuit(dag, copy_operations=False)
        if self.property_set["layout"] is not None:
            circuit._layout = unmoved_layout(circuit)
        shorter = _optimized(circuit, allow_permutation=False, **self.options)
        return circuit_to_dag(shorter, copy_operations=False)


class PlaceAndRoute(TransformationPass):
    """Optimizes, chooses the layout, routes, and writes the device's own gates."""

    def __init__(self, backend: Any, level: int = 2, **options: Any) -> None:
        super().__init__()
        device = describe(backend)
        self.options: dict[str, Any] = options | {"level": level, "device": device}

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        routed = _optimized(dag_to_circuit(dag, copy_operations=False), **self.options)
        self.property_set["layout"] = routed.layout.initial_layout
        self.property_set["original_qubit_indices"] = routed.layout.input_qubit_mapping
        self.property_set["final_layout"] = routed.layout.final_layout
        return circuit_to_dag(routed, copy_operations=False)


class Route(TransformationPass):
    """Routes a circuit that another pass has laid out, from where its qubits are."""

    def __init__(self, backend: Any, level: int = 2, **options: Any) -> None:
        super().__init__()
        device = describe(backend)
        self.options: dict[str, Any] = options | {"level": level, "device": device}

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        whole, layout = dag_to_circuit(dag, copy_operations=False), self.property_set["layout"]
        # The qubits that hold no input, and that nothing touches, are free to route through.
        indices = self.property_set["original_qubit_indices"]
        inputs = self.property_set["num_input_qubits"]
        idle = set(dag.idle_wires(ignore=["barrier"]))
        used = [
            at
            for at, qubit in enumerate(whole.qubits)
            if qubit not in idle or layout is None or indices[layout[at]] < inputs
        ]
        circuit = _on_qubits(whole, [whole.qubits[at] for at in used])
        routed = _optimized(circuit, initial_layout=used, **self.options)
        moves, earlier = routed.layout.final_layout, self.property_set["final_layout"]
        self.property_set["final_layout"] = (
            moves if earlier is None else earlier.compose(moves, dag.qubits)
        )
        return circuit_to_dag(routed, copy_operations=False)


def _on_qubits(whole: QuantumCircuit, qubits: list[Any]) -> QuantumCircuit:
    """`whole` without its other qubits, which only barriers name."""
    circuit, kept = QuantumCircuit(qubits, whole.clbits, *whole.cregs, name=whole.name), set(qubits)
    circuit.metadata, circuit.global_phase = whole.metadata, whole.global_phase
    for variable in whole.iter_declared_vars():
        circuit.add_uninitialized_var(variable)
    for step in whole.data:
        if not isinstance(step.operation, Barrier):
            circuit.append(step)
        elif spanned := [qubit for qubit in step.qubits if qubit in kept]:
            circuit.barrier(spanned)
    return circuit
