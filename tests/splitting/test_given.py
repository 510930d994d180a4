"""Folds from a column or a splitter, and a test set."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
)
from support import cli, nan, rows_of

import wekalr
from wekalr import LR2MC, LRT, Dataset


@pytest.mark.parametrize("ranker", [LRT(), LR2MC()], ids=repr)
@pytest.mark.parametrize(
    "splitter", [KFold(3), ShuffleSplit(3, train_size=90, random_state=0), TimeSeriesSplit(3)]
)
def test_a_splitter_gives_scikit_learns_scores(commute, ranker, splitter):
    result = wekalr.evaluate(ranker, commute, splitter)
    folds = [(np.sort(train), test) for train, test in splitter.split(commute.X)]
    expected = cross_val_score(ranker, commute.X, commute.y, cv=folds)
    np.testing.assert_allclose(result.folds["kendall"], expected)
    is_tested = np.isin(np.arange(240), np.concatenate([test for _, test in folds]))
    np.testing.assert_array_equal(result.test_fold[0] >= 0, is_tested)


def test_each_rows_fold_from_python_and_from_a_column(commute, tmp_path):
    waves = np.repeat(["x", "y", "z"], 80)
    expected = wekalr.evaluate(LRT(), commute, KFold(3))
    assert wekalr.evaluate(LRT(), commute, pd.Series(waves)).scores == expected.scores
    wekalr.write(wekalr.to_frame(commute).assign(wave=waves), path := tmp_path / "rows.xarff")
    printed = json.loads(cli("evaluate", path, "--method", "lrt", "--folds", "wave", "--json").out)
    assert printed["scores"] == expected.scores
    assert "5 features" in cli("evaluate", path, "--method", "lrt", "--folds", "wave").out
    assert "--folds names 'wav'" in cli("evaluate", path, "--folds", "wav").err


def test_given_folds_must_not_cut_a_group_or_hold_counts_back(commute):
    data = Dataset(commute.X, commute.y, groups=np.arange(240) % 30)
    assert len(wekalr.evaluate(LRT(), data, GroupKFold(3)).folds) == 3
    search = GridSearchCV(LRT(), {"max_depth": [1, 3]}, cv=GroupKFold(2))
    assert wekalr.evaluate(search, data, 2).scores["kendall"]["mean"] > 0.4
    for folds in (KFold(3), np.arange(240) // 80):
        with pytest.raises(wekalr.SettingError, match="on both sides"):
            wekalr.evaluate(LRT(), data, folds)
    with pytest.raises(wekalr.SettingError, match="dealt"):
        wekalr.evaluate(LRT(), Dataset(commute.X, commute.y, counts=[2] * 240), KFold(3))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"folds": [0, 1]}, "each of the 240 rows"),
        ({"folds": "wave"}, "each of the 240 rows"),
        ({"folds": [0] * 240}, "one fold"),
        ({"folds": [0, nan] * 120}, "row 2 .* no fold"),
        ({"folds": KFold(3), "repeats": 2}, "repeats"),
        ({"folds": GroupKFold(3)}, "cannot split"),
        ({"test": "later.csv"}, "test must be a Dataset"),
    ],
)
def test_bad_folds(commute, settings, cause):
    with pytest.raises(wekalr.WekaLRError, match=cause):
        wekalr.evaluate(LRT(), commute, **settings)


@pytest.mark.parametrize("ranker", [LRT(), LR2MC(), wekalr.LinearRanker()], ids=repr)
def test_a_test_set_is_matched_by_name_and_scored_with_its_weights(commute, ranker):
    train = rows_of(commute, slice(160))
    rest = rows_of(commute, slice(160, None))
    X = rest.X.iloc[:, ::-1].assign(weather=rest.X["weather"].str.upper(), extra=1)
    test = Dataset(X, rest.y[:, ::-1], rest.labels[::-1], weights=np.arange(80) % 3)
    result = wekalr.evaluate(ranker, train, test=test)
    fitted = ranker.fit(train.X, train.y)
    np.testing.assert_array_equal(result.predictions[0], fitted.predict(rest.X))
    assert result.scores["kendall"]["mean"] == pytest.approx(
        fitted.score(rest.X, rest.y, test.weights)
    )
    with pytest.raises(wekalr.DataError, match="ranks 'tram'"):
        wekalr.evaluate(ranker, train, test=Dataset(X, rest.y, [*rest.labels[:3], "tram"]))


@pytest.mark.filterwarnings("ignore:.*left out")
def test_a_label_that_the_test_file_never_names_is_last_if_the_unranked_are(tmp_path):
    (tmp_path / "a.csv").write_text("x,ranking\n" + "1,c>a\n1,c>b\n1,c>a>b\n")
    (tmp_path / "b.csv").write_text("x,ranking\n1,a>b\n")
    flags = ["--method", "consensus", "--unranked", "last", "--test", tmp_path / "b.csv", "--json"]
    printed = json.loads(cli("evaluate", tmp_path / "a.csv", *flags).out)
    assert printed["scores"]["kendall"]["mean"] == pytest.approx(-1 / 3)  # c>a>b against a>b>c


def test_weights_groups_and_a_later_file_on_the_command_line(commute, tmp_path):
    frame = wekalr.to_frame(commute).assign(person=np.arange(240) // 3, w=np.tile([1e3, 3e3], 120))
    survey = tmp_path / "survey.csv"
    later = tmp_path / "later.csv"
    frame[:180].to_csv(survey, index=False)
    frame[180:].drop(columns="w").to_csv(later, index=False)
    flags = ["--weights", "w", "--group", "person", "--method", "linear"]
    ran = cli("evaluate", survey, *flags)
    assert "5 features, 4 labels, weighted" in ran.out and "60 groups" in ran.out

    ran = cli(
        "evaluate", survey, *flags, "--test", later, "--json", "--predictions", tmp_path / "p.csv"
    )
    fitted = wekalr.LinearRanker().fit(commute.X[:180], commute.y[:180], np.tile([0.5, 1.5], 90))
    expected = fitted.score(commute.X[180:], commute.y[180:])
    assert json.loads(ran.out)["scores"]["kendall"]["mean"] == pytest.approx(expected)
    assert "no column 'w'" in ran.err and "warning" not in ran.err
    assert len(pd.read_csv(tmp_path / "p.csv")) == 60
    assert (
        "60 of the 60 values of 'person'" in cli("evaluate", survey, *flags, "--test", survey).err
    )
    assert (
        "never overwritten" in cli("evaluate", survey, "--test", later, "--predictions", later).err
    )
