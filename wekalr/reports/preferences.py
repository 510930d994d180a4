"""The parts of a survey's report that say what people prefer, and who differs."""

from collections import Counter
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset
from wekalr.data.features import describe
from wekalr.data.row_info import RowInfo, is_weighted
from wekalr.data.summary import pairwise_shares, summarise
from wekalr.errors import DataError, as_flags, counted
from wekalr.evaluation.statistics import ALPHA, holm
from wekalr.inference.worth import Worths, estimate_worths, values_by
from wekalr.plots import explaining, uncertainty
from wekalr.rankings import encodings
from wekalr.reports.blocks import Plot, ReportTable, Section, listed, p_value, quoted, share_of

_LEAST_GROUP, _MOST_VALUES = 5, 8  # people, so that nobody's own answer shows; and values to try
_RANGE = "95% interval"
_WORTH = "worth, in %"


def what_was_read(data: Dataset) -> Section:
    facts = summarise(data)
    people = data.row_info
    kinds = Counter(feature["type"] for feature in facts["features"])
    words = {
        "numeric": "with numbers",
        "nominal": "with categories",
        "date": "with dates",
        "text": "of free text",
    }
    rows = {
        "items": listed(data.labels),
        "rows": ", ".join(
            f"{n:,} {kind.replace('_', ' ')}" for kind, n in facts["rankings"].items() if n
        ),
        "other columns": ", ".join(f"{n} {words[kind]}" for kind, n in kinds.items()) or "none",
        "weights": "yes, in every figure" if is_weighted(people.each_weight) else "none",
        # The last note may show a row.
        "inferred": " ".join(as_flags(x) for x in data.notes if not x.startswith("line "))
        or "nothing",
    }
    whose = "" if people.groups is None else f", from {people.n_units:,} people or groups"
    opening = (
        f"The data holds {counted(people.size, 'ranking')} of {len(data.labels)} items{whose}."
    )
    frame = pd.DataFrame(rows.items(), columns=["what", "found"])
    return Section("What was read", [ReportTable("read", "", frame)], opening)


def _with_intervals(table: pd.DataFrame, name: str) -> pd.DataFrame:
    share, low, high = table.to_numpy().T
    ranges = [f"{share_of(a)} to {share_of(b)}" for a, b in zip(low, high, strict=True)]
    return pd.DataFrame({"item": table.index, name: map(share_of, share), _RANGE: ranges})


def _sorted(found: Worths) -> pd.DataFrame:
    return found.table[["worth", "low", "high"]].sort_values(
        "worth", ascending=False, kind="stable"
    )


def overall_order(data: Dataset) -> Section:
    title = "The overall order"
    try:
        found = estimate_worths(data)
    except DataError as error:
        return Section(title, [], f"No overall order can be estimated: {error}.")
    table, sure = _sorted(found), found.differences.index[found.differences["p"] < ALPHA]
    first, second = table.index[:2]
    lead = found.differences.loc[tuple(sorted((first, second), key=data.labels.index))]
    if not len(sure):
        opening = (
            "The data shows no overall preference: all differences between the items could "
            "be chance."
        )
    elif abs(lead["difference"]) > stats.norm.ppf(1 - ALPHA / 2) * lead["se"]:
        opening = f"{quoted(first)} is preferred overall, clearly ahead of {quoted(second)}."
    else:
        opening = f"{quoted(first)} leads, but its lead over {quoted(second)} could be chance."
    note = (
        "An item's worth sums up all its places, by the Plackett-Luce model. Worths add up to "
        "100%, and one that is twice as high wins two times in three. The line is the range in "
        "which the true value most likely lies. "
        f"{len(sure):,} of the {counted(len(found.differences), 'pair')} of items clearly differ. "
    )
    draw = partial(
        uncertainty.intervals, series={"": table}, labels=list(table.index), x_label=_WORTH
    )
    items: list[ReportTable | Plot] = [
        Plot("worths", "Worths", draw, note + " ".join(found.notes), shrinks=True),
        ReportTable("worths", "", _with_intervals(table, "worth")),
    ]
    return Section(title, items, opening)


def _mean_and_error(values: Array, people: RowInfo) -> tuple[Array, Array]:
    mean = people.weights @ values / people.weights.sum()
    return mean, np.sqrt((people.by_unit(values - mean) ** 2).sum(axis=0)) / people.weights.sum()


