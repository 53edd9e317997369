from collections.abc import Mapping
from typing import Any

from .._messages import Notes
from ..estimators._tables import Columns

def select(
    columns: Columns, classes: bool, given: Mapping[str, Any]
) -> tuple[tuple[str, str], Notes]: ...
def anneal(model: str, sampler: str, reads: int | None, sweeps: int | None, seed: int) -> str: ...
