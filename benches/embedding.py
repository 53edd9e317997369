"""Minor embedding beside minorminer, on chips with 2.5% of their qubits dead, one thread each.

CPU times: ours of the whole command with --no-rehearsal; minorminer's of the call alone.
Arguments name the rows to run, such as `pegasus:cubic-1000`; with none, the quick ones run.
"""

import json
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import dimod
import minorminer
import networkx as nx
import numpy as np
from annealing import heading, timed
from dwave.embedding import is_valid_embedding
from dwave.graphs import pegasus_graph, zephyr_graph
from harness import qgibbs

QUICK = ["path-100", "path-2000", "grid-100", "grid-400", "cubic-100", "cubic-300", "quartic-100"]
PEER_SECONDS = 40


def source_graph(kind: str, size: int) -> Any:
    if kind == "path":
        return nx.path_graph(size)
    if kind == "grid":
        return nx.convert_node_labels_to_integers(nx.grid_2d_graph(*[math.isqrt(size)] * 2))
    return nx.random_regular_graph({"cubic": 3, "quartic": 4, "sextic": 6}[kind], size, seed=0)


def cells(chains: Any, seconds: float) -> str:
    lengths = list(map(len, chains.values()))
    size = f"{sum(lengths)} | {max(lengths)}" if lengths else "none found | "
    return f"{size} | {seconds:.2f} s"


def our_chains(model: Path, solver: Path) -> dict[int, list[int]]:
    """Empty if the model is refused."""
    try:
        found = qgibbs("embed", model, "--topology", solver, "--no-rehearsal", "--threads=1")
    except RuntimeError as refusal:
        if "no embedding of" not in str(refusal):
            raise
        return {}
    return {int(label): chain for label, chain in found["embedding"].items()}


def row(name: str, folder: Path) -> str:
    family, kind, size = name.replace(":", "-").split("-")
    source, rng = source_graph(kind, int(size)), np.random.default_rng(0)
    chip = pegasus_graph(16) if family == "pegasus" else zephyr_graph(12)
    chip.remove_nodes_from([qubit for qubit in list(chip) if rng.random() < 0.025])
    solver, model = folder / "solver.json", folder / "model.json"
    solver.write_text(json.dumps({"qubits": list(chip), "couplers": list(chip.edges)}))
    model.write_text(json.dumps(dimod.generators.ran_r(1, source, seed=0).to_serializable()))
    chains, ours = timed(our_chains, model, solver)
    if chains and not is_valid_embedding(chains, source, chip):
        raise RuntimeError(f"Ocean rejects the embedding of {name}")
    limits = {"random_seed": 0, "timeout": PEER_SECONDS}
    peers, theirs = timed(minorminer.find_embedding, source.edges, chip.edges, **limits)
    return f"| {name} | {cells(chains, ours)} | {cells(peers, theirs)} |"


if __name__ == "__main__":
    heading("Model", "Qubits", "Longest", "Time", "minorminer's qubits", "Longest", "Time")
    usual = [*(f"pegasus:{name}" for name in QUICK), "zephyr:grid-400", "zephyr:cubic-100"]
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or usual:
            print(row(name, Path(folder)), flush=True)
