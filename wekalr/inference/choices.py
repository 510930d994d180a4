"""Rankings as a series of choices: each label or tied set is chosen ahead of those it precedes.

That is the exact Plackett-Luce likelihood of any ranks. For partial orders it is a composite one,
which needs sandwich errors.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.sparse.csgraph import connected_components

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.row_info import RowInfo, is_weighted
from wekalr.errors import DataError, listed
from wekalr.rankings import encodings

NEVER_LOSES = "never loses"
NEVER_WINS = "never wins"
MEETS_NO_OTHER = "meets no other"
_FEW_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Choices:
    labels: list[str]  # those that can be estimated
    set_aside: dict[str, str]  # the others, each with the cause
    rows: Array  # for each line of `ranks`, the dataset's row
    ranks: Array
    row_info: RowInfo  # of each line, with the lines of one row as a group

    @cached_property
    def orderings(self) -> Array:
        return encodings.orderings_of(self.ranks)

    @cached_property
    def needs_sandwich(self) -> bool:
        row_info = self.row_info
        return row_info.groups is not None or is_weighted(row_info.person_weights)

    @property
    def notes(self) -> list[str]:
        causes = dict.fromkeys(self.set_aside.values())
        return [
            f"Set aside, with no finite estimate, as each {cause}: "
            f"{listed((x for x in self.set_aside if self.set_aside[x] == cause), 20)}."
            for cause in causes
        ]


def choices_of(data: Dataset, kept: Array) -> Choices:
    """Return the choices of the rows that a mask keeps."""
    rows = np.flatnonzero(kept & encodings.usable_rows(data.rankings, data.weights))
    if not len(rows):
        raise DataError(f"no row of {data.name} that can be used orders a pair of labels")
    y = data.rankings[rows]
    is_kept, set_aside = _estimable(_who_beats_whom(y), data.labels)
    row_info = data.row_info
    has_partial = False
    ranks = y
    if y.ndim == 3:
        ranks, sources = lines_of(y[:, is_kept][:, :, is_kept])
        rows = rows[sources]
        has_partial = len(np.unique(sources)) < len(sources)
    elif set_aside:
        ranks = encodings.dense_ranks(y[:, is_kept])
    if y.ndim == 3 or set_aside:
        useful = encodings.orders_a_pair(ranks)
        rows = rows[useful]
        ranks = ranks[useful]
    if has_partial and row_info.groups is None:  # with counts, this errs on the safe side
        row_info = replace(row_info, groups=np.arange(len(row_info)))
    labels = list(compress(data.labels, is_kept))
    return Choices(labels, set_aside, rows, ranks, row_info.take(rows))


def _who_beats_whom(y: Array) -> Array:
    """Return which labels beat which in some row. The first rows mostly connect them all."""
    for rows in (y[:_FEW_ROWS], y):
        beats = encodings.preference_totals(rows, np.ones(len(rows))) > 0
        if connected_components(beats, connection="strong")[0] == 1:
            break
    return beats


def lines_of(preferences: Array) -> tuple[Array, Array]:
    """Return lines of ranks, and their rows. A partial order gets a line for each choice."""
    ranks, exact = encodings.to_ranks(preferences)
    rows, chosen = np.nonzero(preferences.any(axis=2) & ~exact[:, None])
    lines = np.where(preferences[rows, chosen], 2.0, np.nan)
    lines[np.arange(len(rows)), chosen] = 1
    return np.vstack([ranks[exact], lines]), np.concatenate([np.flatnonzero(exact), rows])


def _estimable(beats: Array, labels: list[str]) -> tuple[Array, dict[str, str]]:
    """Return a mask of the labels with finite worths, and the cause for each of the others.

    Worths are finite only among labels that each beat every other, through some chain.
    """
    is_kept = np.ones(len(labels), bool)
    set_aside = {}
    while True:
        wins = beats @ is_kept
        loses = is_kept @ beats
        if not (odd := is_kept & ~(wins & loses)).any():
            break
        for label in np.flatnonzero(odd):
            cause = NEVER_LOSES if wins[label] else NEVER_WINS if loses[label] else MEETS_NO_OTHER
            set_aside[labels[label]] = cause
        is_kept &= ~odd
    if not is_kept.any():
        raise DataError("no two rankings disagree, so no label has a finite worth")
    names = np.array(labels, object)[is_kept]
    among = beats[np.ix_(is_kept, is_kept)]
    for kind, relation in (
        ("weak", "are never compared with"),
        ("strong", "only ever win, or only lose, against"),
    ):
        count, parts = connected_components(among, connection=kind)
        if count > 1:
            one = listed(names[parts == parts[0]])
            others = listed(names[parts != parts[0]])
            raise DataError(
                f"the labels {one} {relation} {others}, so no one scale holds both sets. Estimate "
                "each set by itself"
            )
    return is_kept, set_aside
