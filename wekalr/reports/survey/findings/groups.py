"""Which groups of people rank differently, and which items they move."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wekalr.data.features import describe
from wekalr.errors import DataError, shown
from wekalr.evaluation.statistics import ALPHA, holm
from wekalr.inference.choices import choices_of
from wekalr.inference.group_test import p_of_ranking_alike
from wekalr.inference.worth import MOST_GROUPS, values_by
from wekalr.reports.survey.findings.answers import LEAST_PEOPLE, Answers
from wekalr.reports.survey.findings.grouping import Grouping, grouping_by
from wekalr.reports.survey.findings.means import Means, is_clear, z_scores

_MOST_CELLS = 1_000  # groups times items; the test's time grows with the cube of that


@dataclass(frozen=True)
class Move:
    """The two groups that are furthest apart on an item, for their sizes."""

    item: int
    fonder: int
    cooler: int
    z: float


@dataclass(frozen=True, eq=False)
class Comparison:
    column: str
    grouping: Grouping
    standings: list[Means]  # for each group; NaN for an item that too few of it saw
    moves: list[Move]  # the widest, and then the other clear ones
    p_value: float | None  # None if the answers agree too well for the test
    differs: bool = False


@dataclass(frozen=True, eq=False)
class GroupFindings:
    comparisons: list[Comparison]  # the clearest first
    was_asked_for: bool
    untested: list[str]


def compare_groups(answers: Answers, by: str | None) -> GroupFindings:
    """Compare the groups of one column; or, with no `by`, of each that is not free text."""
    if by is not None:
        comparison = _compare(answers, values_by(answers.data, by))
        if comparison is None:
            raise DataError(
                f"`by=` needs two groups in which at least {LEAST_PEOPLE} people answered, and "
                f"{shown(by)} has fewer"
            )
        differs = comparison.p_value is not None and comparison.p_value < ALPHA
        return GroupFindings([replace(comparison, differs=differs)], True, [])

    tested = []
    p_values = []
    untested = []
    for name, column in answers.own_columns.items():
        if describe(column, name).kind == "text":
            continue
        comparison = _compare(answers, column)
        if comparison is None or comparison.p_value is None:
            untested.append(name)
        else:
            tested.append(comparison)
            p_values.append(comparison.p_value)
    adjusted = [
        replace(comparison, p_value=p_value, differs=p_value < ALPHA)
        for comparison, p_value in zip(tested, holm(p_values) if tested else [], strict=True)
    ]
    adjusted.sort(key=lambda each: (each.p_value, -max((m.z for m in each.moves), default=0)))
    return GroupFindings(adjusted, False, untested)


def _compare(answers: Answers, column: pd.Series) -> Comparison | None:
    most_groups = int(np.clip(_MOST_CELLS // answers.shown.sum(), 3, MOST_GROUPS))
    grouping = grouping_by(column, answers.people, most_groups)
    if len(grouping.names) < 2:
        return None
    standings = []
    for code in range(len(grouping.names)):
        means = answers.means(answers.standings, grouping.codes == code)
        values = np.where(means.n_units >= LEAST_PEOPLE, means.values, np.nan)
        standings.append(replace(means, values=values))
    moves = _moves(standings, answers.means(answers.standings))
    return Comparison(str(column.name), grouping, standings, moves, _p_value(answers, grouping))


def _p_value(answers: Answers, grouping: Grouping) -> float | None:
    try:
        choices = choices_of(answers.of_shown_items, grouping.codes >= 0)
        return p_of_ranking_alike(choices, grouping.codes[choices.rows], "robust")
    except DataError:
        return None


def _moves(standings: list[Means], overall: Means) -> list[Move]:
    # A small group's own spread tells too little, so that of everybody is taken.
    of_one_person = (overall.influence**2).sum(axis=0) * overall.effective_size
    values = np.array([means.values for means in standings])
    variances = of_one_person / np.array([means.effective_size for means in standings])
    z = z_scores(values[:, None] - values, variances[:, None] + variances)
    moves = []
    for item in range(values.shape[1]):
        fonder, cooler = np.unravel_index(z[:, :, item].argmax(), z.shape[:2])
        if (widest := z[fonder, cooler, item]) > 0:
            moves.append(Move(item, int(fonder), int(cooler), float(widest)))
    moves.sort(key=lambda move: -round(move.z, 9))
    return moves[:1] + [move for move in moves[1:] if is_clear(np.array(move.z), values.shape[1])]
