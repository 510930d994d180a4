"""How often each item is ahead of each other one."""

from dataclasses import dataclass

import numpy as np

from wekalr._utils.types import Array
from wekalr.reports.survey.findings.answers import Answers
from wekalr.reports.survey.findings.means import count_answers, count_units, is_clear, z_of_sums

# A majority that could be chance is worth a mention only with so many people, and such a margin.
_LEAST_FOR_A_MAJORITY = 30
_LEAST_MARGIN = 0.03


@dataclass(frozen=True, eq=False)
class Pairs:
    """Arrays of shape (items, items), for the item of the row against that of the column."""

    ahead: Array  # a share of the answers that have both; NaN if those are too few to show
    n_answers: Array
    n_units: Array
    z: Array  # of being ahead more often than behind
    alpha: float

    @property
    def n_shown(self) -> int:
        return int(np.isfinite(self.ahead).sum()) // 2

    @property
    def clearly_beats(self) -> Array:
        return is_clear(self.z, self.n_shown, self.alpha)

    def widest_of(self, among: Array) -> tuple[int, int]:
        """Return the winner and the loser with the widest margin, among the pairs of a mask."""
        margins = np.where(among, self.ahead - self.ahead.T, -np.inf)
        winner, loser = np.unravel_index(margins.round(12).argmax(), margins.shape)
        return int(winner), int(loser)

    def against(self, scores: Array, is_above: Array) -> Array:
        """Return where an item beats one of a higher score, and the win or the gap is clear."""
        is_lower = np.subtract.outer(scores, scores) < -1e-12
        margins = self.ahead - self.ahead.T
        has_majority = (margins > _LEAST_MARGIN) & (self.n_units >= _LEAST_FOR_A_MAJORITY)
        return np.asarray(is_lower & (self.clearly_beats | (has_majority & is_above.T)))


def count_pairs(answers: Answers, alpha: float) -> Pairs:
    people = answers.people
    items = np.flatnonzero(answers.shown)
    shape = (len(items), len(items))
    pairs = Pairs(
        np.empty(shape), np.empty(shape, int), np.empty(shape, int), np.empty(shape), alpha
    )
    for row, item in enumerate(items.tolist()):
        is_ahead, is_behind = answers.against_each(item)
        has_both = answers.has[:, [item]] & answers.has[:, items]
        pairs.n_answers[row] = count_answers(has_both, people)
        pairs.n_units[row] = count_units(has_both, people)
        is_shown = (pairs.n_units[row] >= answers.least_people) & (items != item)
        totals = np.where(is_shown, people.weights @ has_both, np.nan)
        pairs.ahead[row] = people.weights @ is_ahead[:, items] / totals
        votes = is_ahead[:, items].astype(float) - is_behind[:, items]
        pairs.z[row] = is_shown * z_of_sums(votes, people)
    return pairs
