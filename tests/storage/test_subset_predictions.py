import json

import numpy as np
import pandas as pd
import pytest
from support import cli, rows_of, weka_main

import wekalr


@pytest.fixture
def folder(commute, tmp_path):
    test = rows_of(commute, slice(1, None, 2))
    wekalr.write(rows_of(commute, slice(0, None, 2)), tmp_path / "train.xarff")
    weighted = wekalr.Dataset(test.X, test.y, test.labels, weights=np.arange(120) % 3)
    wekalr.write(weighted, tmp_path / "test.xarff")
    files = [tmp_path / name for name in ("train.xarff", "subsets", "test.xarff")]
    assert cli("decompose", files[0], files[1], "--test", files[2]).status == 0
    for entry in json.loads((files[1] / "manifest.json").read_text())["subsets"]:
        known, asked = (
            wekalr.read(files[1] / f"{entry['stem']}.{s}.arff", target="class")
            for s in ("train", "test")
        )
        found = wekalr.J48().fit(known.X, known.target).predict(asked.X)
        pd.DataFrame({"prediction": found}).to_csv(files[1] / f"{entry['stem']}.csv", index=False)
    return files[1]


def test_tables_of_any_program_are_aggregated_and_scored(folder, tmp_path):
    classes = [pd.read_csv(folder / f"0000{at}.csv")["prediction"] for at in range(3)]
    classes[0].to_csv(folder / "00000.csv", index=False, header=False)
    classes[1].rename("x").set_axis(range(1, 121)).to_csv(folder / "00001.csv", quoting=1, sep=";")
    files = ["-t", folder / "00002.train.arff", "-T", folder / "00002.test.arff"]
    as_csv = ["-classifications", "weka.classifiers.evaluation.output.prediction.CSV"]
    (folder / "00002.csv").write_text(weka_main("weka.classifiers.trees.J48", *files, *as_csv))
    ran = cli("aggregate", folder, "-o", tmp_path / "out.csv")
    train, test = (wekalr.read(tmp_path / f"{side}.xarff") for side in ("train", "test"))
    ranker = wekalr.LR2MC().fit(train)
    found = wekalr.read(tmp_path / "out.csv", labels=test.labels)
    np.testing.assert_array_equal(found.y, ranker.predict(test))
    assert f"kendall   {ranker.score(test):.4f}\n" in ran.out


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda table: table[1:], "00000.csv: has 119 predictions"),
        (
            lambda table: table.mask(table.index.to_numpy()[:, None] == 3, "L1"),
            "line 5: 'L1' is not one",
        ),
        (lambda table: table.assign(prediction=1), "needs one column called prediction"),
        (
            lambda table: table.assign(row=range(120, 0, -1)),
            "line 3: the rows must be in the order",
        ),
    ],
)
def test_a_table_that_does_not_fit_is_refused(folder, tmp_path, spoil, cause):
    spoil(pd.read_csv(folder / "00000.csv")).to_csv(folder / "00000.csv", index=False)
    ran = cli("aggregate", folder, "-o", tmp_path / "out.csv")
    assert ran.status == 1 and cause in ran.err


def test_test_rows_need_no_rankings(commute, tmp_path):
    commute.X.to_csv(tmp_path / "rows.csv", index=False)
    ran = cli("decompose", "demo-commute", tmp_path / "subsets", "--test", tmp_path / "rows.csv")
    assert ran.status == 0 and not (tmp_path / "subsets/truth.xarff").exists()
