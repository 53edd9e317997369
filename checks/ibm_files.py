"""Where qiskit-ibm-runtime keeps the files of its fake backends."""

from pathlib import Path
from typing import Any

from qiskit_ibm_runtime import fake_provider


def fake_backend(name: str) -> Any:
    return getattr(fake_provider, f"Fake{name.title()}")()


def folder_of(name: str) -> Path:
    """The folder that holds the backend's conf_*.json and props_*.json."""
    return Path(fake_provider.__file__).parent / "backends" / name
