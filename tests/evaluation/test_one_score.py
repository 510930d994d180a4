"""Weights, counts, groups and costs give one score, whoever asks for it."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor
from support import benchmark, cli, nan, quick, random_ranks, shared
from with_costs import rare_timeouts

import wekalr
from wekalr import metrics
from wekalr._utils import stored as stored_module
from wekalr._utils.stored import stored
from wekalr.registry import catalog


def study(folder, dataset, methods, folds=3):
    text = f"datasets = {dataset}\nprotocol.folds = {folds}\n[[methods]]\n{methods}"
    (folder / "study.toml").write_text(text)
    wekalr.replicate(folder / "study.toml", folder / "out", n_jobs=1)
    return pd.read_csv(folder / "out/summary.csv")


def heavy_minority():
    """Six heavy rows follow their feature, and 54 light ones go against it."""
    rng = np.random.default_rng(0)
    x = rng.random(60)
    is_heavy = np.arange(60) < 6
    y = np.where(((x > 0.5) == is_heavy)[:, None], [1, 2], [2, 1])
    return wekalr.Dataset(x[:, None], y, weights=np.where(is_heavy, 50, 1))


def test_each_fold_counts_by_its_weight():
    data = heavy_minority()
    result = wekalr.evaluate(wekalr.LinearRanker(), data)
    pooled = metrics.kendall(data, result.predictions[0])
    assert result.scores["kendall"]["mean"] == pytest.approx(pooled)
    assert abs(result.folds["kendall"].mean() - pooled) > 0.3
    assert result._fold_scores.as_equal_folds("kendall").mean() == pytest.approx(pooled)
    assert wekalr.importance(wekalr.LinearRanker(), data, folds=10)["mean"].iloc[0] > 0.2


def test_plain_data_keeps_the_mean_of_its_folds(commute):
    result = wekalr.evaluate(wekalr.LRT(), commute, folds=7)
    assert result.scores["kendall"]["mean"] == result.folds["kendall"].mean()
    assert result.scores["kendall"]["mean"] != metrics.kendall(commute, result.predictions[0])


def test_tuned_chooses_by_the_regret_of_all_rows():
    data = rare_timeouts(63)
    tuned = wekalr.Tuned(wekalr.LRT(), {"max_depth": [1, 4]}).fit(data)
    for candidate in tuned.candidates_:
        result = wekalr.evaluate(wekalr.LRT(**candidate["params"]), data, folds=5)
        assert candidate["score"] == pytest.approx(metrics.regret(data, result.predictions[0]))


@given(
    facts=st.sets(st.sampled_from(["weights", "counts", "groups", "costs", "top"])),
    method=st.sampled_from(["lrt", "linear", "consensus", "rpc"]),
    seed=st.integers(0, 99),
)
@settings(max_examples=settings().max_examples // 4)
@pytest.mark.slow
def test_evaluate_the_command_line_and_a_study_agree(tmp_path_factory, facts, method, seed):
    folder = tmp_path_factory.mktemp("mix")
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(41, 2)).round(3)
    costs = np.exp(X @ rng.normal(size=(2, 4)) + rng.normal(size=(41, 4))).round(3)
    if "top" in facts:
        costs = np.minimum(costs, np.sort(costs, axis=1)[:, [2]])
    more = {
        "weights": rng.choice([0, 0.5, 1, 9], 41),
        "counts": rng.integers(1, 9, 41),
        "groups": rng.integers(0, 12, 41),
        "costs": costs,
    }
    made = wekalr.Dataset(X, costs, **{name: more[name] for name in facts - {"top"}})
    wekalr.write(made, folder / "d.csv")
    names = ["kendall", "match", *(["regret", "gap_closed"] if "costs" in facts else [])]

    data = wekalr.read(folder / "d.csv")
    ranker = catalog.METHODS[method].estimator_class()
    result = wekalr.evaluate(ranker, data, folds=3, metrics=names)
    flags = ["--method", method, "--folds", 3, "--metrics", ",".join(names), "--json"]
    printed = json.loads(cli("evaluate", folder / "d.csv", *flags).out)["scores"]
    summary = study(folder, '"d.csv"', f'method = "{method}"')
    for name in names:
        expected = pytest.approx(result.scores[name]["mean"], nan_ok=True)
        assert summary[name][0] == expected and printed[name]["mean"] == expected
    if facts - {"costs", "top"}:
        tested = data.take(np.concatenate([fold.test.rows for fold in result._tested]))
        weights = np.concatenate([data.row_info.weights_on(fold.test) for fold in result._tested])
        ranks = np.concatenate([fold.ranks for fold in result._tested])
        by_hand = metrics.kendall(tested.y, ranks, sample_weight=weights)
        assert summary["kendall"][0] == pytest.approx(by_hand)


@pytest.mark.slow
def test_a_study_gives_the_regret_of_evaluate(tmp_path):
    wekalr.write(data := rare_timeouts(64), tmp_path / "d.csv")
    summary = study(tmp_path, '"d.csv"', 'method = "lrt"', folds=10)
    predictions = wekalr.evaluate(wekalr.LRT(), data).predictions[0]
    assert summary["regret"][0] == pytest.approx(metrics.regret(data, predictions))


@pytest.mark.slow
def test_a_study_of_classes_scores_counts_as_their_people(tmp_path):
    (tmp_path / "d.csv").write_text("x,n,y\n1,200,p\n2,200,q\n")
    dataset = '{path = "d.csv", target = "y", counts = "n"}'
    methods = 'scheme = ["J48", "REPTree", "OneR", "JRip"]\n[[methods]]\nname = "knn"\n'
    methods += 'estimator = "sklearn.neighbors:KNeighborsClassifier"'
    assert study(tmp_path, dataset, methods)["percent_correct"].tolist() == [100] * 5


def counted_rows():
    """The first of three features gives the ranking."""
    rng = np.random.default_rng(0)
    X = np.column_stack([np.arange(8) % 4, rng.random((8, 2))])
    y = random_ranks(rng, 4, 4)[np.arange(8) % 4]
    return wekalr.Dataset(X, y, counts=rng.integers(15, 40, 8))


@pytest.mark.parametrize(
    "ranker",
    [
        wekalr.Labelwise(wekalr.WekaRegressor("REPTree")),
        wekalr.Labelwise(DecisionTreeRegressor(min_samples_leaf=5)),
        wekalr.RPC(wekalr.WekaClassifier("OneR")),
        wekalr.RPC(wekalr.WekaClassifier("JRip")),
        wekalr.LR2MC(KNeighborsClassifier()),
        *(
            make_pipeline(selector, wekalr.LRT())
            for selector in (
                *map(wekalr.PairwiseSelector, ("relieff", "cfs", "infogain")),
                wekalr.RankingSelector(),
            )
        ),
    ],
    ids=lambda ranker: " ".join(repr(ranker).split()),
)
def test_counts_score_as_their_expanded_rows_do(ranker):
    data = counted_rows()
    people = np.repeat(np.arange(8), data.counts)
    expanded = wekalr.Dataset(data.X.iloc[people], data.y[people])
    ours, theirs = (
        wekalr.evaluate(ranker, d, 4).scores["kendall"]["mean"] for d in (data, expanded)
    )
    assert ours == pytest.approx(theirs, abs=0.05)


@pytest.mark.parametrize("selector", [wekalr.PairwiseSelector("relieff"), wekalr.RankingSelector()])
def test_relieff_sees_the_people_of_a_row_as_neighbours(selector):
    data = counted_rows()
    people = np.repeat(np.arange(8), data.counts)
    name = "scores_" if isinstance(selector, wekalr.RankingSelector) else "pair_scores_"
    expected = getattr(selector.fit(data.X.iloc[people], data.y[people]), name)
    np.testing.assert_allclose(getattr(selector.fit(data), name), expected, atol=1e-9)


def test_a_solver_that_skipped_the_hard_rows_is_no_baseline():
    rng = np.random.default_rng(0)
    is_hard = np.arange(200) % 2 == 0
    costs = rng.random((200, 3)) + np.where(is_hard, 1000, 0)[:, None]
    costs[:, 0] = np.where(is_hard, nan, 5)
    data = wekalr.Dataset(rng.random((200, 2)), costs=costs)
    assert wekalr.Consensus().fit(data).ranks_[0] == 3
    result = wekalr.evaluate(wekalr.RPC(), data, metrics="gap_closed")
    assert result.scores["gap_closed"]["mean"] < 0.25


LEARNERS = [
    *(quick(entry.estimator_class()) for entry in catalog.METHODS.values()),
    wekalr.RPC(wekalr.RandomForest(n_estimators=8)),
    wekalr.RPC(wekalr.Logistic()),
    wekalr.RPC(wekalr.SVM()),
    wekalr.Labelwise(wekalr.WekaRegressor("M5P")),
    make_pipeline(wekalr.PairwiseSelector("cfs"), wekalr.RPC()),
]


@pytest.mark.parametrize("ranker", LEARNERS, ids=lambda ranker: " ".join(repr(ranker).split())[:40])
def test_the_unit_of_a_feature_does_not_matter(ranker):
    seconds = np.random.default_rng(0).permutation(160) * 3.0
    y = np.array([[1, 2, 3], [3, 1, 2], [2, 3, 1], [3, 2, 1]])[(seconds // 120).astype(int)]
    dates = pd.Timestamp("2024-05-01") + pd.to_timedelta(seconds, unit="s")

    def score(values):
        data = wekalr.Dataset(pd.DataFrame({"x": values}), y)
        return wekalr.evaluate(ranker, data, 2).scores["kendall"]["mean"]

    usual = score(seconds / 240)
    assert usual > 0.5 or isinstance(ranker, wekalr.Consensus)
    # A kernel feels even the factor of up to √2 that is left after rescaling by powers of two.
    tolerance = 0.15 if "SVM" in repr(ranker) else 0.06
    for values in (seconds * 1e-8, seconds * 1e-13, seconds * 1e12, seconds + 1e12, dates):
        assert score(values) == pytest.approx(usual, abs=tolerance)


@pytest.mark.parametrize("ranker", [wekalr.LR2MC(), quick(wekalr.Labelwise())])
def test_a_model_keeps_its_units(tmp_path, utility, ranker):
    X = utility.X * 1e-9
    wekalr.save_model(ranker.fit(X[:200], utility.y[:200]), tmp_path / "m.wekalr")
    loaded = wekalr.load_model(tmp_path / "m.wekalr")
    assert loaded.score(X[200:], utility.y[200:]) > 0.5
    if isinstance(ranker, wekalr.LR2MC):
        with pytest.warns(wekalr.WekaLRWarning, match="rescaled"):
            wekalr.export_models(loaded, tmp_path / "out")
        assert len(json.loads((tmp_path / "out/models.json").read_text())["rescaled"]) == X.shape[1]
        assert wekalr.J48().fit(X, utility.y.argmin(axis=1)).describe().count("<=") == 0


@pytest.mark.parametrize(
    "unit, places, methods, n_again",
    [
        (1e9, [1, 2, 3, 4, 5], 'method = "rpc"\nlearner = ["j48", "svm"]', 2),
        (1, [1, 2, 2, 2, 3], 'method = "lrt"\n[[methods]]\nmethod = "linear"', 2),
        (1, [1, 2, 3, 3, 3], 'method = "lrt"\n[[methods]]\nmethod = "linear"', 0),
    ],
    ids=["huge units", "best and worst", "top two"],
)
def test_only_the_tasks_of_a_changed_method_run_again(
    tmp_path, utility, monkeypatch, unit, places, methods, n_again
):
    from wekalr.studies.running import tasks

    y = np.array(places)[utility.y.astype(int) - 1]
    wekalr.write(wekalr.Dataset(utility.X * unit, y), tmp_path / "d.xarff")
    (path := tmp_path / "s.toml").write_text(
        f'datasets = ["d.xarff"]\nprotocol.folds = 2\n[[methods]]\n{methods}'
    )
    with monkeypatch.context() as as_released:
        as_released.setattr(tasks, "revisions_for", lambda *_, **__: [])
        wekalr.replicate(path, tmp_path / "out", n_jobs=1)
    done = wekalr.replicate(path, tmp_path / "out", n_jobs=1)
    assert (done.n_tasks, done.n_missing) == (4, n_again)


def test_no_benchmark_is_rescaled():
    from wekalr.datasets.registry import benchmarks
    from wekalr.studies.running.revisions import revisions_for

    assert [name for name in benchmarks() if revisions_for(benchmark(name), False, ["SVM"])] == []


@pytest.mark.slow
def test_a_measure_that_some_folds_lack_is_the_mean_of_the_others(tmp_path):
    dataset = json.dumps(str(shared("ordinary/anneal.arff")))
    summary = study(
        tmp_path, f'{dataset}\nprotocol.metrics = ["roc_area"]', 'scheme = ["J48", "OneR"]', 10
    )
    folds = pd.read_csv(tmp_path / "out/results.csv").query("method == 'J48'")["roc_area"]
    assert folds.isna().sum() == 2 and summary["roc_area"][0] == pytest.approx(folds.mean())
    table = (tmp_path / "out/tables/scores-as-written-roc-area.md").read_text()
    assert table.count("†") == 2 and "| (mean rank) | 1.00 | 2.00 |" in table


def twice_over():
    rng = np.random.default_rng(0)
    return wekalr.Dataset(rng.random((80, 2)), random_ranks(rng, 80, 4)).take(np.arange(400) % 80)


def with_some_copies():
    rng = np.random.default_rng(0)
    rows = np.concatenate([np.arange(200), np.arange(100), np.arange(100)])
    return wekalr.Dataset(rng.random((200, 2)), random_ranks(rng, 200, 4)).take(rows)


def test_copies_are_counted_and_the_score_is_also_given_without_them(commute):
    data = with_some_copies()
    nearest = wekalr.NeighborsRanker(1)
    result = wekalr.evaluate(nearest, data)
    folds = result.test_fold[0]
    original = pd.factorize(data.X["A1"])[0]
    is_copy = np.array(
        [(folds[original == x] != fold).any() for x, fold in zip(original, folds, strict=True)]
    )
    expected = metrics.kendall(data.y[~is_copy], result.predictions[0][~is_copy])
    assert result.n_copies == is_copy.sum() and result.scores["kendall"]["mean"] > 0.7
    assert result.without_copies["kendall"]["mean"] == pytest.approx(expected) and expected < 0.15
    assert f"{is_copy.sum()} of the 400 test rows" in str(result) and f"{expected:.4f}" in str(
        result
    )
    assert "memory alone" in str(wekalr.evaluate(nearest, twice_over()))

    categories = wekalr.Dataset(commute.X[["weather", "owns car", "shoe size"]], commute.y)
    grouped = wekalr.Dataset(data.X, data.y, ids=original)
    for honest in (categories, grouped, counted_rows()):
        assert wekalr.evaluate(nearest, honest, 3).n_copies == 0


@pytest.mark.slow
def test_a_study_says_the_same_of_copies(tmp_path):
    wekalr.write(data := with_some_copies(), tmp_path / "d.csv")
    summary = study(tmp_path, '"d.csv"', 'method = "neighbors"\nn_neighbors = 1')
    result = wekalr.evaluate(wekalr.NeighborsRanker(1), data, 3)
    expected = result.without_copies["kendall"]["mean"]
    assert summary["kendall_without_copies"][0] == pytest.approx(expected)
    said = f"{result.n_copies} test rows repeat a training row in full. Without them, kendall is"
    assert said in (tmp_path / "out/report.html").read_text()


def test_no_shortcut_skips_a_subclass_that_is_stored(monkeypatch, commute):
    monkeypatch.setattr(stored_module, "_forms", dict(stored_module._forms))

    @stored("Reversed", "labels_")
    class Reversed(wekalr.RPC):
        trust_order = True

        def predict(self, X):
            return 5 - super().predict(X)

    ours, theirs = (
        wekalr.evaluate(r, commute, 3).scores["kendall"]["mean"] for r in (wekalr.RPC(), Reversed())
    )
    assert theirs == pytest.approx(-ours) and ours > 0.7


def test_take_brings_all_that_is_known_of_the_rows():
    facts = {"weights": [1, 2, 3], "counts": [4, 5, 6], "groups": list("ppq"), "ids": list("abc")}
    data = wekalr.Dataset([[0], [1], [2]], costs=[[1, 2], [4, 3], [5, 6]], **facts)
    data.folds = pd.Series([7, 8, 9], name="fold")
    part = data.take([2, 0, 2])
    assert (part.X["A1"].to_dict(), part.ids.to_dict()) == (
        {0: 2, 1: 0, 2: 2},
        dict(enumerate("cac")),
    )
    assert (list(part.weights), list(part.counts)) == ([18, 4, 18], [6, 4, 6])
    assert (list(part.groups), list(part.folds)) == (list("qpq"), [9, 7, 9])
    assert (part.costs[:, 0].tolist(), part.y.tolist()) == ([5, 1, 5], [[1, 2]] * 3)
    assert list(data.take([False, True, False]).ids) == list(data.take(slice(1, 2)).ids) == ["b"]
    assert len(data.take([])) == 0
    with pytest.raises(wekalr.SettingError, match="positions below 3"):
        data.take([3])
