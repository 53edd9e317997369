from collections.abc import Mapping
from typing import Any

from .._messages import Notes
from ..estimators._tables import Columns

Fitted = tuple[str, str, list[str], list[str], list[list[tuple[int, float, float]]]]

class Lock:
    def release(self) -> None: ...

def lock(path: str) -> Lock | None: ...
def train(
    columns: Columns, given: Mapping[str, Any]
) -> tuple[tuple[str, Fitted | None], Notes]: ...
def probabilities(model: str, columns: Columns) -> tuple[list[list[float]], Notes]: ...
def scores(model: str, columns: Columns) -> tuple[list[list[float]], Notes]: ...
