"""Tables through the whole program: as pandas saves them, and at their limits."""

import json
import resource
import subprocess

import numpy as np
import pandas as pd
import pytest
from harness import BINARY, ROOT, qgibbs, report

CANCER = ROOT / "fixtures/breast_cancer.csv"


def limited(limit, size, *arguments):
    return subprocess.run(
        [BINARY, *map(str, arguments), "--threads", "2"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
        restore_signals=False,
        check=False,
    )


@pytest.mark.parametrize(
    "form",
    [
        {"sep": ";", "decimal": ",", "encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"sep": "\t", "encoding": "utf-16", "na_rep": "NA"},
        {"quoting": 1, "na_rep": "#N/A"},
    ],
)
def test_files_that_pandas_saves_give_the_clean_result(tmp_path, form):
    table = pd.read_csv(CANCER)
    table.iloc[3, 2] = np.nan
    table.to_csv(tmp_path / "clean.csv", index=False)
    table.to_csv(tmp_path / "saved.csv", **form)

    def results(path):
        model = tmp_path / "model.json"
        trained = qgibbs(
            "train", path, "--target", "Diagnosis", "--solver", "exact", "--model", model
        )
        selected = qgibbs("select", path, "--target", "Diagnosis", "-k", 3)
        return trained["weights"], selected["features"], report("predict", model, path)

    assert results(tmp_path / "saved.csv") == results(tmp_path / "clean.csv")


def test_the_raw_titanic_table_gives_a_useful_model_and_warnings(shared):
    job = ["train", shared / "data/titanic_raw.csv", "--target", "survived", "--solver", "exact"]
    warnings = subprocess.run([BINARY, *job], capture_output=True, text=True, check=True).stderr
    for expected in ["'name' (", "'ticket' (", "'age' (263 rows)", "--ignore 'boat'", "'body'"]:
        assert expected in warnings
    honest = qgibbs(*job, "--ignore", "boat,body")
    assert honest["train_accuracy"] > 0.77
    assert any(name.startswith("sex=") for name in honest["weights"])


@pytest.mark.parametrize(("rows", "features"), [(100_000, 100), (100, 100_000)])
def test_ten_million_cells_load_and_select_within_a_gigabyte(tmp_path, rows, features):
    path = tmp_path / "large.csv"
    sizes = ["--rows", rows, "--features", features, "--informative", 1, "--separation", 4]
    (informative,) = qgibbs("generate", "subgaussian", *sizes, "-o", path)["informative"]
    done = limited(resource.RLIMIT_AS, 1 << 30, "select", path, "--target", "y", "-k", 3, "--json")
    assert done.returncode == 0, done.stderr
    information = json.loads(done.stdout)["mutual_information"]
    assert len(information) == features
    assert max(information, key=information.get) == informative


def test_a_disk_that_fills_up_leaves_the_old_file(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    done = limited(resource.RLIMIT_FSIZE, 1000, "generate", "subgaussian", "-o", path)
    assert done.returncode == 1
    assert "cannot write" in done.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
