"""The annealers as a dimod sampler, and the way to a real one's qubits and back."""

import json
import os
import secrets
from collections.abc import Mapping
from typing import Any

import dimod
from dimod.core.composite import ComposedSampler
from dimod.core.sampler import Sampler

from . import _native
from ._messages import warn

_MOST_VARIABLES = {"adiabatic": 16, "exact": 32}
_RANGES = (
    "h_range",
    "j_range",
    "extended_j_range",
    "per_qubit_coupling_range",
    "per_group_coupling_range",
)


def _indexed(bqm: Any) -> bytes:
    """The model's binary file. Labels can be any hashable object, so it crosses with indices."""
    linear, quadratic, offset = bqm.to_numpy_vectors(list(bqm.variables))
    with dimod.BQM.from_numpy_vectors(linear, quadratic, offset, bqm.vartype).to_file() as file:
        return bytes(file.read())


def _labelled(samples: str, bqm: Any) -> Any:
    sampleset = dimod.SampleSet.from_serializable(json.loads(samples))
    return sampleset.relabel_variables(dict(enumerate(bqm.variables)))


def _topology(target: Any) -> str:
    if isinstance(target, str | os.PathLike):
        return str(target)
    if isinstance(target, Mapping):
        return json.dumps(dict(target), default=int)
    known = {key: target.properties.get(key) for key in ("topology", *_RANGES)}
    return json.dumps(
        {**known, "qubits": target.nodelist, "couplers": target.edgelist}, default=int
    )


class Annealer(Sampler):
    """Samples any BQM locally, by "hybrid", "sa", "tabu", "sqa", "adiabatic" or "exact".

    Without a `seed`, every call gives fresh samples.
    """

    def __init__(self, method: str = "hybrid") -> None:
        self.method = method

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {"num_reads": [], "num_sweeps": [], "seed": []}

    @property
    def properties(self) -> dict[str, Any]:
        most = _MOST_VARIABLES.get(self.method)
        return {"method": self.method} | ({"maximum_number_of_variables": most} if most else {})

    def sample(self, bqm: Any, **parameters: Any) -> Any:
        given = self.remove_unknown_kwargs(**parameters)
        if bqm.num_variables == 0:
            return dimod.SampleSet.from_samples([], bqm.vartype, energy=[])
        reads, sweeps, seed = given.get("num_reads"), given.get("num_sweeps"), given.get("seed")
        seed = secrets.randbits(64) if seed is None else seed
        samples = _native.selection.anneal(_indexed(bqm), self.method, reads, sweeps, seed)
        return _labelled(samples, bqm)


def largest_clique(topology: Any = "pegasus:16") -> int:
    """The most variables that `embed` fits on `topology` however they interact."""
    return _native.selection.largest_clique(_topology(topology))


def embed(
    bqm: Any,
    topology: Any = "pegasus:16",
    *,
    k: int | None = None,
    copies: int | str = 1,
    chain_strength: float | None = None,
    rehearse: bool = True,
    keep_penalty: bool = False,
    extended_j: bool = False,
    precision: float = 0.01,
    seed: int = 0,
) -> tuple[Any, dict[str, Any]]:
    """The Ising model over qubits, to be sampled with `auto_scale=False`, and what `embed --json`
    prints, with chains under the model's own labels.

    `topology` is a name, a path, a solver's properties or the sampler. `k` marks a selection.
    """
    options = {
        "k": k,
        "copies": str(copies),
        "chain_strength": chain_strength,
        "rehearse": rehearse,
        "keep_penalty": keep_penalty,
        "extended_j": extended_j,
        "precision": precision,
        "seed": seed,
    }
    text, notes = _native.selection.embed(_indexed(bqm), _topology(topology), options)
    warn(notes)
    model = json.loads(text)
    report = model["info"]
    first, *others = (
        dict(zip(bqm.variables, chains.values(), strict=True))
        for chains in [report["embedding"], *report.get("other_copies", [])]
    )
    return dimod.BQM.from_serializable(model), report | {"embedding": first, "other_copies": others}


def decode(
    bqm: Any,
    sampleset: Any,
    report: Mapping[str, Any] | None = None,
    *,
    k: int | None = None,
    mend: str = "none",
) -> Any:
    """Samples over `bqm`'s variables, one for each copy in each of those over `report`'s qubits.

    `mend` is "none", "repair" or "polish". The result's `info` gains `chain_break_fraction`, and
    with `k`, `feasible_reads`. Samples with another model's variables or energies are refused.
    """
    embedding = None
    if report is None:
        indices = {label: index for index, label in enumerate(bqm.variables)}
        for label in (*bqm.variables, *sampleset.variables):
            if label not in indices or label not in sampleset.variables:
                lacking = "the samples have" if label in indices else "the model has"
                raise ValueError(f"{lacking} no variable {label!r}")
        sampleset = sampleset.relabel_variables(indices, inplace=False)
    else:
        if any(label not in report["embedding"] for label in bqm.variables):
            raise ValueError("the report has no chain for a variable, so it is for another model")
        first, *others = (
            dict(enumerate(list(chains[label]) for label in bqm.variables))
            for chains in [report["embedding"], *report.get("other_copies", [])]
        )
        scaling = {key: report.get(key) for key in ("scale", "offset", "softened_penalty")}
        layout = {"version": 1, "embedding": first, "other_copies": others}
        embedding = json.dumps(layout | scaling)
    # A sampler's own notes need not be JSON.
    bare = dimod.SampleSet(sampleset.record, sampleset.variables, {}, sampleset.vartype)
    answers = json.dumps(bare.to_serializable(pack_samples=False))
    (summary, samples), notes = _native.selection.decode(_indexed(bqm), k, answers, embedding, mend)
    warn(notes)
    found, decoded = json.loads(summary), _labelled(samples, bqm)
    kept = {key: found[key] for key in ("chain_break_fraction", "feasible_reads") if key in found}
    decoded.info.update(sampleset.info | kept)
    return decoded


class RehearsedComposite(ComposedSampler):
    """Samples any BQM on a Pegasus or Zephyr annealer, through `embed` and `decode`.

    `options` go to `embed`, whose report is the result's `info["embedding_context"]`.
    """

    def __init__(self, child_sampler: Any, **options: Any) -> None:
        self._child, self._options = child_sampler, options

    @property
    def children(self) -> list[Any]:
        return [self._child]

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {**self._child.parameters, "k": [], "mend": []}

    @property
    def properties(self) -> dict[str, Any]:
        return {"child_properties": self._child.properties}

    def sample(self, bqm: Any, **parameters: Any) -> Any:
        if bqm.num_variables == 0:
            return dimod.SampleSet.from_samples([], bqm.vartype, energy=[])
        k, mend = parameters.pop("k", None), parameters.pop("mend", "none")
        chip = self._child
        while not hasattr(chip, "edgelist"):
            chip = chip.child
        model, report = embed(bqm, chip, k=k, **self._options)
        if "auto_scale" in chip.parameters:
            parameters.setdefault("auto_scale", False)
        decoded = decode(bqm, self._child.sample(model, **parameters), report, k=k, mend=mend)
        decoded.info["embedding_context"] = report
        return decoded
