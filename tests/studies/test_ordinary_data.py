"""Studies of classes and numbers, against Weka's Experimenter."""

import numpy as np
import pandas as pd
import pytest
from experimenter import column_of, marks_of, run_experiment
from sklearn import datasets, metrics
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from support import cli, shared

import wekalr
from wekalr.evaluation.experimenter import OrdinaryScorer, experimenter_folds
from wekalr.evaluation.goals import CLASSES, goal_of
from wekalr.evaluation.ordinary_fitting import OrdinaryFitter

OF_BOTH = {
    "mean_absolute_error": "Mean_absolute_error",
    "root_mean_squared_error": "Root_mean_squared_error",
    "relative_absolute_error": "Relative_absolute_error",
    "root_relative_squared_error": "Root_relative_squared_error",
}
OF_CLASSES = {
    "percent_correct": "Percent_correct",
    "kappa": "Kappa_statistic",
    "precision": "IR_precision",
    "recall": "IR_recall",
    "f_measure": "F_measure",
    "roc_area": "Area_under_ROC",
    "weighted_f_measure": "Weighted_avg_F_measure",
    "weighted_roc_area": "Weighted_avg_area_under_ROC",
}


def from_sklearn(name):
    loaded = getattr(datasets, f"load_{name}")(as_frame=True)
    target = loaded.target.rename("class")
    target = target if name == "diabetes" else target.map("c{}".format).astype("category")
    return wekalr.Dataset(loaded.data, target=target, name=name)


def written(folder, *sets):
    for data in sets:
        wekalr.write(data, folder / f"{data.name}.arff")
    return [folder / f"{data.name}.arff" for data in sets]


def study_of(folder, paths, methods, protocol):
    text = f"datasets = {[str(path) for path in paths]}\n[protocol]\n{protocol}\n[[methods]]\n{methods}"
    (folder / "study.toml").write_text(text)
    return wekalr.replicate(folder / "study.toml", folder / "out")


def assert_as_in_the_experimenter(folder, paths, schemes, runs, folds, measures, lead):
    shorts = [scheme.partition(".")[2] for scheme in schemes]
    done = study_of(folder, paths, f"scheme = {shorts}", f"repeats = {runs}\nfolds = {folds}")
    regresses = "correlation" in measures
    wekas = run_experiment(paths, schemes, folder / "weka.arff", runs, folds, regresses)
    for ours, theirs in measures.items():  # Weka writes six decimals
        np.testing.assert_allclose(
            done.results[ours], column_of(wekas, theirs), 0, 6e-7, err_msg=ours
        )
    table = pd.read_csv(folder / f"out/tables/scores-as-written-{lead.replace('_', '-')}.csv")
    cells = table.loc[: len(paths) - 1, shorts[1:]]
    marks = cells.map(lambda cell: ("◦" in cell) - ("•" in cell)) * (-1 if regresses else 1)
    assert marks.to_numpy().tolist() == marks_of(wekas, measures[lead]).to_numpy().tolist()
    assert marks.to_numpy().any()
    return done


@pytest.mark.slow
def test_classifiers_equal_the_experimenter(favourite, tmp_path, request):
    gappy = wekalr.Dataset(favourite[0], target=favourite[1], name="favourite")
    paths = written(tmp_path, from_sklearn("iris"), from_sklearn("wine"), gappy)
    schemes = ["trees.J48", "trees.RandomForest", "bayes.NaiveBayes", "functions.SMO"]
    runs = 10 if request.config.getoption("--full") else 2
    measures = OF_CLASSES | OF_BOTH
    done = assert_as_in_the_experimenter(
        tmp_path, paths, schemes, runs, 10, measures, "percent_correct"
    )
    trees = done.results[done.results["method"].isin(["J48", "RandomForest"])]
    complete = trees[trees["dataset"] != "favourite"]
    assert set(complete["engine"]) == {"builder"}
    assert complete.groupby(["dataset", "method"])["compared"].sum().min() >= 1
    times = pd.read_csv(tmp_path / "out/tables/seconds-as-written.csv")
    assert times["RandomForest (builder)"][:2].notna().all()
    settings = pd.read_csv(tmp_path / "out/tables/methods.csv", index_col=0)["settings"]
    assert settings["J48"] == "weka.classifiers.trees.J48 -C 0.25 -M 2"
    assert wekalr.replicate(tmp_path / "study.toml", tmp_path / "out", dry_run=True).n_missing == 0


