"""The tree builder against live Weka. Stored outputs would not do: Math.log differs by platform."""

import tomllib
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from support import benchmark, nan

import wekalr
from wekalr import J48, LR2MC, RPC, RandomForest, WekaClassifier
from wekalr.data.features import encode
from wekalr.learners.weighting import weight_arguments
from wekalr.rankings.problems import SubsetProblem, class_names, subset_problem
from wekalr.splitting.folds import make_folds
from wekalr.studies import papers
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.models import Model
from wekalr.weka.bridge.subproblems import JavaSplit, Subproblem
from wekalr.weka.bridge.transfer import JavaTable
from wekalr.weka.bridge.trees import JavaLearner, as_wekas

BENCHMARKS = tomllib.loads(papers.study_file("lr2mc").read_text())["datasets"]


def problem_of(rows, classes, weights, n_classes=None):
    """`n_classes` declares that many, seen or not."""
    orderings = np.column_stack([np.arange(n_classes or classes.max() + 1)] * 2)
    return SubsetProblem(orderings, rows, classes, weights * 1.0, n_classes is not None)


def assert_equal_to_weka(learner, X, classes, weights, in_training, n_classes=None, ran="builder"):
    problem = problem_of(np.arange(len(X)), classes, weights, n_classes)
    return compare(learner, JavaTable(encode(X)), problem, np.flatnonzero(~in_training), ran)


def compare(learner, table, problem, test, ran="builder"):
    subproblem = Subproblem(JavaLearner(learner._as_scheme()), table, problem)
    split = JavaSplit(1.0 - np.bincount(test, minlength=problem.rows.max() + 1), test)
    ours, wekas = (subproblem.votes([split], True, engine)[0] for engine in ("auto", "weka"))
    assert (ours.engine, wekas.engine) == (ran or ours.engine, "weka")
    assert ours.output.probabilities.tobytes() == wekas.output.probabilities.tobytes()
    (hard,) = subproblem.votes([split], False, "auto")
    np.testing.assert_array_equal(hard.output.classes, wekas.output.classes)
    compare_kept(learner, table, problem.within(np.array(split.arguments[0])), test, ran)
    return ours.engine


def compare_kept(learner, table, problem, test, ran):
    """Flat trees from either engine, and Weka's object that is made of them, equal Weka's model."""
    java_learner = JavaLearner(learner._as_scheme())
    examples = problem.rows, problem.classes, problem.weights
    names = class_names(problem.orderings)
    wekas = Model.train(learner._as_scheme(), table.labelled(*examples, names), False)
    expected = wekas.distributions(table, test).tobytes()
    kept = [java_learner.compact(wekas, table.features), java_learner.grow(table, examples, names)]
    if ran != "builder":
        kept = [trees for trees in kept if trees not in (None, wekas)]
    for trees in kept:
        assert trees.distributions(table.features.take(test)).tobytes() == expected
        again = as_wekas(trees, table.features.schema, names)
        assert again.distributions(table, test).tobytes() == expected
        assert text_of(again) == text_of(wekas)


def text_of(model):
    if model.graph() is None:
        model.java.setPrintClassifiers(True)
    return f"{model.description()}{model.graph()}"


def awkward_column(rng, classes):
    n = len(classes)
    signal = np.sin(classes * rng.normal()) * rng.choice([0, 1, 5]) + rng.normal(size=n)
    kinds = [
        lambda: signal,
        lambda: signal.round(rng.integers(0, 2)),  # ties, and zeros of both signs
        lambda: np.full(n, 3.0),
        lambda: signal.round(1) * 1e-4,  # gaps round J48's least one
        lambda: 2.0**53 + 2 * signal.round(),  # midpoints that round to either end
        lambda: 1 + signal.round() * 2.0**-52,
        lambda: pd.Categorical.from_codes(abs(signal).astype(int) % 2, ["no", "it's so"]),
        lambda: pd.Categorical.from_codes(abs(2 * signal).astype(int) % 5 + 1, list("abcdefg")),
        lambda: pd.Categorical(
            (signal * min(n, 200) / 8).round()
        ),  # about as many levels as J48 tolerates
    ]
    return kinds[rng.integers(len(kinds))]()


