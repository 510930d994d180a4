"""What AutoRanker may try, and what fits its budget. Only the data's shape has a say.

Costs are in units of work, each about a second on one core of an ordinary machine.
"""

from dataclasses import dataclass
from math import ceil, comb, log2

from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.validation import has_fit_parameter

from wekalr.base import Training
from wekalr.data.dataset import is_weighted
from wekalr.learners.weka_presets import RandomForest
from wekalr.rankers.auto.members import Member
from wekalr.rankers.reduction.lr2mc import LR2MC
from wekalr.rankings.pairs import UNKNOWN

FOLDS = 5
_ENOUGH_HELD_OUT = 1_200
_FOREST_CELLS = 40_000_000  # bounds a forest's memory: each node stores every output
_NETWORK_STEPS = 5_000


@dataclass(frozen=True)
class Workload:
    rows: int
    columns: int  # after one-hot encoding
    labels: int
    complete: bool
    weighted: bool
    with_ties: bool

    @classmethod
    def of(cls, training: Training, n_columns: int) -> "Workload":
        complete = bool((training.outcomes != UNKNOWN).all())
        weighted, n_rows = is_weighted(training.weights), len(training.weights)
        return cls(n_rows, n_columns, training.n_labels, complete, weighted, training.with_ties)

    @property
    def most_held_out(self) -> int:
        return 10**9

    @property
    def pairs(self) -> int:
        return comb(self.labels, 2)

    @property
    def folds_used(self) -> int:
        """Large data needs only some of the folds to judge the members."""
        return min(FOLDS, self.rows, ceil(FOLDS * _ENOUGH_HELD_OUT / self.rows))


def affordable(shape: Workload, budget: float, seed: int | None) -> list[Member]:
    """Go down the menu and take what still fits. The first, a ridge regression, always does."""
    chosen: list[Member] = []
    for member, one_fit in _menu(shape, seed):
        cost = one_fit * (1 + shape.folds_used * (FOLDS - 1) / FOLDS)
        if not chosen or cost <= budget:
            chosen.append(member)
            budget -= cost
    return chosen


def _menu(shape: Workload, seed: int | None) -> list[tuple[Member, float]]:
    n, d = shape.rows, shape.columns
    triples = LR2MC(RandomForest(), k=min(3, shape.labels), aggregation="borda")
    triples_cost = comb(shape.labels, min(3, shape.labels)) * (
        0.02 + 1.2e-5 * n * log2(n + 1) * log2(d + 1)
    )
    return [
        (
            Member("ridge regression of ranks", "ranks", Ridge(0.01 * n)),
            1e-9 * n * d * (d + shape.labels),
        ),
        _forest(shape, seed, extra=True, leaf=1),
        _logistic(shape, 1.0),
        _logistic(shape, 1000.0),
        _kernel_ridge(shape, seed, 1.0),
        *_network(shape, seed),
        _forest(shape, seed, extra=False, leaf=5),
        _svm(shape, 10.0),
        _kernel_ridge(shape, seed, 4.0),
        _svm(shape, 1.0),
        *(
            [(Member("Weka's RandomForest on label triples", "subsets", triples), triples_cost)]
            * shape.complete
        ),
    ]


def _forest(shape: Workload, seed: int | None, extra: bool, leaf: int) -> tuple[Member, float]:
    n, on_pairs = shape.rows, shape.pairs <= 120
    outputs = shape.pairs if on_pairs else shape.labels
    trees = 150 if n <= 5_000 else 60
    leaf = max(leaf, ceil(trees * n * outputs / _FOREST_CELLS))
    tried = min(shape.columns, 30) if extra else min(ceil(shape.columns / 3), 10)
    kind = ExtraTreesRegressor if extra else RandomForestRegressor
    forest = kind(trees, min_samples_leaf=leaf, max_features=tried, random_state=seed)
    name = (
        f"{'extra trees' if extra else 'random forest'} on {'all pairs' if on_pairs else 'ranks'}"
    )
    per_value = 9e-9 + 1.2e-9 * outputs if extra else 3e-8 + 1.2e-9 * outputs
    cost = trees * (1e-3 + n * log2(n + 1) * (tried + 2) * per_value)
    return Member(name, "votes" if on_pairs else "ranks", forest), cost


def _logistic(shape: Workload, C: float) -> tuple[Member, float]:
    learner = LogisticRegression(C=C, max_iter=200)
    cost = shape.pairs * (4e-3 + 4e-8 * shape.rows * (shape.columns + 10)) * (1 if C <= 1 else 2)
    return Member(f"logistic regression per pair, C={C:g}", "pairs", learner), cost


def _svm(shape: Workload, C: float) -> tuple[Member, float]:
    cost = shape.pairs * (2e-3 + 8e-10 * shape.rows**2 * (shape.columns + 30))
    return Member(f"SVM per pair, C={C:g}", "pairs", SVC(C=C, gamma="auto")), cost


def _kernel_ridge(shape: Workload, seed: int | None, sharpness: float) -> tuple[Member, float]:
    landmarks = max(1, min(shape.rows * (FOLDS - 1) // FOLDS - 1, 800))
    kernel = Nystroem(gamma=sharpness / shape.columns, n_components=landmarks, random_state=seed)
    cost = (
        0.01
        + 6e-10 * landmarks**3
        + 1e-10 * shape.rows * landmarks * (landmarks + shape.pairs + shape.columns)
    )
    name = f"kernel ridge on all pairs, gamma={sharpness:g}/features"
    return Member(name, "signs", make_pipeline(kernel, Ridge(0.1))), cost


def _network(shape: Workload, seed: int | None) -> list[tuple[Member, float]]:
    n, size = shape.rows, shape.columns + shape.pairs
    if n <= 3_000:
        network = MLPClassifier((48,), activation="tanh", solver="lbfgs", alpha=0.5, max_iter=200)
        cost = 200 * (5e-4 + 2e-8 * n * (size + 60))
    else:
        epochs = ceil(_NETWORK_STEPS * 200 / n)
        network = MLPClassifier(
            (128, 64), learning_rate_init=2e-3, max_iter=epochs, n_iter_no_change=epochs
        )
        cost = epochs * n / 200 * (1.1e-3 + 8e-6 * size)
    takes_weights = has_fit_parameter(network, "sample_weight")
    if not shape.complete or shape.pairs < 2 or (shape.weighted and not takes_weights):
        return []
    return [
        (
            Member("neural network on all pairs", "joint", network.set_params(random_state=seed)),
            cost,
        )
    ]
