"""Plots, tables in notebooks, and what a fitted ranker says of itself."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from support import cli, nan, quick

import wekalr
from wekalr import plots
from wekalr.registry import catalog


def shown_grids(figure):
    return [axes.images[0].get_array().filled(nan) for axes in figure.axes[:2]]


def test_the_preferences_are_those_counted_by_hand():
    y = [[3, 1, 2], [2, 1, 1], [nan, 2, 1], [1, 2, 3]]
    data = wekalr.Dataset(np.zeros((4, 0)), y, ["a", "$b^$", "c"], weights=[2, 1, 1, 1])
    figure = plots.preferences(data)
    assert [text.get_text() for text in figure.axes[0].get_yticklabels()] == ["$b^$", "c", "a"]
    pairs, places = shown_grids(figure)
    np.testing.assert_allclose(pairs, [[nan, 75, 75], [25, nan, 75], [25, 25, nan]])
    np.testing.assert_allclose(places, [[62.5, 37.5, 0], [12.5, 62.5, 25], [25, 0, 75]], atol=1e-9)
    assert "3 rows" in figure.axes[1].get_xlabel()
    assert pickle.loads(pickle.dumps(figure))._repr_png_().startswith(b"\x89PNG")


def test_partial_orders_have_preferences_but_no_places():
    data = wekalr.read(pd.DataFrame({"x": [1], "ranking": ["a>b|c>d"]}))
    pairs, places = shown_grids(plots.preferences(data))
    assert np.isnan(places).all() and np.nansum(pairs) == 200


def test_the_importance_plot_has_the_largest_first():
    table = pd.DataFrame({"mean": np.arange(40) / 100, "sd": 0.01}, [f"f{at}" for at in range(40)])
    (axes,) = plots.importance(table).axes
    assert [text.get_text() for text in axes.get_yticklabels()][:2] == ["f39", "f38"]
    assert axes.lines[1].get_xdata()[0] == 0.39 and "30 most important of 40" in axes.get_title()


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_info_draws_them(tmp_path, name, start):
    assert cli("info", "demo-incomplete", "--plot", tmp_path / name).status == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_select_shows_a_score_beside_each_count():
    flags = ["select", "demo-commute", "--filter", "infogain", "--share", 1]
    rows = cli(*flags).out.splitlines()[3:]
    assert rows[0].startswith("distance   0.3160") and rows[-1].startswith("shoe size  0.0000")
    assert all(row.endswith("6 of 6") for row in rows)
    assert json.loads(cli(*flags, "--json").out)["scores"]["shoe size"] == 0


def test_a_dataset_shows_its_first_rows_as_text():
    y = [[2, 1, 1], [nan, 2, 1]] * 50
    html = wekalr.Dataset(pd.DataFrame({"<i>": range(100)}), y, ["a", "<b>", "c"])._repr_html_()
    assert "&lt;b&gt; = c &gt; a" in html and "c &gt; &lt;b&gt;<" in html and "100 rows" in html
    assert "<i>" not in html and html.count("<tr>") == 5


def test_an_evaluation_and_a_study_show_their_scores(tmp_path, commute):
    result = wekalr.evaluate(wekalr.LRT(), commute, folds=2)
    mean, baseline = (f"{each['kendall']['mean']:.3f}" for each in (result.scores, result.baseline))
    assert mean in result._repr_html_() and baseline in result._repr_html_()
    study = tmp_path / "study.toml"
    study.write_text('datasets = ["demo-commute"]\nprotocol.folds = 2\n[[methods]]\nmethod = "lrt"')
    assert wekalr.replicate(study, None, dry_run=True)._repr_html_() is None
    html = wekalr.replicate(study, tmp_path / "out", n_jobs=1)._repr_html_()
    assert f"<td>{mean}</td>" in html and "<th>lrt</th>" in html


HOLDS = {
    "lr2mc": "4 subsets of 3 labels: 4 with a J48 model of up to 6 classes",
    "rpc": "6 subsets of 2 labels",
    "lrt": "distance <=",
    "consensus": "always predicts bus > car > bike > walk",
    "neighbors": "remembers 240 rows",
    "linear": "weather = storm",
    "labelwise": "RandomForestRegressor for the position of 4 labels",
    "forest": "8 trees",
    "boost": "rounds of LRT(max_depth=8)",
    "auto": "share  kendall",
}


@pytest.mark.parametrize("name", catalog.METHODS)
def test_a_fitted_ranker_says_what_it_holds(commute, name):
    ranker = quick(catalog.METHODS[name].estimator_class())
    ranker.fit(commute.X, pd.DataFrame(commute.y, columns=commute.labels))
    assert HOLDS[name] in ranker.describe()