@pytest.mark.slow
def test_regressors_equal_the_experimenter(tmp_path, request):
    paths = [*written(tmp_path, from_sklearn("diabetes")), shared("wild/cpu.arff")]
    schemes = ["functions.LinearRegression", "trees.REPTree", "rules.ZeroR"]
    runs = 10 if request.config.getoption("--full") else 2
    measures = OF_BOTH | {"correlation": "Correlation_coefficient"}
    lead = "root_mean_squared_error"
    done = assert_as_in_the_experimenter(tmp_path, paths, schemes, runs, 10, measures, lead)
    page = done.report.read_text("utf-8")
    assert "LinearRegression has the best mean rank in root_mean_squared_error, 1.00" in page


@pytest.mark.parametrize("scheme", ["trees.J48 -M 5", "trees.RandomForest -I 10"])
@pytest.mark.parametrize("kind", ["weights", "no class", "unused class"])
def test_odd_rows_are_treated_as_the_experimenter_treats_them(tmp_path, scheme, kind):
    iris = from_sklearn("iris")
    rows = np.arange(150)
    target = iris.target.mask((rows % 7 == 0) & (kind == "no class"))
    target = (
        target.cat.set_categories(["c2", "it's", "c0", "c1"]) if kind == "unused class" else target
    )
    weights = 1 + rows % 3 * (kind == "weights")
    (path,) = written(tmp_path, wekalr.Dataset(iris.X, target=target, weights=weights))
    data = wekalr.read(path)
    model = wekalr.WekaClassifier(scheme.partition(".")[2])
    found = []
    for split in experimenter_folds(data, 4, 1, 0):
        outcome = OrdinaryFitter(data).fit_and_predict(model, split, None)
        assert outcome.engines == {"weka" if kind == "no class" else "builder"}
        found.append(OrdinaryScorer(data, split).scores(outcome.predicted, goal_of(data).metrics))
    wekas = run_experiment([path], [scheme], tmp_path / "weka.arff", 1, 4)
    for ours, theirs in (OF_CLASSES | OF_BOTH).items():
        np.testing.assert_allclose(pd.DataFrame(found)[ours], column_of(wekas, theirs), 0, 6e-7)


def test_a_scikit_learn_estimator_is_scored_by_its_own_predictions():
    wine = from_sklearn("wine")
    data = wekalr.Dataset(wine.X, target=wine.target.cat.reorder_categories(["c2", "c1", "c0"]))
    split = experimenter_folds(data, 2, 1, 0)[0]
    model = KNeighborsClassifier(2)  # its votes tie
    scores = OrdinaryScorer(data, split).scores(
        OrdinaryFitter(data).fit_and_predict(model, split, None).predicted, CLASSES.metrics
    )
    model.fit(data.X.iloc[split.train.rows], data.target.iloc[split.train.rows])
    X = data.X.iloc[split.test.rows]
    y = data.target.iloc[split.test.rows].astype(str)
    assert scores["percent_correct"] == pytest.approx(100 * model.score(X, y))
    assert scores["kappa"] == pytest.approx(metrics.cohen_kappa_score(y, model.predict(X)))
    area = metrics.roc_auc_score(y, model.predict_proba(X), average="weighted", multi_class="ovr")
    assert scores["weighted_roc_area"] == pytest.approx(area)


