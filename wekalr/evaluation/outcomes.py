"""What comes of running one method on one split."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import BaseEstimator

from wekalr._utils.clock import Stopwatch
from wekalr._utils.types import Array
from wekalr.base import Estimator, parameters_of, steps_of
from wekalr.errors import HeapFull, warn
from wekalr.weka.bridge.subproblems import WEKA


@dataclass(frozen=True)
class Outcome:
    predicted: Array
    # Of all the ranker's models, also those that it shared with another.
    fit_seconds: float
    predict_seconds: float
    engines: frozenset[str]  # what trained its Weka models
    record: dict[str, Any] = field(default_factory=dict)  # see Estimator._fold_record


@dataclass
class SpotCheck:
    """Asks a run to train one of the tree builder's models with Weka too, and says if it did."""

    seed: int
    compared: int = 0
    seconds: float = 0.0
    is_due: bool = True

    @contextmanager
    def comparing(self) -> Iterator[None]:
        watch = Stopwatch()
        self.is_due = False
        try:
            yield
            self.compared += 1
        except HeapFull as error:  # Weka's forests take far more room than the builder's
            warn(f"a model of the tree builder was not compared with Weka's {error}")
        self.seconds += watch.lap()


def engine_name(outcomes: Iterable[Outcome]) -> str | None:
    """Return "builder", "weka" or "builder+weka"; None if no Weka model was trained."""
    return "+".join(sorted({name for outcome in outcomes for name in outcome.engines})) or None


def engines_in(model: Any) -> frozenset[str]:
    """Return what trained the Weka models of a fitted model."""
    *head, last = steps_of(model)
    if by_subsets := getattr(last, "_engines", None):
        return frozenset(by_subsets).union(*map(engines_in, head))
    return frozenset([WEKA] if _holds_weka(model) else [])


def _holds_weka(value: Any) -> bool:
    if isinstance(value, Estimator):
        return WEKA in value._libraries or any(map(_holds_weka, parameters_of(value).values()))
    return isinstance(value, BaseEstimator) and any(map(_holds_weka, value.get_params().values()))