def awkward_problem(seed, n=None, n_classes=None):
    rng = np.random.default_rng(seed)
    n = n or int(rng.choice([6, 20, 60, 200, 700]))
    classes = rng.integers(0, n_classes or rng.choice([2, 3, 6, 40]), n)
    in_training = rng.random(n) < (0.75 if seed % 7 else 0.4)
    classes[:2] = [0, 1]
    in_training[:3] = [True, True, False]
    X = pd.DataFrame(
        {f"x{at}": awkward_column(rng, classes) for at in range(rng.choice([1, 2, 4, 9, 25]))}
    )
    if rng.random() < 0.5:
        X["twin"] = X["x0"]
    X = X.mask(~in_training[:, None] & (rng.random(X.shape) < rng.choice([0, 0.3])))
    weights = rng.integers(1, rng.choice([2, 2, 4, 300]), n)
    return X, classes, weights, in_training, rng.choice([None, int(classes.max()) + 3])


def some_j48(rng):
    return J48(
        confidence=rng.choice([0.25, 0.25, 0.5, 0.01]),
        min_samples_leaf=rng.choice([2, 2, 1, 5, 30]),
        **{name: rng.random() < 0.3 for name in ("unpruned", "binary_splits", "laplace")},
    )


def some_forest(rng):
    return RandomForest(
        n_estimators=4,
        max_features=rng.choice([None, None, 1, 3, 100]),
        max_depth=rng.choice([None, None, 1, 4]),
        min_samples_leaf=rng.choice([1, 1, 0, 2.5]),
        seed=rng.choice([1, 77, 2**31 - 2]),
    )


@pytest.fixture(params=[1, 10**7], ids=["proven margin", "wide margin"])
def margin(request):
    """Real data hardly ever comes within the proven margin, so a wide one tests that case."""
    jvm.start()
    factor = jvm.java_class("wekalr.trees.Sample").class_.getDeclaredField("marginFactor")
    factor.setAccessible(True)
    factor.setLong(None, request.param)
    yield
    factor.setLong(None, 1)


@pytest.mark.parametrize("learner", [some_j48, some_forest])
def test_generated_problems(learner, margin, request):
    for seed in range(5000 if request.config.getoption("--full") else 300):
        print("seed", seed)
        assert_equal_to_weka(learner(np.random.default_rng([seed, 1])), *awkward_problem(seed))


def unclean_problem(seed, flaws, n=None):
    rng = np.random.default_rng([seed, 2])
    X, classes, weights, in_training, n_classes = awkward_problem(seed, n)
    rows = np.arange(len(X))
    weights = weights * 1.0
    if "weights" in flaws:
        spread = rng.lognormal(0, rng.choice([0.5, 4]), len(X))
        weights = rng.choice([spread, weights / 10, 1e6 * spread])
    if "shares" in flaws:
        copies = rng.choice([1, *rng.choice([2, 3, 4, 5, 6], 2)], len(X))
        rows = np.repeat(rows, copies)
        weights = np.repeat(weights / copies, copies)
        is_copy = np.diff(rows, prepend=-1) == 0
        classes = np.where(is_copy, rng.choice(classes, len(rows)), classes[rows])
    if "blanks" in flaws:
        X = X.mask(rng.random(X.shape) < rng.choice([0.01, 0.05, 0.3, 0.8], X.shape[1]))
    problem = problem_of(rows, classes, weights, n_classes)
    return JavaTable(encode(X)), problem, np.flatnonzero(~in_training)


@pytest.mark.parametrize("flaws", ["weights", "shares", "blanks", "weights shares blanks"])
@pytest.mark.parametrize("learner", [some_j48, some_forest])
def test_generated_problems_that_are_not_clean(learner, flaws, margin, request):
    engines = []
    for seed in range(500 if request.config.getoption("--full") else 80):
        print("seed", seed)
        made = learner(np.random.default_rng([seed, 1]))
        engines.append(compare(made, *unclean_problem(seed, flaws), ran=None))
    # A node whose known values weigh next to nothing is left to Weka.
    assert np.mean(np.array(engines) == "builder") >= (0.9 if "blanks" in flaws else 1)


