"""Whether what a user's own method predicts can be meant as ranks."""

from collections.abc import Callable

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import DataError
from wekalr.metrics import Truth
from wekalr.rankings import encodings

_CLEAR_GAIN = 0.05
_STANDARD_ERRORS = 4
_RANKS = "predict must give each label's place, from 1 for the best"
_MISTAKES: dict[str, Callable[[Array], Array]] = {
    "as orderings, which list the labels place by place": encodings.ranks_of,
    "in reverse, with the highest as the best": np.negative,
}


def rows_without_ranks(predicted: Array) -> Array:
    """Return a mask of the rows that cannot be ranks. Tied labels may share their mean place."""
    is_odd = (predicted < 1) | (predicted > predicted.shape[1]) | (2 * predicted % 1 > 0)
    return np.asarray(is_odd.any(axis=1))


def check_are_ranks(predicted: Array) -> None:
    if (is_odd := rows_without_ranks(predicted)).any():
        row = predicted[is_odd.argmax(), :12].round(3).tolist()
        raise DataError(
            f"the method predicts {row}, which are not ranks: {_RANKS}. For orderings, return "
            "argsort(axis=1) + 1; for utilities, (-utilities).argsort(axis=1).argsort(axis=1) + 1"
        )


def check_not_inverted(
    test: tuple[Array, Array], training: Callable[[], tuple[Array, Array]] | None = None
) -> None:
    """Refuse predictions that are clearly better when read as orderings, or in reverse.

    Each argument gives true rankings and their predictions. The training rows are predicted only if
    the test rows raise the suspicion.
    """
    on_test = _gains(*test)
    how = max(on_test, key=lambda how: on_test[how].sum())
    gains = _gains(*training())[how] if training and on_test[how].sum() > 0 else on_test[how]
    if len(gains) > 1 and gains.mean() > max(_CLEAR_GAIN, _STANDARD_ERRORS * _error(gains)):
        where = ", even on its training rows" if training else ""
        raise DataError(
            f"the method's predictions score {gains.mean():.2f} higher in Kendall's tau when "
            f"read {how}{where}; {_RANKS}"
        )


def _error(gains: Array) -> float:
    return float(gains.std(ddof=1) / np.sqrt(len(gains)))


def _gains(y: Array, predicted: Array) -> dict[str, Array]:
    """Return, for each mistake, how much mending it adds to each row's score."""
    truth = Truth.of(y)

    def scores(ranks: Array) -> Array:
        return truth.row_scores(ranks, ["kendall"])["kendall"]

    before = scores(predicted)
    return {
        how: (scores(mended(predicted)) - before)[~np.isnan(before)]
        for how, mended in _MISTAKES.items()
    }
