"""A method that another program runs on a study's folds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import cli

import wekalr

STUDY = """
datasets = ["demo-commute", "demo-utility"]
protocol = {folds = 3, drop_labels = [0, 0.4], train_share = [0.5, 1]}
methods = [{method = "linear"}, {predictions = "other.csv"}]
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The same ranker as the study's, fitted on the files."""
    folder = tmp_path_factory.mktemp("elsewhere")
    (folder / "study.toml").write_text(STUDY)
    ran = cli("folds", folder / "study.toml", "-o", folder / "folds")
    assert ran.out.startswith("Wrote 24 splits"), ran.err
    parts = []
    for split in pd.read_csv(folder / "folds/folds.csv").itertuples():
        known = wekalr.read(folder / "folds" / split.train)
        asked = pd.read_csv(folder / "folds" / split.test)
        assert np.isnan(known.y).mean() == pytest.approx(split.drop_labels, abs=0.1)
        assert list(asked) == ["split", "row", *known.X]
        ranks = pd.DataFrame(wekalr.LinearRanker().fit(known).predict(asked), columns=known.labels)
        parts.append(asked[["split", "row"]].join(ranks.add_prefix("rank:")))
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("study.toml").write_text(STUDY)
    return Path("study.toml")


@pytest.mark.slow
def test_the_files_hold_what_our_methods_get(made, study):
    made.sample(frac=1, random_state=0).to_csv("other.csv")
    done = wekalr.replicate(study, "out")
    ours, theirs = (done.results[done.results["method"] == name] for name in ("linear", "other"))
    np.testing.assert_allclose(ours["kendall"], theirs["kendall"], atol=1e-12)
    assert len(theirs) == 24 and wekalr.replicate(study, "out", dry_run=True).n_missing == 0
    labels = made.filter(like="rank:").rename(columns=lambda name: name[5:])
    texts = [">".join(row.dropna().sort_values().index) for _, row in labels.iterrows()]
    made[["split", "row"]].assign(prediction=texts).to_csv("other.csv", sep=";")
    again = wekalr.replicate(study, "out")
    assert again.n_missing == 24 and again.results["kendall"].equals(done.results["kendall"])


def changed(table, at, **values):
    return table.assign(**{n: table[n].mask(table.index == at, x) for n, x in values.items()})


def ranks_as(table, change):
    ranks = table.filter(like="rank:")
    return table.assign(**change(ranks))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda table: table[1:], r"has no prediction for row \d+ of the split"),
        (lambda table: pd.concat([table, table[:1]]), "is predicted twice"),
        (lambda table: changed(table, 2, row=999), "line 4: row 999 is not a test row"),
        (lambda table: changed(table, 2, **{"rank:bus": np.nan}), "line 4: .* lacks a number"),
        (lambda table: table.drop(columns="split"), "has no column 'split'"),
        (lambda table: ranks_as(table, lambda ranks: ranks - 1), "line 2: .* not ranks"),
        (lambda table: ranks_as(table, lambda r: r.rank(axis=1, ascending=False)), "in reverse"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(made, study, spoil, cause):
    spoil(made).to_csv("other.csv", index=False)
    with pytest.raises(wekalr.FormatError, match=cause):
        wekalr.replicate(study, "out")
    assert not Path("out").exists()


@pytest.mark.parametrize("change", [("folds = 3", "folds = 3, seed = 2"), ("0.4", "0.5")])
def test_predictions_for_other_folds_are_refused(made, study, change):
    made.to_csv("other.csv")
    assert wekalr.replicate(study, None, dry_run=True).n_tasks == 48
    study.write_text(STUDY.replace(*change))
    with pytest.raises(wekalr.FormatError, match="has no predictions for the split"):
        wekalr.replicate(study, None, dry_run=True)
