"""The stages that `transpile(..., layout_method="qgibbs")` and its like call."""

from typing import Any

from qiskit.circuit import IfElseOp
from qiskit.passmanager import ConditionalController
from qiskit.transpiler import PassManager, PassManagerConfig, Target
from qiskit.transpiler.passes import CheckMap
from qiskit.transpiler.preset_passmanagers.plugin import (
    PassManagerStagePlugin,
    PassManagerStagePluginManager,
)

from .._targets import has_our_gates
from .passes import Optimize, PlaceAndRoute, Route


def _options(config: PassManagerConfig, level: int | None) -> dict[str, Any]:
    return {"level": 2 if level is None else level, "seed": config.seed_transpiler or 0}


def _device(config: PassManagerConfig) -> Target:
    """The target; if it lacks our gates, a stand-in that Qiskit's later stages translate."""
    if config.target is not None and has_our_gates(config.target):
        return config.target
    gates = ["rz", "sx", "x", "cx", "measure", "reset"]
    target = Target.from_configuration(gates, coupling_map=config.coupling_map)
    target.add_instruction(IfElseOp, name="if_else")
    return target


def _default_stages(config: PassManagerConfig, level: int | None, *stages: str) -> PassManager:
    joined, plugins = PassManager(), PassManagerStagePluginManager()
    for stage in stages:
        joined += plugins.get_passmanager_stage(stage, "default", config, level) or PassManager()
    return joined


class InitStage(PassManagerStagePlugin):
    """Optimizes the circuit as it was written, before Qiskit takes its gates apart."""

    def pass_manager(
        self, pass_manager_config: PassManagerConfig, optimization_level: int | None = None
    ) -> PassManager:
        ours = PassManager([Optimize(**_options(pass_manager_config, optimization_level))])
        return ours + _default_stages(pass_manager_config, optimization_level, "init")


class LayoutStage(PassManagerStagePlugin):
    """Lays out and routes in one step, which leaves the routing stage nothing to do."""

    def pass_manager(
        self, pass_manager_config: PassManagerConfig, optimization_level: int | None = None
    ) -> PassManager:
        config = pass_manager_config
        options = _options(config, optimization_level) | {"initial_layout": config.initial_layout}
        return PassManager([PlaceAndRoute(_device(config), **options)])


class RoutingStage(PassManagerStagePlugin):
    def pass_manager(
        self, pass_manager_config: PassManagerConfig, optimization_level: int | None = None
    ) -> PassManager:
        config = pass_manager_config
        if config.coupling_map is None:
            return PassManager()
        route = Route(_device(config), **_options(config, optimization_level))
        if_needed = ConditionalController(
            route, condition=lambda found: not found["is_swap_mapped"]
        )
        return PassManager([CheckMap(config.coupling_map), if_needed])


class OptimizationStage(PassManagerStagePlugin):
    """Optimizes, and has Qiskit bring the result back to the target's gates."""

    def pass_manager(
        self, pass_manager_config: PassManagerConfig, optimization_level: int | None = None
    ) -> PassManager:
        config, level = pass_manager_config, optimization_level
        ours = PassManager([Optimize(**_options(config, level))])
        return ours + _default_stages(config, level, "translation", "optimization")
