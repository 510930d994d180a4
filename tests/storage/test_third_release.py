"""The tables and studies that f67e5bd wrote. Its models are tested in test_model_file.py."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support import FIXTURES, values_of

import wekalr

ROWS = np.arange(12)


@pytest.mark.parametrize("path", sorted((FIXTURES / "v3-tables").iterdir()), ids=lambda p: p.name)
def test_a_released_table_opens_whole(commute, path):
    data = wekalr.read(path)
    assert data.labels == commute.labels
    assert values_of(data.X) == values_of(commute.X[:12])
    np.testing.assert_array_equal(data.y, commute.y[:12])
    np.testing.assert_array_equal(data.counts, 1 + ROWS % 4)
    if path.name == "counts.xarff":
        return
    np.testing.assert_allclose(data.weights, (0.5 + ROWS % 3 / 2) * data.counts)
    np.testing.assert_allclose(data.costs, commute.y[:12] ** 2 * (1 + ROWS[:, None] % 7 / 4))
    assert list(data.ids) == [f"p{row}" for row in ROWS]
    assert list(data.groups) == [f"home {row // 3}" for row in ROWS]


def resumed(name, tmp_path):
    folder = shutil.copytree(FIXTURES / name, tmp_path / name)
    before = pd.read_csv(folder / "summary.csv")
    done = wekalr.replicate(folder / "study.toml", folder, n_jobs=1)
    return done, before, pd.read_csv(folder / "summary.csv")[list(before)]


@pytest.mark.slow
def test_a_released_study_resumes_and_only_its_counted_data_runs_again(tmp_path):
    done, before, after = resumed("v3-study", tmp_path)
    assert (done.n_tasks, done.n_missing) == (36, 12)
    is_plain = before["dataset"] == "demo-commute"
    has_costs = before["dataset"] == "costs"
    pd.testing.assert_frame_equal(after[is_plain], before[is_plain], check_exact=True)
    pd.testing.assert_frame_equal(after[has_costs], before[has_costs])


@pytest.mark.slow
def test_a_released_study_of_classes_resumes(tmp_path):
    done, before, after = resumed("v3-ordinary-study", tmp_path)
    assert (done.n_tasks, done.n_missing) == (9, 0)
    # That release left a measure blank where one fold did not define it.
    was_blank = before.isna() & after.notna()
    assert list(was_blank.columns[was_blank.any()]) == [
        "weighted_f_measure",
        "weighted_f_measure_sd",
    ]
    pd.testing.assert_frame_equal(after.mask(was_blank), before)
