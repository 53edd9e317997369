"""Rehearsed device runs beside a backend of random bits. Arguments pick tables by name."""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from harness import ROOT, SHARED, qgibbs
from ibm_files import folder_of
from sparse_svm import table_arguments

SEEDS = 3
DEVICES = {"H2": "quantinuum-h2", "Fez": folder_of("fez")}
RUNS = [
    ("irises", "oracle", 0.05, "H2"),
    ("irises", "oracle", 0.05, "Fez"),
    ("irises", "oracle", 0.001, "Fez"),
    ("heart_scale", "oracle", 0.001, "H2"),
    ("heart_scale", "oracle", 0.001, "Fez"),
    ("breast_cancer.csv", "direct", 0.001, "Fez"),
    ("colon_alon.csv", "direct", 0.001, "Fez"),
]


def arguments_of(table: str, scratch: Path) -> list[object]:
    if table != "irises":
        return table_arguments(SHARED / "data" / table)
    rows = (ROOT / "fixtures/iris.csv").read_text().splitlines(keepends=True)
    (scratch / "irises.csv").write_text("".join(row for row in rows if "setosa" not in row))
    return [scratch / "irises.csv", "--target", "species"]


def guessed(command: list[object], folder: Path, seed: int) -> Any:
    """The run that random bits give. They need no routing, so it has no device."""
    rng = np.random.default_rng(seed)
    flags = "--sampler", "direct", "--engine", "external", "--run", folder
    while (run := qgibbs(*command, *flags, codes=(0, 3)))["status"] == "waiting":
        outcomes = 2 ** (run_width(folder))
        for entry in run["pending"]:
            counts = rng.multinomial(entry["shots"], np.full(outcomes, 1 / outcomes)).tolist()
            Path(entry["counts"]).write_text(json.dumps({hex(k): n for k, n in enumerate(counts)}))
    return run


def run_width(folder: Path) -> int:
    circuit = json.loads((folder / "job_001/job.json").read_text())["circuits"][0]
    return len(next(iter(circuit["outcomes"])))


def row(table: str, sampler: str, gap: float, device: str, scratch: Path) -> str:
    commands = [
        ["train", *arguments_of(table, scratch), "--lambda", 0.05, "--epsilon", gap, "--seed", seed]
        for seed in range(SEEDS)
    ]
    flags = "--sampler", sampler, "--device", DEVICES[device], "--engine", "noisy"
    runs = [qgibbs(*command, *flags) for command in commands]
    guesses = [guessed(each, scratch / f"{seed}", seed) for seed, each in enumerate(commands)]

    def middle(key: str, of: list[Any] = runs) -> Any:
        return median(run["backend"][key] for run in of)

    lowest = min(run["backend"]["lowest_estimated_success"] for run in runs)
    certified, guessed_right = (sum(run["converged"] for run in of) for of in (runs, guesses))
    return (
        f"| {Path(table).stem} | {sampler} | {device} | {gap} | {certified}/{SEEDS} "
        f"| {middle('jobs')} | {middle('shots'):,} | {middle('two_qubit_gates'):.1e} "
        f"| {lowest:.2f} | {middle('hit_rate'):.3f} | {middle('guess_rate'):.3f} "
        f"| {middle('jobs', guesses)}, {guessed_right}/{SEEDS} |"
    )


def main() -> None:
    print("| Data | Sampler | Device | Gap | Certified | Jobs | Shots | Two-qubit gates ", end="")
    print("| Lowest success | Hit rate | Guess rate | Random bits: jobs, certified |")
    print("|---" * 12 + "|")
    for run in RUNS:
        if not sys.argv[1:] or Path(run[0]).stem in sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                print(row(*run, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
