"""Measure how training scales with p on the subgaussian family, and rewrite docs/scaling.*."""

import re
import tempfile
from pathlib import Path

import numpy as np
from harness import ROOT, qgibbs
from matplotlib import rcParams
from matplotlib.figure import Figure

SIZES = [64, 256, 1024, 4096]
SEEDS = 3
NAMES = [
    "iterations",
    "queries a sample",
    "oracle queries",
    "CX outside oracles",
    "all CX",
    "classical multiply-adds",
]


def measure(table: Path, features: int, seed: int) -> list[float]:
    qgibbs(
        "generate", "subgaussian", "--rows", 64, "--features", features, "--seed", seed, "-o", table
    )
    run = qgibbs("train", table, "--target", "y", "--engine", "emulated", "--seed", seed)
    cost, queries = run["cost"], run["cost"]["oracle_queries"]
    gates = [cost["two_qubit_gates_outside_oracles"], cost["two_qubit_gates"]]
    classical = sum(run["classical"].values())
    return [run["iterations"], queries / run["iterations"], queries, *gates, classical]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        runs = [[measure(Path(folder) / "t.csv", p, s) for s in range(SEEDS)] for p in SIZES]
    means = np.exp(np.log(np.array(runs, dtype=float)).mean(axis=1)).T
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    lines = ["| p | " + " | ".join(map(str, SIZES)) + " | Exponent |", "|---" * 6 + "|"]
    for name, values in zip(NAMES, means, strict=True):
        exponent = np.polyfit(np.log(SIZES), np.log(values), 1)[0]
        cells = " | ".join(f"{value:.2e}" for value in values)
        lines.append(f"| {name} | {cells} | {exponent:.2f} |")
        axes.loglog(SIZES, values, "o-", label=f"{name}: {exponent:.2f}")
    axes.set(xlabel="features p", ylabel="count for a whole run")
    figure.legend(loc="outside right upper", title="fitted exponent", frameon=False)
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "qgibbs"})
    figure.savefig(ROOT / "docs/scaling.svg", metadata={"Date": None})
    page = ROOT / "docs/scaling.md"
    page.write_text(re.sub(r"\| p \|.*\n(\|.*\n)+", "\n".join(lines) + "\n", page.read_text()))
    print("\n".join(lines))


if __name__ == "__main__":
    main()
