"""A spec of Python's own values, as the JSON that the compiler reads."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Mapping, Set
from typing import Any

# A function is called once for each item; a table of more bits could not be built.
_MOST_TABULATED = 2**23


def as_json(spec: Any) -> str:
    if not isinstance(spec, Mapping):
        raise ValueError(f"a spec must be a mapping, not {type(spec).__name__}")
    spec = dict(spec)
    if callable(spec.get("marked")):
        spec["marked"] = _tabulated(spec["marked"], spec.get("size"))
    pairs = (f"{json.dumps(str(key))}: {_value(key, value)}" for key, value in spec.items())
    return "{" + ", ".join(pairs) + "}"


def _value(key: str, value: Any) -> str:
    def plain(part: Any) -> Any:
        if hasattr(part, "tolist"):
            return part.tolist()
        if hasattr(part, "to_numpy"):
            return part.to_numpy()
        if isinstance(part, range) or (key == "marked" and isinstance(part, Set)):
            return list(part)
        raise ValueError(f"`{key}` must hold numbers, not {type(part).__name__}")

    return json.dumps(value, default=plain)


def _tabulated(is_marked: Callable[[int], Any], size: Any) -> list[int]:
    if not hasattr(size, "__index__") or not 1 <= operator.index(size) <= _MOST_TABULATED:
        raise ValueError(f"with a function as `marked`, `size` must be from 1 to 2^23, not {size}")
    return [item for item in range(size) if is_marked(item)]
