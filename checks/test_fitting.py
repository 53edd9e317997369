"""Weights, sparse input, paths and probabilities in Python, against HiGHS and scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from harness import ROOT
from harness import qgibbs as command
from qgibbs import SparseSVC, SparseSVCCV
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectFromModel
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from sparse_svm import optimum

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def exact(alpha=0.05, **more):
    return SparseSVC(alpha, solver="exact", **more)


def by_importance(svm, **more):
    return SelectFromModel(svm, importance_getter="feature_importances_", **more)


def test_scikit_learns_own_checks_of_the_search():
    check_estimator(SparseSVCCV(cv=3, solver="exact"))


def test_scikit_learns_own_checks_with_probabilities():
    reason = "calibration folds keep a weighted row whole, but may part its copies"
    names = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    excused = dict.fromkeys(names, reason)
    check_estimator(exact(probability=True), expected_failed_checks=excused)


def awkward_table(kind, rng):
    rows, features = rng.integers(5, 90), rng.integers(2, 60)
    X = rng.normal(size=(rows, features))
    if kind == "binary":
        return (X > 0.8).astype(float)
    if kind == "repeated":
        return X.round()[rng.integers(rows // 2, size=rows)][:, rng.integers(features, size=30)]
    if kind == "scales":
        return X * 10.0 ** rng.integers(-4, 5, size=features)
    X[rng.integers(rows, size=2), rng.integers(features, size=2)] = 1e6, -1e5
    return X


@pytest.mark.parametrize("kind", ["binary", "repeated", "scales", "outliers"])
def test_weighted_optima_of_awkward_tables_match_highs(kind):
    rng = np.random.default_rng(0)
    for alpha in [0.1, 0.01, 1e-4] * 4:
        X = awkward_table(kind, rng)
        y = np.r_[0, 1, rng.random(len(X) - 2) < 0.3]
        weights = rng.integers(1, 4, size=len(X))
        z = (2 * y - 1)[:, None] * np.c_[X, np.ones(len(X))]
        best = optimum(z.repeat(weights, axis=0), alpha)
        for form in (X, sparse.csr_array(X)):
            fitted = exact(alpha, standardize=False).fit(form, y, sample_weight=weights)
            assert fitted.objective_ == pytest.approx(best, abs=1e-7)
            assert fitted.lower_bound_ == pytest.approx(best, abs=1e-7)


def test_text_goes_through_a_sparse_pipeline():
    texts, y = ["warm soup", "cold soup", "warm tea", "cold tea"] * 5, [1, 0] * 10
    for estimator in (exact(), SparseSVC()):
        assert make_pipeline(TfidfVectorizer(), estimator).fit(texts, y).score(texts, y) == 1


def test_sparse_cells_may_repeat_and_stand_in_any_order():
    X, y = make_classification(60, 30, random_state=0)
    X[np.abs(X) < 1.2] = 0
    stored = sparse.csc_array(X)
    places = np.concatenate(
        [np.tile(column[::-1], 2) for column in np.split(range(stored.nnz), stored.indptr[1:-1])]
    ).astype(int)
    halves = sparse.csc_array((stored.data[places] / 2, stored.indices[places], 2 * stored.indptr))
    assert np.allclose(exact().fit(halves, y).coef_, exact().fit(X, y).coef_)
    assert halves.nnz == 2 * stored.nnz


def test_the_path_scores_what_separate_fits_score():
    X, y = load_wine(return_X_y=True)
    folds = KFold(4, shuffle=True, random_state=0)
    search = SparseSVCCV([0.01, 0.4, 0.1], cv=folds, solver="exact").fit(X, y)
    separate = [cross_val_score(exact(alpha), X, y, cv=folds).mean() for alpha in (0.4, 0.1, 0.01)]
    assert np.allclose(search.scores_, separate) and list(search.alphas_) == [0.4, 0.1, 0.01]
    assert np.allclose(search.coef_, exact(search.alpha_).fit(X, y).coef_)


def test_the_search_is_the_command_lines():
    table = pd.read_csv(ROOT / "fixtures/iris.csv")
    y = table.pop("species")
    flags = ["--target", "species", "--lambda", "auto", "--solver", "exact"]
    expected = command("train", "fixtures/iris.csv", *flags, "--class-weight", "virginica=2")
    search = SparseSVCCV(solver="exact", class_weight={"virginica": 2}).fit(table, y)
    assert search.report_["path"] == expected["path"]


@pytest.mark.parametrize(("classes", "class_weight"), [(2, None), (2, "balanced"), (3, None)])
def test_held_out_probabilities_are_as_good_as_scikit_learns(classes, class_weight):
    X, y = make_classification(
        2000, n_informative=6, n_classes=classes, weights=[0.7, 0.15][: classes - 1], random_state=1
    )
    X, new, y, truth = train_test_split(X, y, test_size=0.7, random_state=0)
    ours = exact(0.01, class_weight=class_weight, probability=True).fit(X, y)
    theirs = CalibratedClassifierCV(exact(0.01, class_weight=class_weight)).fit(X, y)
    probabilities = pickle.loads(pickle.dumps(ours)).predict_proba(new)
    assert log_loss(truth, probabilities) < 1.03 * log_loss(truth, theirs.predict_proba(new))
    assert np.allclose(probabilities.mean(axis=0), np.bincount(truth) / len(truth), atol=0.04)
    assert not hasattr(exact(), "predict_proba")


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_select_from_model_keeps_the_features_with_weight(load):
    X, y = load(return_X_y=True)
    X = X * 1e9 ** (np.arange(X.shape[1]) % 2)
    svm = exact().fit(X, y)
    used = svm.coef_.any(axis=0)
    by_units = SelectFromModel(svm, prefit=True).get_support()
    assert 0 < by_units.sum() < used.sum() < len(used)
    for selector in (
        by_importance(exact()).fit(X, y),
        by_importance(pickle.loads(pickle.dumps(svm)), prefit=True),
        make_pipeline(by_importance(exact()), exact()).fit(X, y)[0],
    ):
        assert list(selector.get_support()) == list(used)


def test_select_from_model_keeps_a_text_column_whole():
    x = np.linspace(-1, 1, 60)
    table = pd.DataFrame({"noise": list("abc") * 20, "side": np.where(x > 0, "up", "down"), "x": x})
    selector = by_importance(exact()).fit(table, x > 0)
    assert list(selector.get_feature_names_out()) == ["side"]
    assert selector.transform(table).shape == (60, 1)


def test_the_search_gives_groups_to_its_splitter():
    X, y = load_wine(return_X_y=True)
    folds, groups = GroupKFold(3), np.arange(len(y)) % 7
    search = SparseSVCCV([0.1], cv=folds, solver="exact").fit(X, y, groups=groups)
    expected = cross_val_score(exact(0.1), X, y, cv=folds, groups=groups).mean()
    assert search.scores_ == pytest.approx([expected])


def test_groups_keep_near_copies_out_of_the_folds_and_the_probabilities():
    groups, scores, confidence = np.arange(160) // 4, [], []
    search = SparseSVCCV([0.02], solver="exact", probability=True)
    for rng in map(np.random.default_rng, range(10)):
        X, y = rng.normal(size=(40, 80))[groups] + 0.01 * rng.normal(size=(160, 80)), groups % 2
        assert search.fit(X, y).scores_[0] > 0.95 and search.predict_proba(X).max() > 0.95
        scores.append(search.fit(X, y, groups=groups).scores_[0])
        confidence.append(search.predict_proba(X).max(axis=1).mean())
    assert abs(np.mean(scores) - 0.5) < 0.08 and np.mean(confidence) < 0.65


@pytest.mark.parametrize(
    ("parameters", "weights", "message"),
    [
        ({}, [1, -1, 1], "negative.*sample_weight"),
        ({}, [0, 0, 0], "sample_weight gives every row a weight of zero"),
        ({}, [1, 1], "sample_weight has the shape"),
        ({"class_weight": {"a": -1}}, None, "class_weight -1 is negative"),
        ({"class_weight": "even"}, None, "class_weight must be"),
    ],
)
def test_bad_weights_are_named(parameters, weights, message):
    with pytest.raises(ValueError, match=message):
        SparseSVC(**parameters).fit([[0], [1], [2]], ["a", "b", "b"], sample_weight=weights)