def test_gaps_are_filled_for_an_estimator_that_refuses_them_and_people_stay_together(favourite):
    data = wekalr.Dataset(favourite[0], target=favourite[1], groups=np.arange(240) // 4)
    split = experimenter_folds(data, 3, 1, 0)[0]
    assert not set(split.train.rows // 4) & set(split.test.rows // 4)
    with pytest.warns(wekalr.WekaLRWarning, match="takes no missing values"):
        outcome = OrdinaryFitter(data).fit_and_predict(
            LogisticRegression(max_iter=2000), split, None
        )
    assert (
        OrdinaryScorer(data, split).scores(outcome.predicted, CLASSES.metrics)["percent_correct"]
        > 70
    )


@pytest.mark.slow
def test_lists_tuning_a_test_file_and_outside_predictions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wine = from_sklearn("wine")
    table = wine.X.assign(kind=wine.target)
    table[::2].to_csv("wine.csv", index=False)
    table[1::2].to_csv("later.csv", index=False)
    (tmp_path / "study.toml").write_text(
        """
        datasets = {path = "wine.csv", target = "kind", test = "later.csv"}
        protocol = {metrics = ["percent_correct", "sklearn.metrics:zero_one_loss"]}
        methods = [
            {scheme = "J48 -A", params = {M = [2, 30]}},
            {scheme = "J48 -A", tune = {M = [30, 2]}},
            {estimator = "sklearn.tree:DecisionTreeClassifier", tune = {max_depth = [1, 3]}},
            {predictions = "other.csv"},
        ]"""
    )
    assert cli("folds", "study.toml", "-o", "folds").status == 0
    known, asked = (
        pd.read_csv(f"folds/{name}") for name in pd.read_csv("folds/folds.csv").iloc[0, -2:]
    )
    model = KNeighborsClassifier().fit(known.drop(columns="kind"), known["kind"])
    asked.assign(prediction=model.predict(asked.iloc[:, 2:])).to_csv("other.csv")
    found = wekalr.replicate("study.toml", "out", n_jobs=1).results.set_index("method")
    train = (wine.X[::2], wine.target[::2])
    test = (wine.X[1::2], wine.target[1::2])
    for name, model in {
        "J48 -A-2": wekalr.J48(),
        "J48 -A-30": wekalr.J48(min_samples_leaf=30),
        "J48 -A-tuned": wekalr.J48(),
        "other": KNeighborsClassifier(),
    }.items():
        right = model.fit(*train).score(*test)
        assert found.at[name, "percent_correct"] == pytest.approx(100 * right)
        assert found.at[name, "sklearn.metrics:zero_one_loss"] == pytest.approx(1 - right)
    assert found["choice"].dropna().tolist() == ["M=2", "max_depth=3"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('datasets = "iris.arff"\nmethods = {method = "rpc"}', "has classes and no rankings"),
        ('datasets = "demo-commute"\nmethods = {scheme = "J48"}', "needs ordinary data"),
        ('datasets = ["iris.arff", "demo-commute"]\nmethods = {scheme = "J48"}', "a study each"),
        ('datasets = "iris.arff"\nmethods = {scheme = "J48 -Z"}', "refuses the options"),
        ('datasets = "iris.arff"\nmethods = {scheme = "J48 -M 2", tune = {M = [1]}}', "twice"),
        (
            'datasets = "iris.arff"\nprotocol = {metric = "kendall"}\nmethods = {scheme = "J48"}',
            "for classes",
        ),
        (
            'datasets = "iris.arff"\nprotocol = {drop_labels = 0.3}\nmethods = {scheme = "J48"}',
            "need rankings",
        ),
    ],
)
def test_what_is_for_another_kind_of_data_is_refused(tmp_path, text, cause):
    written(tmp_path, from_sklearn("iris"))
    (tmp_path / "study.toml").write_text(text)
    ran = cli("replicate", tmp_path / "study.toml", "--dry-run")
    assert ran.status and cause in ran.err and "study.toml" in ran.err