def first_choices(data: Dataset) -> Section:
    first, offered = encodings.first_places(data.preferences)
    is_whole, title = offered.all(axis=1) & (data.weights > 0), "First choices"
    people = data.row_info.take(is_whole)
    first = first[is_whole]
    if people.n_units < _LEAST_GROUP:
        return Section(title, [], "Too few rankings compare all the items to count first choices.")
    share, error = _mean_and_error(first, people)
    # Wilson's interval, for as many independent people as would give that error.
    size = np.divide(
        share * (1 - share), error**2, np.full(len(share), people.effective_size), where=error > 0
    )
    z = stats.norm.ppf(1 - ALPHA / 2)
    middle, reach = (share * size + z**2 / 2), z * np.sqrt(size * share * (1 - share) + z**2 / 4)
    ends = {"low": (middle - reach) / (size + z**2), "high": (middle + reach) / (size + z**2)}
    table = pd.DataFrame({"share": share, **ends}, data.labels).clip(0, 1)
    top, second = np.argsort(-share, kind="stable")[:2]
    lead, lead_error = _mean_and_error(first[:, [top]] - first[:, [second]], people)
    opening = f"{quoted(data.labels[top])} is the first choice of {share_of(share[top])}"
    rival = f"{quoted(data.labels[second])} ({share_of(share[second])})"
    if lead[0] > z * lead_error[0]:
        opening += f", clearly more than {rival}."
    else:
        opening = (
            f"No item is clearly the commonest first choice. {opening}, and {rival} may "
            "as well lead."
        )
    note = (
        f"Of the {counted(people.size, 'ranking')} that compare all the items. Tied items "
        "share the place."
    )
    frame = _with_intervals(
        table.sort_values("share", ascending=False, kind="stable"), "first choice of"
    )
    return Section(title, [ReportTable("first", "", frame, note)], opening)


def who_beats_whom(data: Dataset) -> Section:
    shares, m, clear = pairwise_shares(data), len(data.labels), []
    bar, everybody = ALPHA / (m * (m - 1)), data.row_info
    for a, b in np.argwhere(np.nan_to_num(shares) > 0.5):
        preferences = encodings.to_preferences(_pair(data, a, b))
        votes = 1.0 * preferences[:, 0, 1] - preferences[:, 1, 0]
        has_vote = (votes != 0) & (data.weights > 0)
        people = everybody.take(has_vote)
        evidence = people.by_unit(votes[has_vote, None])
        lead = people.weights.sum() * (2 * shares[a, b] - 1)
        if stats.norm.sf(lead / np.sqrt((evidence**2).sum())) < bar:
            clear.append((shares[a, b], a, b))
    if clear:
        share, a, b = max(clear)
        opening = (
            f"{len(clear):,} of the {counted(m * (m - 1) // 2, 'pair')} have a clear winner. "
            "The widest "
            f"gap is that {share_of(share)} put {quoted(data.labels[a])} ahead of "
            f"{quoted(data.labels[b])}."
        )
    else:
        opening = "No item clearly beats another: every majority could be chance."
    note = "On the left is how often the item of the row is ahead of the item of the column."
    plot = Plot("pairs", "", partial(explaining.draw_preferences, data=data), note, shrinks=True)
    return Section("Who beats whom", [plot], opening)


def _pair(data: Dataset, a: int, b: int) -> Array:
    y = data.rankings[:, [a, b]]
    return y if y.ndim == 2 else y[:, :, [a, b]]


def _without_small_groups(data: Dataset, column: pd.Series) -> pd.Series:
    """Blank the values that too few people have, counting only those who gave a ranking."""
    codes = pd.factorize(column)[0]
    has_answered = encodings.usable_rows(data.rankings, data.weights)
    large = [
        code
        for code in np.unique(codes)
        if data.row_info.take(has_answered & (codes == code)).n_units >= _LEAST_GROUP
    ]
    return column.where(np.isin(codes, large))


def group_differences(data: Dataset, by: str | None) -> Section | None:
    """With no `by`, each feature with a few categories is tried, and the clearest is shown."""
    title, tried = "Who differs", {}
    if by is not None:
        column = values_by(data, by)
        tried[by] = estimate_worths(
            data, _without_small_groups(data, column) if column.nunique() <= 1000 else column
        )
    for name, column in data.X.items() if by is None else ():
        if describe(column, name).kind == "nominal" and column.nunique() <= _MOST_VALUES:
            with suppress(DataError):
                tried[name] = estimate_worths(data, _without_small_groups(data, column))
    if not tried:
        return None
    adjusted = dict(
        zip(tried, holm([found.p_value or 0.0 for found in tried.values()]), strict=True)
    )
    name = min(adjusted, key=adjusted.__getitem__)
    found, differing = tried[name], [quoted(x) for x in tried if adjusted[x] < ALPHA]
    if differing:
        opening = (
            f"People's rankings differ by {listed(differing)} "
            f"({p_value(max(p for p in adjusted.values() if p < ALPHA))})."
        )
    else:
        opening = (
            f"The data shows no difference by {listed(list(map(quoted, tried)), 'or')}: what "
            "there is could be chance."
        )
    if by is None and not differing:
        return Section(title, [], opening)
    series = {
        str(level): part.droplevel(0)[["worth", "low", "high"]]
        for level, part in found.table.groupby(level=0, sort=False, observed=True)
    }
    order = found.table["worth"].groupby(level=1).mean().sort_values(ascending=False).index
    draw = partial(uncertainty.intervals, series=series, labels=list(order), x_label=_WORTH)
    note = " ".join([f"Any group of fewer than {_LEAST_GROUP} people is left out.", *found.notes])
    frame = pd.concat(
        [_with_intervals(part, "worth").assign(group=level) for level, part in series.items()]
    )
    table = ReportTable("groups", "", frame[["group", "item", "worth", _RANGE]])
    return Section(
        title,
        [Plot("groups", f"Worths by {quoted(name)}", draw, note, shrinks=True), table],
        opening,
    )
