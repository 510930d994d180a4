"""What a model's file tells of its training rows, to whoever gets it."""

from collections.abc import Iterator
from typing import Any

from wekalr.rankers.auto.expected_costs import ExpectedCosts
from wekalr.rankers.auto.ranker import AutoRanker
from wekalr.rankers.auto.utilities import Utilities
from wekalr.rankers.neighbors.neighborhood import TrainingRows
from wekalr.rankers.trees.ensemble import Forest
from wekalr.storage.parts import stored_parts
from wekalr.weka.bridge.serialisation import Serialisable

_FEATURES = "features"
_RANKINGS = "rankings"
_SKLEARNS_ROWS = {"support_vectors_", "_fit_X", "X_fit_", "X_train_"}


def rows_in_words(model: Any) -> str | None:
    """Return a note on the training rows that a model's file holds.

    It is None if the file holds none, and no other fit of this method would.
    """
    parts = list(stored_parts(model))
    if held := sorted({what for part in parts for what in _held_by(part)}):
        return (
            f"The file holds the {' and '.join(held)} of training rows, since the model predicts "
            "from them. It holds no ids. Share it only with those who may see the data."
        )
    if any(isinstance(part, AutoRanker) for part in parts):
        return "AutoRanker may choose a member that holds training rows. This time it chose none."
    return None


def _held_by(part: Any) -> Iterator[str]:
    if isinstance(part, TrainingRows) or (isinstance(part, Serialisable) and part.holds_rows()):
        yield from (_FEATURES, _RANKINGS)
    elif isinstance(part, Forest):
        yield _RANKINGS
    elif isinstance(part, ExpectedCosts) and part.forest is not None:
        yield from (_FEATURES, "costs")
    elif isinstance(part, Utilities) and part.landmarks is not None:
        yield _FEATURES
    elif _SKLEARNS_ROWS & set(getattr(part, "__dict__", ())):
        yield from (_FEATURES, _RANKINGS)