def test_j48_on_rows_that_many_people_gave(request):
    """J48 counts examples as well as weight, so a row's copies are more than its weight."""
    for seed in range(2000 if request.config.getoption("--full") else 150):
        print("seed", seed)
        X, classes, _, in_training, n_classes = awkward_problem(seed)
        rng = np.random.default_rng([seed, 4])
        rows = np.repeat(np.arange(len(X)), rng.integers(1, rng.choice([3, 9, 40]), len(X)))
        dissents = rng.random(len(rows)) < rng.choice([0, 0.1])
        classes = np.where(dissents, rng.choice(classes, len(rows)), classes[rows])
        classes[[0, np.argmax(rows == 1)]] = [0, 1]
        problem = problem_of(rows, classes, np.ones(len(rows)), n_classes)
        compare(some_j48(rng), JavaTable(encode(X)), problem, np.flatnonzero(~in_training))


@pytest.mark.parametrize("flaws", ["", "blanks"])
def test_a_forest_that_stops_early_has_wekas_classes(flaws):
    for seed in range(30):
        print("seed", seed)
        table, problem, test = unclean_problem(seed, flaws, 200)
        for rows in (test, test[: 1 + seed % 5]):  # for a few, the trees are only partly grown
            compare(RandomForest(n_estimators=9 + seed % 8), table, problem, rows, ran=None)


@pytest.mark.parametrize("width", [5, 24])
def test_small_nodes_of_numeric_features(width, margin, request):
    for seed in range(1500 if request.config.getoption("--full") else 100):
        print("seed", seed)
        rng = np.random.default_rng([seed, 3])
        n = rng.choice([30, 130, 400])
        X = rng.integers(0, rng.choice([1, 2, 3, 10, 1000], width), (n, width)) * 1.0
        rows = np.repeat(np.arange(n), rng.integers(1, rng.choice([2, 4]), n))
        classes = rng.integers(0, rng.integers(2, 12), len(rows))
        problem = problem_of(rows, classes, rng.lognormal(0, seed % 3, len(rows)))
        compare(some_forest(rng), JavaTable(encode(X)), problem, np.arange(n * 4 // 5, n))


@pytest.mark.parametrize("learner", [J48(), RandomForest(n_estimators=2)], ids=repr)
@pytest.mark.parametrize(("n", "n_classes"), [(2000, 5000), (9000, 4)])
@pytest.mark.slow
def test_thousands_of_classes_or_rows(learner, n, n_classes):
    for seed in range(2):
        assert_equal_to_weka(learner, *awkward_problem(seed, n, n_classes))


@pytest.mark.parametrize("learner", [J48(), RandomForest()], ids=repr)
@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_subset_for_every_k_of_the_benchmarks(name, learner, request):
    if name not in ("glass", "wine") and not request.config.getoption("--full"):
        pytest.skip("runs with --full")
    compare_for_every_k(learner, benchmark(name))


@pytest.mark.parametrize("learner", [J48(), RandomForest(n_estimators=10)], ids=repr)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_the_same_on_generated_sets_of_the_benchmarks_sizes(learner, seed):
    """These need no download. Rounding gives the equal values that real features have."""
    rng = np.random.default_rng(seed)
    rows, labels, features = rng.integers([500, 4, 4], [4000, 7, 25]).tolist()
    made = wekalr.make_expected_utility(rows, labels, features, seed=seed)
    noisy = made.y + rng.normal(0, seed / 2, made.y.shape)
    compare_for_every_k(learner, wekalr.Dataset(made.X.round(2 + seed), noisy))


FLAWS = {
    "weights": lambda X, y, rng: wekalr.Dataset(X, y, weights=rng.lognormal(0, 0.5, len(y))),
    "deleted": lambda X, y, rng: wekalr.Dataset(X, np.where(rng.random(y.shape) < 0.3, nan, y)),
    "top two": lambda X, y, rng: wekalr.Dataset(X, np.minimum(y, 3)),
    "blanks": lambda X, y, rng: wekalr.Dataset(X.mask(rng.random(X.shape) < 0.05), y),
}


@pytest.mark.parametrize("learner", [J48(), RandomForest(n_estimators=10)], ids=repr)
@pytest.mark.parametrize("flaw", FLAWS)
def test_the_benchmarks_with_a_flaw(flaw, learner, request):
    for name in BENCHMARKS if request.config.getoption("--full") else ["glass"]:
        print(name)
        data = benchmark(name)
        compare_for_every_k(learner, FLAWS[flaw](data.X, data.y, np.random.default_rng(0)), 4)


def compare_for_every_k(learner, data, largest=None):
    table = JavaTable(encode(data.X))
    n_labels = len(data.labels)
    for k in range(2, min(n_labels, largest or n_labels) + 1):
        every = (
            subset_problem(data.preferences, data.weights, s, "seen", "weight")
            for s in combinations(range(n_labels), k)
        )
        problem = max(every, key=lambda each: len(each.rows) - np.bincount(each.classes).max())
        compare(learner, table, problem, make_folds(data.row_info, 10, 1, 0)[k].test.rows)


@pytest.mark.parametrize(
    ("command", "ran"),
    [
        *(
            (command, "builder")
            for command in ("J48 -C 0.1 -M 3 -B -A", "J48 -U", "RandomForest -I 3 -S 5")
        ),
        *(
            (f"J48 {option}", "weka")
            for option in ("-S", "-O", "-J", "-M 0", "-doNotMakeSplitPointActualValue")
        ),
        *((f"RandomForest -I 3 {option}", "weka") for option in ("-P 50", "-B", "-N 3", "-O")),
        ("RandomTree", "weka"),
    ],
)
def test_options_that_the_builder_does_not_follow_go_to_weka(command, ran):
    assert_equal_to_weka(WekaClassifier(command), *awkward_problem(0, 80), ran=ran)


def test_data_that_the_builder_does_not_cover_goes_to_weka():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 2))
    classes = rng.integers(0, 3, 40)
    ones = np.ones(40)
    for first, weight in ((1.5e308, 1), (0, 1e-40), (0, 1e40)):
        X[0, 0] = first
        ones[0] = weight
        assert_equal_to_weka(J48(), X, classes, ones, np.arange(40) < 30, ran="weka")


