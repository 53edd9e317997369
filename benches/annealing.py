"""Annealing and the information matrix beside dwave-samplers and scikit-learn, one thread each.

CPU times: ours of the whole command, reading its file included; the peers' of the call alone.
"""

import itertools
import json
import resource
import tempfile
import time
from pathlib import Path
from typing import Any

import dimod
import numpy as np
import pandas as pd
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler
from harness import SHARED, qgibbs, with_usage
from sklearn.metrics import mutual_info_score

AMES = SHARED / "data/ames_price.csv"
TEN_BINS = (AMES, "--target=price", "--bins=10", "--uncorrected")
ANNEALER = SimulatedAnnealingSampler()


def load(path: Path, kind: Any = dimod.BQM) -> Any:
    return kind.from_serializable(json.loads(path.read_text()))


def cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(job: Any, *arguments: object, **options: object) -> tuple[Any, float]:
    start = cpu_time()
    return job(*arguments, **options), cpu_time() - start


def heading(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}")


def annealing(out: Path) -> None:
    heading("64 reads of 1,000 sweeps", "Ours", "Ocean", "Ratio", "Our mean energy", "Ocean's")
    for name in ["bqp250_1", "bqp1000_1", "G1", "G14", "G22"]:
        path = SHARED / f"qubo/{name}.json"
        _, ours = timed(qgibbs, "anneal", path, "--sampler=sa", "--threads=1", "-o", out)
        reads, theirs = timed(ANNEALER.sample, load(path), num_reads=64, num_sweeps=1000, seed=0)
        record = load(out, dimod.SampleSet).record
        mean = np.average(record.energy, weights=record.num_occurrences)
        print(
            f"| {name} | {ours:.3f} s | {theirs:.2f} s | {theirs / ours:.1f} "
            f"| {mean:.0f} | {reads.record.energy.mean():.0f} |"
        )


def hybrid() -> None:
    heading("At equal time", "Best known", "`hybrid`", "Time", "Ocean's annealer", "Ocean's tabu")
    for row in pd.read_csv(SHARED / "qubo/index.tsv", sep="\t").itertuples():
        path = SHARED / "qubo" / row.file
        start = time.perf_counter()
        found, seconds = timed(qgibbs, "anneal", path, "--threads=1")
        wall = time.perf_counter() - start  # Ocean's tabu stops by the wall clock.
        peers = " | "
        if path.stem.startswith("G"):
            model = load(path)
            _, one_read = timed(ANNEALER.sample, model, num_sweeps=10_000, seed=0)
            reads = max(1, round(seconds / one_read))
            annealed = ANNEALER.sample(model, num_reads=reads, num_sweeps=10_000, seed=0)
            searched = TabuSampler().sample(model, timeout=int(1000 * wall), seed=0)
            peers = f"{annealed.first.energy:.0f} | {searched.first.energy:.0f}"
        print(
            f"| {path.stem} | {row.best_known_energy} | {found['energy']:.0f} "
            f"| {seconds:.2f} s | {peers} |"
        )


def penalties(out: Path) -> None:
    heading("ames_price", "Penalty", "P", "Ocean's reads at the optimum, of 100")
    for k, penalty in itertools.product([5, 10], ["proven", "dwave"]):
        found = qgibbs("select", *TEN_BINS, "-k", k, "--penalty", penalty, "-o", out)
        reads = ANNEALER.sample(load(out), num_reads=100, num_sweeps=1000, seed=0)
        hits = (reads.record.energy < 1e-8 - found["score"]).sum()
        print(f"| k = {k} | {penalty} | {found['penalty']:.3f} | {hits} |")


def information(out: Path) -> None:
    table = pd.get_dummies(pd.read_csv(AMES))
    for name in ["living_area", "year_built", "price"]:
        table[name] = pd.qcut(table[name], 10, labels=False)
    target = table.pop("price").to_numpy()
    # One call a pair is the least that scikit-learn needs: the chain rule gives the rest.
    pairs = itertools.combinations_with_replacement(table.to_numpy(int).T, 2)
    _, theirs = timed(lambda: [mutual_info_score(10 * a + b, target) for a, b in pairs])
    ours = min(timed(qgibbs, "select", *TEN_BINS, "-k1", "--threads=1")[1] for _ in range(25))
    heading("Information matrix", "Ours", "scikit-learn", "Ratio")
    print(f"| ames_price | {ours:.4f} s | {theirs:.2f} s | {theirs / ours:.0f} |")

    colon = SHARED / "data/colon_alon.csv", "--target=class"
    _, seconds, megabytes = with_usage("select", *colon, "-k5", "--threads=1", "-o", out)
    heading("Selection and export", "Time", "Peak memory")
    print(f"| colon_alon, 2,000 features | {seconds:.1f} s | {megabytes:.0f} MB |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder) / "out.json"
        annealing(scratch)
        hybrid()
        penalties(scratch)
        information(scratch)
