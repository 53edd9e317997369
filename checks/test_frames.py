"""Typed tables: DataFrames in the estimators, and Parquet in the program."""

import datetime as dt
import gzip
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from harness import qgibbs as run
from qgibbs import MIQUBOSelector, SparseSVC

ROWS = np.arange(120)
DAYS = np.random.default_rng(0).permutation(120)


def typed_table():
    return pd.DataFrame(
        {
            "store": pd.Categorical(10 * (ROWS % 5)),
            "region": np.array(["NA", "EU", "AS", None], dtype=object)[ROWS % 4],
            "stay": pd.to_timedelta(DAYS, unit="D"),
            "seen": pd.Timestamp("2024-01-01", tz="Europe/Oslo") + pd.to_timedelta(ROWS % 11, "h"),
            "mass": pd.array(np.where(ROWS % 7 == 0, np.nan, 1 + ROWS % 9 / 8), dtype="Float64"),
        }
    )


def as_polars(table):
    frame = pl.from_pandas(table.astype({"store": str}))
    return frame.with_columns(
        pl.col("store").cast(pl.Categorical), pl.col("stay").cast(pl.Duration("ms"))
    )


def fitted(X, y, **parameters):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        svm = SparseSVC(0.005, solver="exact", **parameters).fit(X, y)
    return svm, " ".join(str(each.message) for each in caught)


@pytest.mark.filterwarnings("ignore:empty or missing")
@pytest.mark.parametrize("convert", [pd.DataFrame, as_polars])
def test_categories_durations_and_gaps_keep_their_meaning(convert):
    table = typed_table()
    X = convert(table)
    for y in (table.store.isin([10, 30]), table.region == "NA", DAYS > 50, ROWS % 11 > 4):
        svm, _ = fitted(X, y)
        assert svm.score(X, y) > 0.97
        assert np.array_equal(svm.decision_function(X), svm.decision_function(as_polars(table)))
    assert list(svm.encoded_features_[4:9]) == [
        *("store=40", "region=AS", "region=EU", "region=NA", "stay")
    ]
    chosen = MIQUBOSelector(k=1).fit(X, DAYS > 50)
    assert list(chosen.transform(X).columns) == ["stay"]


def test_objects_are_read_by_their_type():
    start = dt.date(2024, 2, 1)
    days = [start + dt.timedelta(int(day)) for day in ROWS % 12]
    X = pd.DataFrame({"day": days, "zip": [f"0{row % 3}" for row in ROWS]}, dtype=object)
    svm, _ = fitted(X, ROWS % 12 > 5)
    assert list(svm.encoded_features_) == ["day", "zip=00", "zip=01", "zip=02"]
    assert svm.score(X, ROWS % 12 > 5) == 1


def test_warnings_name_real_parameters_and_labels():
    y = np.array(["alive", "perished"] * 60)
    boat = np.where((y == "alive") & (ROWS < 80), "B1", None)
    X = pd.DataFrame({"boat": boat, "case_id": DAYS, "z": ROWS % 3})
    svm, text = fitted(X, y, class_weight={"alive": 1, "perished": 2})
    assert "class 'alive'" in text and "ignore 'boat'" in text and "keep keeps" in text
    assert svm.report_["classes"] == ["alive", "perished"]
    svm, text = fitted(X, y, ignore="boat", keep=["case_id"], categorical=[-1])
    assert (list(svm.encoded_features_), text) == (["case_id", "z=0", "z=1", "z=2"], "")
    with pytest.raises(ValueError, match="ignore lists 'bot'"):
        MIQUBOSelector(ignore=["bot"]).fit(X, y)


def test_every_writer_and_codec_gives_one_model(tmp_path):
    table = typed_table().assign(y=(DAYS > 50) ^ (ROWS % 5 == 1))
    model, results = tmp_path / "model.json", []
    for codec in ("snappy", "gzip", "zstd"):
        table.to_parquet(tmp_path / f"pandas_{codec}", compression=codec, row_group_size=50)
        as_polars(table).write_parquet(tmp_path / f"polars_{codec}", compression=codec)
    (tmp_path / "packed").write_bytes(gzip.compress((tmp_path / "pandas_zstd").read_bytes()))
    for path in sorted(tmp_path.iterdir()):
        results.append(run("train", path, "--target", "y", "--solver", "exact", "--model", model))
        assert results[-1]["weights"] == pytest.approx(results[0]["weights"])
        assert (
            run("predict", model, tmp_path / "packed")["accuracy"] == results[0]["train_accuracy"]
        )
    assert {"stay", "store=10"} <= set(results[0]["weights"])
