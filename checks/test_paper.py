"""The paper's solver and `solve` against HiGHS."""

import numpy as np
import pytest
from harness import ROOT, qgibbs
from scipy.optimize import linprog

EMULATED = ("--engine", "emulated")


def assert_certified(tmp_path, x, y, *flags):
    path = tmp_path / "table.csv"
    header = ",".join([*(f"x{j}" for j in range(x.shape[1])), "y"])
    np.savetxt(path, np.c_[x, y], delimiter=",", header=header, comments="", fmt="%.10g")
    found = qgibbs("train", path, "--target", "y", "--solver", "paper", *flags)
    z = np.c_[(x - x.mean(0)) / x.std(0), np.ones(len(y))] * y[:, None]
    rows, features = z.shape
    costs = np.r_[np.full(rows, 1 / rows), np.full(2 * features, found["lambda"])]
    optimum = linprog(costs, np.c_[-np.eye(rows), -z, z], -np.ones(rows)).fun
    assert found["converged"]
    assert found["lower_bound"] - 1e-7 <= optimum <= found["objective"] + 1e-7
    assert found["objective"] - found["lower_bound"] <= 0.05


@pytest.mark.parametrize(
    ("rows", "features", "engine"), [(6, 2, "gates"), (8, 4, "emulated"), (16, 8, "emulated")]
)
def test_small_sets_are_certified(tmp_path, rows, features, engine):
    y = np.resize([1.0, -1.0], rows)
    x = np.random.default_rng(rows).normal(size=(rows, features))
    x[:, 0] += 1.5 * y
    assert_certified(tmp_path, x, y, "--engine", engine)


@pytest.mark.parametrize("first", [0, 50])
def test_two_iris_classes_are_certified(tmp_path, first):
    x = np.loadtxt(ROOT / "fixtures/iris.csv", delimiter=",", skiprows=1, usecols=range(4))
    assert_certified(tmp_path, x[first : first + 100], np.repeat([1.0, -1.0], 50), *EMULATED)


@pytest.mark.parametrize("seed", range(4))
def test_programs_with_every_kind_of_row_and_bound(tmp_path, seed):
    rng = np.random.default_rng(seed)
    a, costs = rng.uniform(-1, 1, (3, 4)).round(2), rng.uniform(-1, 1, 4).round(2)
    bounds = [(0, 1), (-1, 1), (0.25, 1), (-1, -0.25)]
    sides = a @ [0.5, 0, 0.5, -0.5] + [0.25, -0.25, 0]
    lines = ["NAME", "ROWS", " N cost", " L r0", " G r1", " E r2", "COLUMNS"]
    for j in range(4):
        lines += [f" x{j} cost {costs[j]}", *(f" x{j} r{i} {a[i, j]}" for i in range(3))]
    lines += ["RHS", *(f" rhs r{i} {side}" for i, side in enumerate(sides)), "BOUNDS"]
    for j, (lower, upper) in enumerate(bounds):
        lines += [f" LO b x{j} {lower}", f" UP b x{j} {upper}"]
    path = tmp_path / "program.mps"
    path.write_text("\n".join([*lines, "ENDATA", ""]))
    optimum = linprog(costs, [a[0], -a[1]], [sides[0], -sides[1]], a[2:], sides[2:], bounds).fun

    found = qgibbs("solve", path, *EMULATED)
    assert found["converged"]
    assert abs(found["objective"] - optimum) <= 0.05
    assert found["lower_bound"] - 1e-7 <= optimum <= found["upper_bound"] + 1e-7
    x, (lower, upper) = np.array(list(found["solution"].values())), np.transpose(bounds)
    excess = a @ x - sides
    violation = max(0, excess[0], -excess[1], abs(excess[2]), *(lower - x), *(x - upper))
    assert found["max_violation"] == pytest.approx(violation, abs=1e-9)
    assert violation <= 0.05
    assert qgibbs("solve", path, "--solver", "exact")["objective"] == pytest.approx(optimum)


@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (1, 4), (5, 8), (30, 20)])
def test_games_have_the_value_that_highs_finds(tmp_path, rows, columns):
    a = np.random.default_rng(rows).uniform(-2, 3, (rows, columns)).round(2)
    path = tmp_path / "game.csv"
    np.savetxt(path, a, delimiter=",", fmt="%.2f")
    value = 1 / linprog(np.ones(rows), -(a + 3).T, -np.ones(columns)).fun - 3
    found = qgibbs("solve", path, *EMULATED)
    assert abs(found["value"] - value) <= 0.025
    assert (np.array(list(found["row_strategy"].values())) @ a).min() >= value - 0.05
    assert (a @ np.array(list(found["column_strategy"].values()))).max() <= value + 0.05
    assert qgibbs("solve", path, "--solver", "exact")["value"] == pytest.approx(value)
