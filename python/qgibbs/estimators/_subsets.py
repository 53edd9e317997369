"""Choosing k variables with any dimod sampler, in pieces where the whole does not fit.

`rewards` is a symmetric matrix: what each variable adds to the score on its diagonal, and what
each pair adds off it.
"""

from collections.abc import Mapping
from typing import Any

import dimod
import numpy as np

from .. import _native, ocean

# Kerberos's limits: the size of a piece, the rounds in all, and those without a better subset.
PIECE_SIZE = 50
MAX_ROUNDS = 100
PATIENCE = 3
# dimod's exact solvers list every state.
ENUMERABLE = 14
# The adiabatic simulation's time doubles with each variable, and there are many pieces.
EVOLVABLE = 10
MOST_SAMPLES_READ = 1000


def penalized(rewards: Any, k: int, penalty: float | str) -> Any:
    """The QUBO, over indices."""
    return dimod.BQM.from_file(_native.selection.penalized(rewards.tobytes(), k, str(penalty)))


def bare(rewards: Any) -> Any:
    """Minus the score, over indices."""
    return dimod.BQM(-np.triu(rewards), "BINARY")


def constrained(objective: Any, k: int) -> Any:
    model = dimod.ConstrainedQuadraticModel()
    model.set_objective(objective)
    model.add_constraint([(label, 1) for label in objective.variables], "==", k, label="k")
    return model


def score(rewards: Any, chosen: Any) -> float:
    return float(np.triu(rewards[np.ix_(chosen, chosen)]).sum())


def fitted_sampler(sampler: Any, seed: int) -> tuple[Any, int | None]:
    """A sampler that takes dense models, and the most variables that it takes."""
    layer, embeds = sampler, False
    while True:
        if hasattr(layer, "largest_clique_size"):
            return sampler, int(layer.largest_clique_size)
        if isinstance(layer, dimod.ExactSolver | dimod.ExactCQMSolver):
            return sampler, ENUMERABLE
        if isinstance(layer, ocean.Annealer) and layer.method == "adiabatic":
            return sampler, EVOLVABLE
        if treewidth := getattr(layer, "properties", {}).get("max_treewidth"):
            # A dense model's tree is one bag, whose every state is listed.
            return sampler, min(treewidth + 1, ENUMERABLE)
        # A lazy embedding has no structure until its first call.
        if getattr(layer, "edgelist", None) is not None:
            break
        if not getattr(layer, "children", None):
            return sampler, getattr(layer, "properties", {}).get("maximum_number_of_variables")
        embeds |= hasattr(layer, "find_embedding")
        layer = layer.children[0]

    size = len(layer.nodelist)
    if set(layer.nodelist) == set(range(size)) and 2 * len(layer.edgelist) == size * (size - 1):
        # Such as the embedding that an earlier fit has fixed.
        return sampler, size
    topology = layer.properties.get("topology", {})
    if topology.get("type") in ("pegasus", "zephyr"):
        clique = ocean.largest_clique(layer)
        if not embeds:
            return ocean.RehearsedComposite(sampler, seed=seed), clique
    elif topology.get("type") == "chimera":
        clique = min(topology["shape"][:2]) * topology["shape"][-1]
    else:
        clique = 1 + max(map(len, layer.adjacency.values()))
    if not embeds:
        from dwave.system import EmbeddingComposite

        sampler = EmbeddingComposite(sampler)
    # Ocean's search for an embedding seldom reaches the largest clique.
    return sampler, max(2, 2 * clique // 3)


class SubsetSolver:
    """Counts its calls of the sampler, for the selector's report."""

    def __init__(
        self,
        sampler: Any,
        parameters: Mapping[str, Any],
        piece_size: int | None,
        penalty: float | str,
        seed: int,
    ) -> None:
        self.sampler, capacity = fitted_sampler(sampler, seed)
        self.capacity = piece_size or capacity
        self.piece_size = piece_size or min(capacity or PIECE_SIZE, PIECE_SIZE)
        self.parameters, self.penalty = parameters, penalty
        self.random = np.random.default_rng(seed)
        self.sizes: list[int] = []

    def solve(self, rewards: Any, k: int) -> Any:
        """The best k variables that the sampler leads to. Pieces start from the first k."""
        if self.capacity is None or len(rewards) <= self.capacity:
            return self.sample(rewards, k)
        chosen = np.arange(k)
        freed = min(k, self.piece_size // 2)
        tried, stalled = np.zeros(len(rewards), bool), 0
        # A round frees only some of a large subset, and each member is to have its turns.
        patience = PATIENCE * -(-k // freed)
        while stalled < patience and len(self.sizes) < MAX_ROUNDS and k < len(rewards):
            free, fixed = chosen[:freed], chosen[freed:]
            piece = np.concatenate([free, self.challengers(rewards, free, fixed, tried)])
            part = rewards[np.ix_(piece, piece)] + np.diag(rewards[np.ix_(piece, fixed)].sum(1))
            answer = self.sample(part, freed)
            stalled += 1
            if score(part, answer) > score(part, np.arange(freed)) + 1e-9:
                free, stalled, tried[:] = piece[answer], 0, False
            chosen = np.concatenate([fixed, free])
        return chosen

    def challengers(self, rewards: Any, free: Any, fixed: Any, tried: Any) -> Any:
        """The outsiders whose swap for a `free` member costs least, but for those lately tried."""
        outside = np.ones(len(rewards), bool)
        outside[free] = outside[fixed] = False
        room = min(self.piece_size - len(free), outside.sum())
        if (outside & ~tried).sum() < room:
            tried[:] = False
        gains = rewards[:, ~outside].sum(1) + np.diag(rewards) * outside
        swaps = (gains[:, None] - rewards[:, free] - gains[free]).max(1)
        open_ = np.flatnonzero(outside & ~tried)
        best = open_[np.argsort(-swaps[open_], kind="stable")[:room]]
        tried[best] = True
        return best

    def sample(self, rewards: Any, k: int) -> Any:
        """One call's best read, once each is brought to k variables by the cheapest flips."""
        self.sizes.append(len(rewards))
        usual = {
            "num_reads": 100 if len(rewards) <= 200 else 10,
            "seed": int(self.random.integers(2**31)),
            "k": k,
            "mend": "repair",
        }
        known = getattr(self.sampler, "parameters", {})
        given = {key: value for key, value in usual.items() if key in known} | dict(self.parameters)
        model = penalized(rewards, k, self.penalty)
        if hasattr(self.sampler, "sample"):
            samples = self.sampler.sample(model, **given)
        else:
            samples = self.sampler.sample_cqm(constrained(bare(rewards), k), **given)
            samples = samples.filter(lambda row: row.is_feasible) or samples
        best = ocean.decode(model, samples.truncate(MOST_SAMPLES_READ), k=k, mend="repair").first
        return np.array([index for index, value in best.sample.items() if value == 1])