def test_the_result_says_which_engine_ran(utility, commute, monkeypatch):
    def engine(ranker, data=utility, **options):
        return wekalr.evaluate(ranker, data, folds=2, **options).engine

    assert (engine(LR2MC()), engine(LR2MC(), engine="weka")) == ("builder", "weka")
    assert engine(LR2MC(), commute) == "builder"  # which has missing values
    assert (engine(RPC(wekalr.Logistic())), engine(wekalr.LRT())) == ("weka", None)
    X = utility.X.copy()
    X.iloc[0, 0] = 1e308  # in the training rows of one fold
    assert engine(RPC(), wekalr.Dataset(X, utility.y)) == "builder+weka"
    monkeypatch.setattr("wekalr.weka.bridge.trees.TESTED_VERSIONS", ("3.9.6",))
    assert engine(LR2MC()) == "weka"
    with pytest.raises(wekalr.SettingError, match="engine must be"):
        engine(LR2MC(), engine="fast")


@pytest.mark.parametrize("learner", [J48(), RandomForest(n_estimators=5)], ids=repr)
def test_evaluate_predicts_as_the_models_that_weka_fits(commute, learner):
    data = wekalr.Dataset(commute.X, commute.y, weights=np.arange(240) % 3 * 1.3)
    for model in (
        LR2MC(learner, decode="kendall"),
        make_pipeline(wekalr.PairwiseSelector(), RPC(learner)),
    ):
        result = wekalr.evaluate(model, data, folds=2, n_jobs=2)
        test = result.test_fold[0] == 0
        model.fit(data.X[~test], data.y[~test], **weight_arguments(model, data.weights[~test]))
        assert result.engine == "builder"
        np.testing.assert_array_equal(result.predictions[0, test], model.predict(data.X[test]))
