from collections.abc import Sequence

from .._messages import Notes

def run(arguments: Sequence[str]) -> tuple[str, Notes]: ...
