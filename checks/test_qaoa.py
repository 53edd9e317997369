"""QAOA circuits under Qiskit's own simulator, with energies from dimod."""

import json
import math

import dimod
import pandas as pd
import pytest
from harness import ROOT, qgibbs
from qiskit import qasm2
from qiskit.quantum_info import Statevector


def samples(tmp_path, model, *flags):
    """The report, and the energy, ones and probability of each sample."""
    result = qgibbs(
        "compile", "qaoa", model, "--format", "qasm2", "-o", tmp_path / "q.qasm", *flags
    )
    bqm = dimod.BQM.from_serializable(json.loads(model.read_text()))
    low = -1 if bqm.vartype is dimod.SPIN else 0
    state = Statevector(qasm2.load(tmp_path / "q.qasm").remove_final_measurements(inplace=False))
    found = []
    for bits, probability in state.probabilities_dict(decimals=14).items():
        values = [1 if bit == "1" else low for bit in reversed(bits)]
        energy = bqm.energy(dict(zip(result["variables"], values, strict=True)))
        found.append((energy, bits.count("1"), probability))
    assert sum(energy * p for energy, _, p in found) == pytest.approx(result["energy"], abs=1e-7)
    return result, found


def test_four_of_twelve_features(tmp_path):
    table = pd.read_csv(ROOT / "fixtures/breast_cancer.csv")
    table[[*table.columns[:12], "diagnosis"]].to_csv(tmp_path / "twelve.csv", index=False)
    model = tmp_path / "model.json"
    best = qgibbs("select", tmp_path / "twelve.csv", "--target", "diagnosis", "-k", 4, "-o", model)
    result, found = samples(tmp_path, model, "-k", 4, "--layers", 3)
    assert {ones for _, ones, _ in found} == {4}
    optimum = sum(p for energy, _, p in found if energy < -best["score"] + 1e-9)
    assert optimum == pytest.approx(result["optimum_probability"])
    assert optimum >= 10 / math.comb(12, 4)


def test_any_ising_model_beats_guessing(tmp_path):
    bqm = dimod.generators.gnp_random_bqm(list("abcdefgh"), 0.5, "SPIN", random_state=1)
    (tmp_path / "model.json").write_text(json.dumps(bqm.to_serializable()))
    result, _ = samples(tmp_path, tmp_path / "model.json", "--layers", 2)
    assert result["optimum_probability"] > 5 * result["guessing_probability"]
