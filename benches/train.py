"""Training beside HiGHS, and the gates of each run."""

from functools import partial

from harness import SHARED, best_time, qgibbs
from sparse_svm import TARGETS, optimum, signed_features, table_arguments


def main() -> None:
    print("| Data | Size | Iterations | Lower bound | HiGHS | Objective | CX | Qubits ", end="")
    print("| Time | HiGHS time ÷ ours |")
    print("|---" * 10 + "|")
    for name in TARGETS:
        path = SHARED / "data" / name
        z = signed_features(path)
        train = partial(qgibbs, "train", *table_arguments(path), "--engine", "emulated")
        run, ours, theirs = train(), best_time(train, 2), best_time(partial(optimum, z), 2)
        print(
            f"| {path.stem} | {run['rows']}×{run['features']} | {run['iterations']:,} "
            f"| {run['lower_bound']:.4f} | {optimum(z):.4f} | {run['objective']:.4f} "
            f"| {run['cost']['two_qubit_gates']:.2e} | {run['cost']['qubits']} "
            f"| {ours:.2f} s | {theirs / ours:.2f} |"
        )
    cancer = table_arguments(SHARED / "data/breast_cancer.csv")
    gates = best_time(partial(qgibbs, "train", *cancer), 2)
    print(f"\nbreast_cancer with every circuit simulated: {gates:.2f} s")
    for flags in ([], ["--no-optimize"], ["--dynamic"], ["--select", "8"]):
        cost = qgibbs("train", *cancer, *flags)["cost"]
        print(f"CX with {flags}: {cost['two_qubit_gates']:,} {cost['by_part']}")


if __name__ == "__main__":
    main()
