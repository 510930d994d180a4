import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from support import split, values_of

import wekalr
from wekalr import WekaSampler
from wekalr.weka.bridge import jvm

SAMPLERS = [
    "supervised.instance.Resample -B 1 -S 3 -Z 150",
    "supervised.instance.SpreadSubsample -M 1",
    "supervised.instance.StratifiedRemoveFolds -N 3 -F 2",
    "unsupervised.instance.Resample -S 2 -Z 40 -no-replacement",
    "unsupervised.instance.RemoveWithValues -C 1 -S 3.5",
    "unsupervised.instance.RemoveWithValues -L 2",
    "unsupervised.instance.RemoveWithValues -C 2 -L 1 -H",
    "unsupervised.instance.RemovePercentage -P 30",
    "unsupervised.instance.Randomize -S 7",
]


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_rows_are_those_of_the_command_line(favourite, tmp_path, sampler):
    X, y, path = favourite
    name, _, options = f"weka.filters.{sampler}".partition(" ")
    arguments = [*split(options), "-c", "last", "-i", str(path), "-o", str(tmp_path / "out.arff")]
    jvm.java_class("weka.filters.Filter").filterFile(jvm.java_class(name)(), arguments)
    wekas = wekalr.read(tmp_path / "out.arff")
    rows, classes = WekaSampler(name, options).fit_resample(X, y)
    assert values_of(rows) == values_of(wekas.X) != values_of(X)
    assert list(classes) == list(wekas.target)
    assert rows.dtypes.equals(X.dtypes) and (classes.dtype, classes.name) == (y.dtype, y.name)


def test_a_pipeline_resamples_only_the_training_rows(favourite):
    X, y, _ = favourite
    sampler = WekaSampler("SpreadSubsample -M 1")
    found = make_pipeline(sampler, wekalr.J48()).fit(X, y).predict(X)
    assert list(found) == list(wekalr.J48().fit(*sampler.fit_resample(X, y)).predict(X))
    assert list(found) != list(wekalr.J48().fit(X, y).predict(X))


def test_rows_keep_their_types():
    X = pd.DataFrame(
        {
            "count": [1, 2, 3, 4],
            "flag": [True, False, True, True],
            "code": pd.Categorical([7, 3, None, 7], [7, 3]),
            "text": ["a b", "it's", "c", "d"],
            "day": pd.date_range("2020-01-01", periods=4, tz="Europe/Paris"),
        }
    )
    sampler = WekaSampler("RemoveRange -R 1")
    rows, classes = sampler.fit_resample(X, [5, 6, 5, 6])
    pd.testing.assert_frame_equal(rows, X[1:].reset_index(drop=True))
    assert classes.tolist() == [6, 5, 6]
    rows, numbers = sampler.fit_resample(np.eye(3), np.array([0.5, 1.5, np.nan]))
    np.testing.assert_array_equal(
        np.column_stack([rows, numbers]), [[0, 1, 0, 1.5], [0, 0, 1, np.nan]]
    )
    assert sampler.fit_resample(np.eye(3))[1] is None
    assert len(WekaSampler("RemoveRange -R 1-4").fit_resample(X, [5, 6, 5, 6])[0]) == 0


@pytest.mark.parametrize(
    ("name", "cause"), [("Normalize", "WekaFilter takes it"), ("ClassBalancer", "weights")]
)
def test_what_a_sampler_cannot_pass_on_is_refused(favourite, name, cause):
    with pytest.raises(wekalr.SettingError, match=cause):
        WekaSampler(name).fit_resample(*favourite[:2])
