"""The Python names of commit d1956c2 keep working. Add to these lists, and never take from them."""

import importlib
import inspect
import pickle

import pytest
import qgibbs
from sklearn.datasets import load_iris

# Parameters before the star may be passed by position.
SIGNATURES = {
    "qgibbs.SparseSVC": "alpha * epsilon solver sampler engine max_iter fit_intercept standardize "
    "polish random_state",
    "qgibbs.MIQUBOSelector": "k * bins binning method random_state",
    "qgibbs.Compiled": "qasm report *",
    "qgibbs.compile": "kind spec * method sampler tolerance max_qubits iterations layers k device "
    "dynamic level seed",
    "qgibbs.optimize": "circuit * level device dynamic seed",
    "qgibbs.count": "circuit *",
    "qgibbs.simulate": "circuit shots * seed",
    "qgibbs.circuits.optimize": "circuit *",
    "qgibbs.estimators.SparseSVC": "alpha *",
    "qgibbs.estimators.MIQUBOSelector": "k *",
    "qgibbs.ocean.Annealer": "method *",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_each_callable_takes_its_released_arguments(name):
    module, attribute = name.rsplit(".", 1)
    signature = inspect.signature(getattr(importlib.import_module(module), attribute))
    positional, keywords = (part.split() for part in SIGNATURES[name].split("*"))
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind(*positional, **dict.fromkeys(keywords))


def test_each_result_has_its_released_attributes():
    X, y = load_iris(return_X_y=True)
    results = {
        "classes_ coef_ intercept_ encoded_features_ objective_ lower_bound_ converged_ cost_ "
        "report_ n_iter_ decision_function predict": qgibbs.SparseSVC(solver="exact").fit(X, y),
        "features_ score_ proven_optimal_ mutual_information_ report_ to_bqm get_support "
        "transform": qgibbs.MIQUBOSelector(k=2).fit(X, y),
        "qasm report cost to_qiskit": qgibbs.compile("grover", {"size": 4, "marked": [1]}),
    }
    for names, result in results.items():
        restored = pickle.loads(pickle.dumps(result))
        assert [name for name in names.split() if not hasattr(restored, name)] == []


def test_an_error_names_pythons_parameter_and_no_flag():
    with pytest.raises(ValueError, match=r"^alpha must be a number above 0") as raised:
        qgibbs.SparseSVC(alpha=0).fit(*load_iris(return_X_y=True))
    assert "--" not in str(raised.value)
