"""The segments into which a model sorts the people, described by counts."""

from dataclasses import dataclass, replace

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.features import describe
from wekalr.inference.segment import Segments, find_segments
from wekalr.rankings.encodings import usable_rows
from wekalr.reports.survey.findings.answers import LEAST_PEOPLE, Answers
from wekalr.reports.survey.findings.grouping import grouping_by
from wekalr.reports.survey.findings.means import (
    Means,
    count_answers,
    count_units,
    is_clear,
    means_of,
    z_of_sums,
)

_MOST_CHOSEN = 5  # more would not fit on a page
_MOST_GROUPS = 20


@dataclass(frozen=True)
class Companion:
    """A value of a column whose holders are in a segment more often than the others."""

    column: str
    value: str
    share_of_holders: float
    share_of_others: float
    n_holders: int  # answers
    z: float


@dataclass(frozen=True, eq=False)
class Segment:
    number: int
    share: float  # of the answers, for which it is the likeliest
    n_answers: int
    standings: Means  # NaN for an item that too few of it saw
    companions: list[Companion]  # the clear ones, one for each column, and the clearest first


@dataclass(frozen=True, eq=False)
class SegmentFindings:
    model: Segments
    shown: list[Segment]  # those that have enough people
    was_asked_for: bool
    has_columns: bool


def sort_into_segments(data: Dataset, answers: Answers, n: int | str, seed: int) -> SegmentFindings:
    model = find_segments(data, n, seed, _MOST_CHOSEN)
    likeliest = model.membership[usable_rows(data.rankings, data.weights)].argmax(axis=1)
    is_member = likeliest[:, None] == np.arange(len(model.shares))
    people = answers.people
    columns = [
        name
        for name, column in answers.own_columns.items()
        if describe(column, name).kind != "text"
    ]
    companions = _companions(answers, columns, is_member) if len(model.shares) > 1 else [[]]
    shares = people.weights @ is_member / people.weights.sum()
    n_answers = count_answers(is_member, people)
    shown = []
    for index in np.flatnonzero(count_units(is_member, people) >= LEAST_PEOPLE):
        means = answers.means(answers.standings, is_member[:, index])
        means = replace(means, values=np.where(means.n_units >= LEAST_PEOPLE, means.values, np.nan))
        shown.append(
            Segment(int(index) + 1, shares[index], int(n_answers[index]), means, companions[index])
        )
    return SegmentFindings(model, shown, n != "auto", bool(columns))


def _companions(answers: Answers, columns: list[str], is_member: Array) -> list[list[Companion]]:
    """The model has not seen the columns, so these tests are as good as on any fixed groups."""
    found: list[list[Companion]] = [[] for _ in is_member.T]
    for name in columns:
        grouping = grouping_by(answers.data.X[name], answers.people, _MOST_GROUPS)
        if len(grouping.names) < 2:
            continue
        has_value = grouping.codes >= 0
        people = answers.people.take(has_value)
        holds = grouping.codes[has_value, None] == np.arange(len(grouping.names))
        holding = holds - people.weights @ holds / people.weights.sum()
        n_tests = len(columns) * is_member.shape[1] * len(grouping.names)
        for index, members in enumerate(is_member[has_value].T[:, :, None]):
            z = z_of_sums(
                holding * (members - people.weights @ members / people.weights.sum()), people
            )
            # The share of a few people would give their answers away.
            z[count_units(holds & members, people) < LEAST_PEOPLE] = 0
            best = int(z.argmax())
            if is_clear(z[best], n_tests):
                sides = np.column_stack([holds[:, best], ~holds[:, best]])
                shares = means_of(members * np.ones(2), sides, people)
                value = grouping.names[best]
                found[index].append(
                    Companion(
                        name,
                        value,
                        shares.values[0],
                        shares.values[1],
                        int(shares.n_answers[0]),
                        z[best],
                    )
                )
    return [sorted(each, key=lambda companion: -companion.z) for each in found]
