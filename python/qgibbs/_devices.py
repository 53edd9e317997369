"""Whatever a user holds for a device, as the text that the native module loads."""

import json
import os
from dataclasses import dataclass, replace
from typing import Any

from ._targets import device_file, reaching


@dataclass(frozen=True)
class Device:
    # A name, a path or JSON; for a Qiskit Target, the content of a device file.
    source: str | dict[str, Any]
    # The name of a Target that resets but has no `if`, which a device file cannot say.
    branchless: str | None = None

    @property
    def text(self) -> str:
        return self.source if isinstance(self.source, str) else json.dumps(self.source)

    def reaching(self, needed: list[int]) -> "Device":
        """Counts a Target's dead couplers as working where the `needed` qubits lie behind them."""
        if isinstance(self.source, str):
            return self
        return replace(self, source=reaching(self.source, needed))


def describe(device: Any) -> Device:
    if isinstance(device, Device):
        return device
    if isinstance(device, str | os.PathLike):
        return Device(str(os.fspath(device)))
    if isinstance(device, dict):
        return Device(json.dumps(device))
    target = getattr(device, "target", device)
    if hasattr(target, "operation_names"):
        name = getattr(device, "name", None) or "the target"
        file = device_file(target, name)
        return Device(file, None if "if_else" in target.operation_names else name)
    if hasattr(capabilities := braket_capabilities(device), "paradigm"):
        return Device(str(capabilities.json()))
    raise TypeError(
        "device must be a name, a path, a Qiskit backend or Target, or a Braket device, "
        f"not {type(device).__name__}"
    )


def resolve(device: Any) -> str:
    """A name or a path as it is; a Qiskit backend or Target, or a Braket device, as JSON."""
    return describe(device).text


def braket_capabilities(device: Any) -> Any:
    try:
        return getattr(device, "properties", device)
    except NotImplementedError:
        raise ValueError(
            f"this {type(device).__name__} does not keep the capabilities that it was made from; "
            "give their JSON text, or its path, as device"
        ) from None
