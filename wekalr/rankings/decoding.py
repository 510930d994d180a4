"""From the outputs of subset models, and from pairwise probabilities, to rankings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekalr._utils.batches import interruptible_batches
from wekalr._utils.threads import check_not_stopped
from wekalr._utils.types import Array
from wekalr.rankings import buckets
from wekalr.rankings.aggregation import check_method, solve
from wekalr.rankings.encodings import consensus, dense_ranks, ranks_by_score
from wekalr.rankings.pairs import even_if_unknown, outcomes_of, overall_shares
from wekalr.rankings.problems import labels_and_places

DECODINGS = ("hard", "kendall", "spearman", "match")
TIE_RULES = ("never", "best", "pivot")
MAX_LABELS_EXACT = 12  # of `ranks_from_pairs`


@dataclass(frozen=True)
class SubsetOutput:
    """What one subset's model says about some rows."""

    orderings: Array  # (classes, k)
    classes: Array  # (rows,)
    probabilities: Array | None = None  # (rows, classes)

    def take(self, rows: slice) -> "SubsetOutput":
        shares = None if self.probabilities is None else self.probabilities[rows]
        return SubsetOutput(self.orderings, self.classes[rows], shares)

    def distribution(self, soft: bool = True) -> Array:
        """Return the probabilities, or one whole vote for the predicted class."""
        if soft and self.probabilities is not None:
            return self.probabilities
        return np.asarray(self.classes[:, None] == np.arange(len(self.orderings)), dtype=float)


def check_decoding(decoding: str, method: str, n_labels: int, sizes: Sequence[int]) -> None:
    # Kendall's loss aggregates pairs, and Spearman's only sorts, whatever k is.
    sizes_to_aggregate = {"kendall": [2], "spearman": [n_labels]}.get(decoding, sizes)
    check_method(method, n_labels, sizes_to_aggregate)


def decode(
    outputs: Sequence[SubsetOutput], n_rows: int, n_labels: int, decoding: str, method: str
) -> Array:
    """Return ranks from the outputs of the subsets that cast a vote."""
    if not outputs:
        return ranks_by_score(np.zeros((n_rows, n_labels)))
    if decoding in ("kendall", "spearman"):
        pairwise = even_if_unknown(pairwise_probabilities(outputs, n_rows, n_labels))
        return by_votes(pairwise) if decoding == "spearman" else _by_kendall(pairwise, method)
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
    """Return the probability that a precedes b, averaged over the subsets that hold both.

    It is NaN if none does, and 0 for a = b.
    """
    totals = np.zeros((n_labels, n_labels, n_rows))
    counts = np.zeros((n_labels, n_labels, 1))
    for output in outputs:
        labels, positions = labels_and_places(output.orderings)
        precedes = (positions[:, :, None] < positions[:, None, :]).astype(float)
        block = (labels[:, None], labels)
        totals[block] += np.einsum("nc,cab->abn", output.distribution(soft), precedes)
        counts[block] += 1
    np.divide(totals, counts, out=totals, where=counts > 0)
    totals[counts[..., 0] == 0] = np.nan
    totals[np.diag_indices(n_labels)] = 0
    return np.ascontiguousarray(totals.transpose(2, 0, 1))


def ranks_from_pairs(pairwise: Array, ties: str) -> Array:
    """Return dense ranks from a pairwise array (see `pairs`), by one of `TIE_RULES`.

    "never" gives the highest expected Kendall's tau, and "best" the highest expected tau_x. Both
    are exact up to `MAX_LABELS_EXACT` labels, and search locally above.
    """
    n_rows, n_labels = pairwise.shape[:2]
    is_exact = n_labels <= MAX_LABELS_EXACT
    compared = (~np.isnan(pairwise)).sum(axis=2) > 1
    ahead = even_if_unknown(pairwise)
    if ties == "never" or not n_rows:
        return _by_kendall(ahead, "exact" if is_exact else "local")
    behind = ahead.transpose(0, 2, 1)
    batches = []
    margins = ahead - behind
    tied = 1 - ahead - behind
    for rows in interruptible_batches(n_rows):
        check_not_stopped()
        if ties == "pivot":
            batches.append(buckets.pivot_rows(margins[rows], compared[rows]))
        else:
            search = buckets.best_rows if is_exact else buckets.searched_rows
            batches.append(search(margins[rows], tied[rows]))
    return dense_ranks(np.concatenate(batches))


def consensus_by(ties: str, y: Array, weights: Array) -> Array:
    """Return one row of ranks for weighted rankings: their consensus, by a rule for ties."""
    if ties == "never":
        return consensus(y, weights)
    shares = overall_shares(outcomes_of(y, True), weights, y.shape[1])
    return np.asarray(ranks_from_pairs(shares, ties)[0])


def searches_locally(ties: str, n_labels: int) -> bool:
    return ties != "pivot" and n_labels > MAX_LABELS_EXACT


def by_votes(pairwise: Array) -> Array:
    """Rank the labels by their summed probabilities, which gives the least Spearman loss."""
    return ranks_by_score(even_if_unknown(pairwise).sum(axis=2))


def _by_kendall(pairwise: Array, method: str) -> Array:
    first, second = np.triu_indices(pairwise.shape[1], 1)
    margins = np.round(pairwise[:, first, second] - pairwise[:, second, first], 12)
    pairs = np.stack([first, second], axis=1).astype(np.int16)
    block = np.where(margins[:, :, None] >= 0, pairs, pairs[:, ::-1])
    return solve([(block, np.abs(margins))], pairwise.shape[1], method)
