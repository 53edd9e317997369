from collections.abc import Mapping
from typing import Any

from .._messages import Notes
from ..estimators._tables import Columns

def train(
    columns: Columns, given: Mapping[str, Any]
) -> tuple[tuple[str, str, list[str]], Notes]: ...
def scores(model: str, columns: Columns) -> tuple[list[list[float]], Notes]: ...
