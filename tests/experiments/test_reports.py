"""Fed the papers' own figures, the reports must reach the papers' own results."""

import base64

import numpy as np
import pandas as pd
import pytest
from support import ROOT, shared

from wekalr.datasets.registry import benchmarks
from wekalr.evaluation import statistics
from wekalr.experiments.papers.lr2mc import report as lr2mc_paper
from wekalr.experiments.papers.selection import report as selection_paper
from wekalr.experiments.papers.synthetic import report as synthetic_paper
from wekalr.experiments.report.blocks import Plot, ReportTable, published
from wekalr.metrics import METRICS
from wekalr.plots.rendering import as_data_url


def as_summary(rows, **columns):
    defaults = dict.fromkeys([*METRICS, *(f"{name}_sd" for name in METRICS)], 0.1)
    defaults |= {
        "reading": "as-written",
        "learner": "j48",
        "filter": "none",
        "rule": "",
        "repetitions": 5,
    }
    return rows.assign(
        **{name: value for name, value in defaults.items() if name not in rows}
    ).assign(**columns)


def tables_of(sections):
    items = [item for section in sections for item in section.items]
    for plot in [item for item in items if isinstance(item, Plot)][:2]:
        image = base64.b64decode(as_data_url(plot.draw).partition(",")[2]).decode()
        assert 'id="axes_1"' in image and 'id="line2d_' in image
    return {item.name: item.frame for item in items if isinstance(item, ReportTable)}


def test_the_real_data_study():
    paper = published("lr2mc-real-j48-kendall").replace({"rpc": "rpc-hard"})
    labels = [benchmarks()[name].labels for name in paper["dataset"]]
    tables = tables_of(
        lr2mc_paper.sections(as_summary(paper, labels=labels, spearman=paper["kendall"]), None)
    )
    # The paper ranked unrounded scores, so its two ties in three decimals fell otherwise.
    ours = tables["published-ranks"]["as-written"].astype(float)
    np.testing.assert_allclose(ours, [3.08, 2.58, 2.17, 2.90, 4.00, 5.50, 6.00], atol=0.1)
    assert set(tables["published"]["as-written - published"]) == {"+0.000", "not run"}
    assert list(tables["conclusions"]["verdict"][:2]) == ["holds", "holds"]
    assert set(tables["conclusions"]["verdict"][3:]) == {"not tested"}
    upside_down = as_summary(paper, labels=labels, kendall=-paper["kendall"])
    assert (
        list(tables_of(lr2mc_paper.sections(upside_down, None))["conclusions"]["verdict"][:2])
        == ["does not hold"] * 2
    )


def test_the_synthetic_study():
    paper = published("lr2mc-synthetic-j48").replace({"rpc": "rpc-hard"})
    summary = as_summary(paper, labels=7, dataset="utility-7x" + paper["rows"].astype(str))
    assert (
        list(tables_of(synthetic_paper.sections(summary, None))["conclusions"]["verdict"][:2])
        == ["holds"] * 2
    )
    summary.loc[2, "match"] = 0.9
    assert (
        list(tables_of(synthetic_paper.sections(summary, None))["conclusions"]["verdict"][:2])
        == ["does not hold"] * 2
    )


def test_the_selection_study():
    paper = published("selection-spearman").rename(
        columns={"mean": "spearman", "sd": "spearman_sd"}
    )
    names = paper["method"].str.partition("-")
    summary = as_summary(paper, method=names[0], learner=names[2], labels=4)
    results = pd.DataFrame(
        {
            "dataset": row.dataset,
            "filter": name,
            "rule": "" if name == "cfs" else rule,
            "selected": range(fold, getattr(row, name) + extra * (name != "cfs")),
        }
        for row in published("selection-counts").itertuples()
        for name in ("cfs", "infogain", "relieff")
        for rule, extra in (("per-pair", 2), ("score-share", 0), ("pooled", -1))
        for fold in (0, 1)
    ).assign(counted=True, reading="as-written", method="rpc", repetition=0)
    sections = selection_paper.sections(summary, results)
    tables = tables_of(sections)
    assert (
        "uses score-share" in sections[1].note
        and tables["published-counts"]["score-share"].str.endswith("(+0)").all()
    )
    assert list(tables["conclusions"]["verdict"][-5:]) == ["holds"] * 5
    assert (
        tables["conclusions"]["verdict"][0] == "holds"
    )  # CFS drops over a quarter on all but authorship


def test_normalised_ranks_and_records():
    grid = pd.DataFrame({"a": [0.9, 0.5], "b": [0.8, 0.5], "c": [0.7, np.nan]})
    assert statistics.normalised_ranks(grid).tolist() == pytest.approx(
        [(1 / 6 + 0.5) / 2, (2 / 6 + 0.5) / 2, 0.5]
    )
    assert statistics.wins_ties_losses(grid).loc["a"].tolist() == ["", "1 / 1 / 0", "1 / 0 / 0"]


@pytest.mark.parametrize(("n_datasets", "groups"), [(6, [(0, 2)]), (7, [])])
def test_holms_correction(n_datasets, groups):
    # Always in the same order: p = 2 / 2**n, and the smallest of three must be under 0.05 / 3.
    grid = pd.DataFrame(np.outer(np.arange(1, n_datasets + 1), [3, 2, 1]), columns=list("abc"))
    assert (
        statistics.compare(grid.assign(partly_run=[1] + [np.nan] * (n_datasets - 1))).groups
        == groups
    )


def test_the_published_figures_are_unchanged():
    ours = [
        *(ROOT / "wekalr/experiments/papers").glob("*/*.csv"),
        ROOT / "scripts/studies/best.csv",
    ]
    assert len(ours) > 4
    for path in ours:
        (source,) = shared("published").rglob(path.name)
        pd.testing.assert_frame_equal(pd.read_csv(path), pd.read_csv(source))
