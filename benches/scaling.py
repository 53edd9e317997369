"""Measure how training scales with p on the subgaussian family, and rewrite docs/scaling.*.

With solvers named on the command line, it only prints their tables.
"""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from harness import ROOT, qgibbs
from matplotlib import rcParams
from matplotlib.figure import Figure

SIZES = [64, 256, 1024, 4096, 16384]
SEEDS = 5
# At the default gap, `saddle` stops at its first checkpoints, before sampling is most of its cost.
GAPS = {"corrective": 0.001, "saddle": 0.005, "paper": 0.05}
NAMES = [
    "iterations",
    "queries an iteration",
    "oracle queries",
    "CX outside oracles",
    "all CX",
    "classical operations",
]


def measure(solver: str, features: int, seed: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        size = ["--rows", 64, "--features", features]
        qgibbs("generate", "subgaussian", *size, "--seed", seed, "-o", table)
        game = ["--solver", solver, "--epsilon", GAPS[solver], "--engine", "emulated"]
        game += ["--lambda", 0.05, "--max-qubits", 2048]
        run = qgibbs("train", table, "--target", "y", *game, "--seed", seed)
    if not run["converged"]:
        raise RuntimeError(f"{solver} did not converge at p = {features}, seed {seed}")
    cost, queries = run["cost"], run["cost"]["oracle_queries"]
    gates = [cost["two_qubit_gates_outside_oracles"], cost["two_qubit_gates"]]
    classical = sum(count for key, count in run["classical"].items() if key.endswith("operations"))
    return [run["iterations"], queries / run["iterations"], queries, *gates, classical]


def tabulate(solver: str, axes: Any) -> str:
    """Plots the solver's counts, and returns their table."""
    runs = [[measure(solver, p, seed) for seed in range(SEEDS)] for p in SIZES]
    logarithms = np.log(np.array(runs, dtype=float)).transpose(2, 0, 1)
    lines = [f"| `{solver}`, p = | " + " | ".join(map(str, SIZES)) + " | Exponent |"]
    lines.append("|---" * (len(SIZES) + 2) + "|")
    for name, logs in zip(NAMES, logarithms, strict=True):
        fit, covariance = np.polyfit(np.log(SIZES).repeat(SEEDS), logs.ravel(), 1, cov=True)
        means = np.exp(logs.mean(axis=1))
        cells = " | ".join(f"{value:.1e}".replace("e+0", "e").replace("+", "") for value in means)
        lines.append(f"| {name} | {cells} | {fit[0]:.2f} ± {covariance[0, 0] ** 0.5:.2f} |")
        axes.loglog(SIZES, means, "o-", label=name)
    axes.set(xlabel="features p", title=f"{solver}, ε = {GAPS[solver]}")
    return "\n".join(lines) + "\n"


def main() -> None:
    if sys.argv[1:]:
        print(*(tabulate(solver, Figure().subplots()) for solver in sys.argv[1:]), sep="\n")
        return
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    page = ROOT / "docs/scaling.md"
    text = page.read_text()
    for solver, axes in zip(GAPS, figure.subplots(1, len(GAPS), sharey=True), strict=True):
        table = tabulate(solver, axes)
        text = re.sub(rf"\| `{solver}`, p = .*\n(\|.*\n)+", table, text)
        print(table)
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=3, frameon=False)
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "qgibbs"})
    figure.savefig(ROOT / "docs/scaling.svg", metadata={"Date": None})
    page.write_text(text)


if __name__ == "__main__":
    main()
