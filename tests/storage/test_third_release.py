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


@pytest.mark.slow
@pytest.mark.parametrize(("name", "n_tasks"), [("v3-study", 36), ("v3-ordinary-study", 9)])
def test_a_released_study_resumes(tmp_path, name, n_tasks):
    folder = shutil.copytree(FIXTURES / name, tmp_path / name)
    before = pd.read_csv(folder / "summary.csv")
    done = wekalr.replicate(folder / "study.toml", folder, n_jobs=1)
    assert (done.n_tasks, done.n_missing) == (n_tasks, 0)
    pd.testing.assert_frame_equal(pd.read_csv(folder / "summary.csv")[list(before)], before)
