"""From the outputs of subset models to rankings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekalr._utils.types import Array
from wekalr.rankings.aggregation import check_method, solve
from wekalr.rankings.encodings import ranks_by_score

DECODINGS = ("hard", "kendall", "spearman", "match")


@dataclass(frozen=True)
class SubsetOutput:
    """What one subset's model says about some rows."""

    orderings: Array  # (classes, k)
    classes: Array  # (rows,)
    probabilities: Array | None = None  # (rows, classes)

    def distribution(self, soft: bool = True) -> Array:
        """The probabilities, or one whole vote for the predicted class."""
        if soft and self.probabilities is not None:
            return self.probabilities
        return np.asarray(self.classes[:, None] == np.arange(len(self.orderings)), dtype=float)


def check_decoding(decoding: str, method: str, n_labels: int, sizes: Sequence[int]) -> None:
    # Kendall's loss aggregates pairs, and Spearman's only sorts, whatever k is.
    solved = {"kendall": [2], "spearman": [n_labels]}.get(decoding, sizes)
    check_method(method, n_labels, solved)


def decode(
    outputs: Sequence[SubsetOutput], n_rows: int, n_labels: int, decoding: str, method: str
) -> Array:
    """Ranks from the outputs of the subsets that cast a vote."""
    if not outputs:
        return ranks_by_score(np.zeros((n_rows, n_labels)))
    if decoding in ("kendall", "spearman"):
        pairwise = pairwise_probabilities(outputs, n_rows, n_labels)
        return decode_pairwise(pairwise, decoding, method)
    votes = []
    for k in sorted({output.orderings.shape[1] for output in outputs}):
        alike = [output for output in outputs if output.orderings.shape[1] == k]
        if decoding == "hard":
            block = np.stack([output.orderings[output.classes] for output in alike], axis=1)
            weights = np.ones(block.shape[:2])
        else:
            every_class = np.concatenate([output.orderings for output in alike])
            block = np.broadcast_to(every_class, (n_rows, *every_class.shape))
            weights = np.hstack([output.distribution() for output in alike])
        votes.append((block, weights))
    return solve(votes, n_labels, method)


def pairwise_probabilities(
    outputs: Sequence[SubsetOutput], n_rows: int, n_labels: int, soft: bool = True
) -> Array:
    """P(a precedes b), averaged over the subsets that hold both; ½ if none does, 0 for a = b."""
    totals = np.zeros((n_labels, n_labels, n_rows))
    counts = np.zeros((n_labels, n_labels, 1))
    for output in outputs:
        labels, positions = np.sort(output.orderings[0]), np.argsort(output.orderings, axis=1)
        precedes = (positions[:, :, None] < positions[:, None, :]).astype(float)
        block = (labels[:, None], labels)
        totals[block] += np.einsum("nc,cab->abn", output.distribution(soft), precedes)
        counts[block] += 1
    np.divide(totals, counts, out=totals, where=counts > 0)
    totals[counts[..., 0] == 0] = 0.5
    totals[np.diag_indices(n_labels)] = 0
    return np.ascontiguousarray(totals.transpose(2, 0, 1))


def decode_pairwise(pairwise: Array, loss: str, method: str) -> Array:
    """The ranks of least expected Kendall or Spearman loss."""
    if loss == "spearman":
        return ranks_by_score(pairwise.sum(axis=2))
    first, second = np.triu_indices(pairwise.shape[1], 1)
    margins = np.round(pairwise[:, first, second] - pairwise[:, second, first], 12)
    pairs = np.stack([first, second], axis=1).astype(np.int16)
    block = np.where(margins[:, :, None] >= 0, pairs, pairs[:, ::-1])
    return solve([(block, np.abs(margins))], pairwise.shape[1], method)
