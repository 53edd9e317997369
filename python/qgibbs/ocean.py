"""The annealers as a dimod sampler."""

import json
from typing import Any

import dimod
from dimod.core.sampler import Sampler

from . import _native


class Annealer(Sampler):
    """Samples any BQM locally, by "hybrid", "sa", "tabu", "sqa", "adiabatic" or "exact"."""

    def __init__(self, method: str = "hybrid") -> None:
        self.method = method

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {"num_reads": [], "num_sweeps": [], "seed": []}

    @property
    def properties(self) -> dict[str, Any]:
        return {"method": self.method}

    def sample(self, bqm: Any, **parameters: Any) -> Any:
        given = self.remove_unknown_kwargs(**parameters)
        if bqm.num_variables == 0:
            return dimod.SampleSet.from_samples([], bqm.vartype, energy=[])
        # Labels can be any hashable object, so the model crosses with indices.
        indexed, labels = bqm.relabel_variables_as_integers(inplace=False)
        model = json.dumps(dimod.BQM(indexed, dtype="float64").to_serializable())
        reads, sweeps, seed = given.get("num_reads"), given.get("num_sweeps"), given.get("seed")
        samples = json.loads(_native.selection.anneal(model, self.method, reads, sweeps, seed or 0))
        return dimod.SampleSet.from_serializable(samples).relabel_variables(labels)
