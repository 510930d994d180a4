"""What AutoRanker may try, and what fits its budget. That depends only on the data's shape.

Work is counted in units, each about a second on one core of an ordinary machine.
"""

from dataclasses import dataclass, replace
from math import ceil, comb, log2

from wekalr.base import Training
from wekalr.rankers.auto import expected_costs, extra_trees, utilities
from wekalr.rankers.auto.expected_costs import ExpectedCosts
from wekalr.rankers.auto.extra_trees import PairTrees
from wekalr.rankers.auto.members import Member
from wekalr.rankers.auto.network import PairNetwork
from wekalr.rankers.auto.utilities import Utilities
from wekalr.rankings.pairs import UNKNOWN

FOLDS = 5
_ENOUGH_HELD_OUT = 1_200
_LANDMARKS = 300
_COST_TREES_TO_JUDGE = 30
_LAST_FIT_FACTOR = 8

Candidate = tuple[Member, float]  # a member, and the work of fitting it once


@dataclass(frozen=True)
class Workload:
    rows: int
    columns: int  # after one-hot encoding
    labels: int
    known: float  # the share of pairs whose outcome is known
    with_ties: bool
    with_costs: bool = False

    @classmethod
    def of(cls, training: Training, n_columns: int) -> "Workload":
        known = float((training.outcomes != UNKNOWN).mean())
        n_rows = len(training.weights)
        with_costs = training.costs is not None
        return cls(n_rows, n_columns, training.n_labels, known, training.with_ties, with_costs)

    @property
    def pairs(self) -> int:
        return comb(self.labels, 2)

    @property
    def folds_used(self) -> int:
        """How many folds judge the members. Large data needs only some of them."""
        return min(FOLDS, ceil(FOLDS * _ENOUGH_HELD_OUT / self.rows))

    @property
    def most_held_out(self) -> int:
        """How many of a fold's rows are held out. That bounds the blend's memory."""
        return _clipped(500_000 / self.pairs, 200, 5_000)

    @property
    def fits(self) -> float:
        """The inner fits and the last one, in units of the last."""
        return 1 + self.folds_used * (FOLDS - 1) / FOLDS


def affordable(shape: Workload, budget: float, seed: int) -> list[Member]:
    """Go down the menu and take what still fits. The first always does."""
    for_one_fit = budget / shape.fits
    menu = (_for_costs if shape.with_costs else _for_rankings)(shape, seed, for_one_fit)
    chosen = list[Member]()
    for member, work in menu:
        if not chosen or work <= for_one_fit:
            chosen.append(member)
            for_one_fit -= work
    return chosen


def _for_rankings(shape: Workload, seed: int, allowance: float) -> list[Candidate]:
    return [
        _linear(shape, "linear", 1.0),
        _trees(shape, seed, 0.4 * allowance),
        _network(shape, seed, 0.25 * allowance),
        _kernel(shape, seed, 1.0, 30.0),
        _linear(shape, "linear", 100.0),
        _linear(shape, "squares", 1.0),
        _kernel(shape, seed, 0.25, 100.0),
        _smooth_trees(shape, seed, 0.15 * allowance),
        _kernel(shape, seed, 4.0, 10.0),
    ]


def _for_costs(shape: Workload, seed: int, allowance: float) -> list[Candidate]:
    """The first is used unless another is clearly better, as a linear one is on smooth costs."""
    return [
        _expected_costs(shape, seed, 0.2 * allowance, "expected root of the regret", 0.5),
        _by_stakes(_linear(shape, "linear", 100.0)),
        _expected_costs(shape, seed, 0.2 * allowance, "expected cost", 1.0),
    ]


def _expected_costs(
    shape: Workload, seed: int, allowance: float, name: str, power: float
) -> Candidate:
    tried = min(shape.columns / 2, expected_costs.MOST_FEATURES_TRIED)
    tree_work = 3e-4 + 1e-9 * shape.rows * log2(shape.rows + 1) * (tried + 3) * (shape.labels + 8)
    count = _clipped(allowance / tree_work, 5, _COST_TREES_TO_JUDGE)
    learner = ExpectedCosts(power, count, seed)
    member = Member(name, learner, last_learner=replace(learner, n_trees=_LAST_FIT_FACTOR * count))
    return member, count * tree_work


def _by_stakes(offer: Candidate) -> Candidate:
    member, work = offer
    return replace(member, name=f"{member.name}, weighted by costs", by_stakes=True), work


def _clipped(wanted: float, least: int, most: int) -> int:
    return int(min(max(wanted, least), most))


def _tree_work(shape: Workload, tried: int) -> float:
    pairs = min(shape.pairs, extra_trees.MAX_PAIRS) * shape.known
    return 1e-4 + 2e-9 * shape.rows * log2(shape.rows + 1) * (tried + 3) * (pairs + 15)


def _trees(shape: Workload, seed: int, allowance: float) -> Candidate:
    tried = min(shape.columns, 30)
    count = _clipped(allowance / _tree_work(shape, tried), 10, 100)
    member = Member("extra trees", PairTrees(count, tried, 1, 0.5, seed))
    return member, count * _tree_work(shape, tried)


def _smooth_trees(shape: Workload, seed: int, allowance: float) -> Candidate:
    tried = _clipped(round(shape.columns / 3), 1, 30)
    count = _clipped(allowance / _tree_work(shape, tried), 10, 50)
    member = Member("extra trees with large leaves", PairTrees(count, tried, 5, 3.0, seed))
    return member, count * _tree_work(shape, tried)


def _network(shape: Workload, seed: int, allowance: float) -> Candidate:
    step_work = 3e-4 + 1.8e-6 * (shape.columns + shape.pairs * (1 + shape.with_ties))
    steps = _clipped(min(shape.rows / 2, allowance / step_work), 600, 8_000)
    return Member("neural network", PairNetwork((96, 64), steps, 0.3, seed)), steps * step_work


def _solver_work(shape: Workload, columns: int, steps: int) -> float:
    per_row = 2e-10 * columns * shape.labels + 2e-8 * shape.pairs * shape.known
    decomposing = 1e-9 * shape.rows * columns * min(shape.rows, columns)
    return decomposing + steps * (1e-4 + shape.rows * per_row)


def _linear(shape: Workload, expansion: str, C: float) -> Candidate:
    with_squares = expansion == "squares"
    kind = "linear utilities with squares" if with_squares else "linear utilities"
    name = f"{kind}, C={C:g}"
    work = _solver_work(shape, shape.columns * (1 + with_squares), 25)
    return Member(name, Utilities(expansion, C)), work


def _kernel(shape: Workload, seed: int, sharpness: float, C: float) -> Candidate:
    learner = Utilities("kernel", C, sharpness / shape.columns, _LANDMARKS, seed)
    landmarks = min(shape.rows, _LANDMARKS)
    work = _solver_work(shape, landmarks, utilities.MAX_STEPS * 3 // 4)
    work += 1e-9 * shape.rows * landmarks * shape.columns
    return Member(f"kernel utilities, gamma={sharpness:g}/features", learner), work
