"""A study knows its own files, and so can run again in the same folder."""

import pytest
from support import shared

import wekalr
from wekalr.studies import papers
from wekalr.studies.report.folder import StudyFolder

SMALL_SAMPLES = {
    "aslib": {"datasets": "SAT11-HAND", "methods": "single-best"},
    "baselines": {"datasets": "iris", "methods": "lrt"},
    "lr2mc": {"datasets": "iris"},
    "selection": {"datasets": "german2005", "learners": "j48"},
    "synthetic": {"max_rows": 250, "repeats": 1},
    "ties": {"datasets": "ties-iris", "methods": "consensus"},
}


@pytest.mark.slow
@pytest.mark.parametrize("study", papers.names())
def test_every_built_in_study_runs_twice(tmp_path, monkeypatch, study):
    monkeypatch.setenv("WEKALR_DATA", str(shared("aslib" if study == "aslib" else "datasets")))
    first = wekalr.replicate(study, tmp_path, quick=True, n_jobs=1, **SMALL_SAMPLES[study])
    files = set(tmp_path.rglob("*"))
    second = wekalr.replicate(study, tmp_path, quick=True, n_jobs=1, **SMALL_SAMPLES[study])
    assert first.n_missing == first.n_tasks > 0
    assert second.n_missing == 0
    assert set(tmp_path.rglob("*")) == files


def test_a_name_with_a_space_is_one_file(tmp_path):
    tables = tmp_path / "tables"
    tables.mkdir()
    (tables / ".written").write_text("counts\nspearman-discard first-four")  # as released
    for stem in ("counts", "spearman-discard first-four", "first-four"):
        (tables / f"{stem}.csv").touch()
    StudyFolder(tmp_path, [], False).subfolder("tables", ["spearman-discard first-four"], [".csv"])
    left = {path.stem for path in tables.glob("*.csv")}
    assert left == {"spearman-discard first-four", "first-four"}
