import re

import numpy as np
import pandas as pd
import pytest

import wekalr


def texts_in(figure):
    return [text.get_text() for text in figure.axes[0].texts if text.get_text()]


def boxes_in(figure):
    figure.draw_without_rendering()
    return [text.get_window_extent() for text in figure.axes[0].texts if text.get_text()]


def test_every_branch_and_leaf_of_wekas_description_is_drawn_apart(favourite):
    model = wekalr.J48().fit(*favourite[:2])
    figure = wekalr.plots.tree(model)
    lines = re.findall(r"^[| ]*(.+?) ([<>=]+ [^:\n]+)(?:: (.*))?$", model.describe(), re.MULTILINE)
    leaves = [leaf for *_, leaf in lines if leaf]
    assert len(leaves) == model.to_java().measureNumLeaves()
    shown = texts_in(figure)
    assert sorted(text for text in shown if "(" in text) == sorted(leaves)
    assert sorted(text for text in shown if text[0] in "<>=") == sorted(c for _, c, _ in lines)
    boxes = boxes_in(figure)
    assert all(box.count_overlaps(boxes) == 1 and box.x1 < figure.bbox.x1 for box in boxes)


@pytest.mark.parametrize("scheme", ["REPTree", "RandomTree", "M5P"])
def test_other_trees_are_drawn_and_large_ones_are_cut(utility, scheme):
    model = wekalr.WekaRegressor(scheme).fit(utility.X, utility.X.iloc[:, 0] ** 2 * 1e3)
    shown = texts_in(wekalr.plots.tree(model, max_depth=1))
    cut = [int(count) for count in re.findall(r"… (\d+) leaves", " ".join(shown))]
    source = model.to_graphviz()
    n_leaves = source.count("->") + 1 - len(set(re.findall(r"(\w+)->", source)))
    assert sum(cut) + 2 - len(cut) == n_leaves
    assert len(texts_in(wekalr.plots.tree(model))) < 170


def test_names_stay_text_and_a_ranking_tree_is_drawn():
    name = 'a "b" \\ $x$ 5%'
    X = pd.DataFrame({name: np.arange(20.0)})
    tree = wekalr.J48().fit(X, np.arange(20) < 10)
    ranker = wekalr.LRT().fit(X, np.where(np.arange(20)[:, None] < 10, [1, 2], [2, 1]))
    assert name in texts_in(wekalr.plots.tree(tree))
    assert {name, "L1>L2 (10)", "L2>L1 (10)"} < set(texts_in(wekalr.plots.tree(ranker)))
    assert texts_in(wekalr.plots.tree(wekalr.J48().fit(X, np.arange(20) == 7))) == [
        "False (20.0/1.0)"
    ]
    with pytest.raises(wekalr.SettingError, match="not a tree"):
        wekalr.plots.tree(wekalr.Logistic().fit(X, np.arange(20) % 2))
