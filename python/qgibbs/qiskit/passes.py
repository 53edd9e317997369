"""Transpiler passes that hand a whole circuit to qgibbs."""

from typing import Any

from qiskit import QuantumCircuit
from qiskit.converters import circuit_to_dag, dag_to_circuit
from qiskit.dagcircuit import DAGCircuit
from qiskit.transpiler import Layout, PassManager, StagedPassManager, Target, TransformationPass
from qiskit.transpiler.passes import TimeUnitConversion

from .._devices import resolve
from ..circuits import optimize
from ._building import unmoved_layout


def pass_manager(backend: Any, level: int = 2, **options: Any) -> StagedPassManager:
    """Stands in for Qiskit's preset pass manager. It takes the options of `qgibbs.optimize`."""
    target = getattr(backend, "target", backend)
    timing = [TimeUnitConversion(target=target)] if isinstance(target, Target) else []
    return StagedPassManager(
        layout=PassManager([PlaceAndRoute(backend, level, **options)]),
        scheduling=PassManager(timing),
    )


class Optimize(TransformationPass):
    """The same unitary in fewer two-qubit gates. A circuit that has a layout keeps its couplers."""

    def __init__(self, level: int = 2, **options: Any) -> None:
        super().__init__()
        self.options: dict[str, Any] = options | {"level": level}

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        circuit = dag_to_circuit(dag, copy_operations=False)
        if self.property_set["layout"] is not None:
            circuit._layout = unmoved_layout(circuit)
        shorter = optimize(circuit, allow_permutation=False, **self.options).to_qiskit()
        return circuit_to_dag(shorter, copy_operations=False)


class PlaceAndRoute(TransformationPass):
    """Optimizes, chooses the layout, routes, and writes the device's own gates."""

    def __init__(self, backend: Any, level: int = 2, **options: Any) -> None:
        super().__init__()
        self.options: dict[str, Any] = options | {"level": level, "device": resolve(backend)}

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        circuit, options = dag_to_circuit(dag, copy_operations=False), dict(self.options)
        if isinstance(given := options.get("initial_layout"), Layout | dict):
            options["initial_layout"] = [given[qubit] for qubit in circuit.qubits]
        routed = optimize(circuit, **options).to_qiskit()
        self.property_set["layout"] = routed.layout.initial_layout
        self.property_set["original_qubit_indices"] = routed.layout.input_qubit_mapping
        self.property_set["final_layout"] = routed.layout.final_layout
        return circuit_to_dag(routed, copy_operations=False)


class Route(TransformationPass):
    """Routes a circuit that another pass has laid out, from where its qubits are."""

    def __init__(self, backend: Any, level: int = 2, **options: Any) -> None:
        super().__init__()
        self.options: dict[str, Any] = options | {"level": level, "device": resolve(backend)}

    def run(self, dag: DAGCircuit) -> DAGCircuit:
        whole, layout = dag_to_circuit(dag, copy_operations=False), self.property_set["layout"]
        # The qubits that hold no input, and that nothing touches, are free to route through.
        places = self.property_set["original_qubit_indices"]
        inputs = self.property_set["num_input_qubits"]
        idle = set(dag.idle_wires(ignore=["barrier"]))
        used = [
            at
            for at, qubit in enumerate(whole.qubits)
            if qubit not in idle or layout is None or places[layout[at]] < inputs
        ]
        circuit = _on_qubits(whole, [whole.qubits[at] for at in used])
        routed = optimize(circuit, initial_layout=used, **self.options).to_qiskit()
        moves, earlier = routed.layout.final_layout, self.property_set["final_layout"]
        self.property_set["final_layout"] = (
            moves if earlier is None else earlier.compose(moves, dag.qubits)
        )
        return circuit_to_dag(routed, copy_operations=False)


def _on_qubits(whole: QuantumCircuit, qubits: list[Any]) -> QuantumCircuit:
    """`whole` without its other qubits, which only barriers name."""
    circuit, kept = QuantumCircuit(qubits, whole.clbits, *whole.cregs, name=whole.name), set(qubits)
    circuit.metadata = whole.metadata
    for variable in whole.iter_declared_vars():
        circuit.add_uninitialized_var(variable)
    for step in whole.data:
        if step.name != "barrier":
            circuit.append(step)
        elif spanned := [qubit for qubit in step.qubits if qubit in kept]:
            circuit.barrier(spanned)
    return circuit
