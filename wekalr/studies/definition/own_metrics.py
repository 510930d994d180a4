"""A metric of the user's, named like "module:function"."""

import inspect
import math
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wekalr._utils.types import Array
from wekalr.data.row_info import is_weighted
from wekalr.errors import DataError, SettingError

_WORDS_FOR_A_COST = {"error", "loss", "distance", "deviance", "regret", "cost"}


@dataclass(frozen=True)
class OwnMetric:
    name: str
    function: Callable[..., Any]

    @classmethod
    def named(cls, name: str) -> "OwnMetric":
        try:
            function = pkgutil.resolve_name(name)
            inspect.signature(function).bind("y_true", "y_pred")
        except Exception as error:  # the user's code may raise anything
            raise SettingError(
                f"the metric {name} must be a function of y_true and y_pred: "
                f"{type(error).__name__}: {error}"
            ) from error
        return cls(name, function)

    @property
    def lower_is_better(self) -> bool:
        """Return what the function says, or else go by its name's last word, as in scikit-learn."""
        is_a_cost = self.name.replace(":", "_").rpartition("_")[2] in _WORDS_FOR_A_COST
        return not getattr(self.function, "greater_is_better", not is_a_cost)

    def score(self, truth: Any, predicted: Any, weights: Array) -> float:
        keywords = {"sample_weight": weights} if is_weighted(weights) else {}
        try:
            score = float(self.function(truth, predicted, **keywords))
        except Exception as error:  # the user's code may raise anything
            raise DataError(
                f"the metric {self.name} failed: {type(error).__name__}: {error}. The finished "
                "tasks are stored; mend it, and run the study again"
            ) from error
        return score if math.isfinite(score) else math.nan
