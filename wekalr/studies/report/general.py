"""The report of any study: findings, comparisons, and scores as labels go missing."""

from collections.abc import Iterator
from itertools import combinations

from wekalr.errors import counted
from wekalr.evaluation import statistics
from wekalr.reports.blocks import (
    Report,
    Section,
    listed,
    number,
    p_value,
    percent,
    slug,
)
from wekalr.studies.definition.readings import AS_WRITTEN
from wekalr.studies.report.comparison import SideBySide
from wekalr.studies.report.scores import Scores

_MOST_PAIRS = 4


def report(scores: Scores) -> Report:
    parts = list(_parts(scores, scores.levels))
    first = parts[0][1]
    findings = [*_leader(first), *_tests(first), *_pairs_apart(first), *_against_baseline(first)]
    if len(parts) > 1:
        findings[:1] = [f"These findings are for {parts[0][0].lower()}. {' '.join(findings[:1])}"]
        findings += [f"{parts[-1][0]}: {sentence}" for sentence in _leader(parts[-1][1])]
    sections = [part.section(title, folded=index > 0) for index, (title, part) in enumerate(parts)]
    return Report(findings, first.diagram() or first.score_plot(), sections)


def reading_title(reading: str, scores: Scores) -> str:
    """Return a reading's name in words, or nothing if the data was only read as written."""
    return "" if scores.values("reading") == [AS_WRITTEN] else reading.replace("-", " ")


def _parts(scores: Scores, levels: list[float]) -> Iterator[tuple[str, SideBySide]]:
    for level in levels:
        deleted = f"{percent(level)} of labels deleted" if len(scores.levels) > 1 else ""
        for reading, part in scores.where(drop_labels=level).by("reading"):
            which = "no labels deleted" if deleted and not level else deleted
            title = ", ".join(filter(None, [reading_title(reading, scores), which])) or "results"
            yield title.capitalize(), SideBySide(part, slug(reading, deleted))


def further_levels(scores: Scores) -> list[Section]:
    """Return sections on the higher shares of deleted labels, for a paper that has only one."""
    return [part.section(title, folded=True) for title, part in _parts(scores, scores.levels[1:])]


def _leader(part: SideBySide) -> Iterator[str]:
    lead = part.scores.lead
    grid = part.scores.grid(lead).dropna(axis=1)
    if grid.shape[1] == 1:
        yield f"The mean {lead} of {grid.columns[0]} is {number(grid.mean().iloc[0])}."
    elif grid.shape[1] > 1:
        ranks = statistics.ranks(part.scores.sign(lead) * grid).mean()
        means = grid.mean()
        leaders = statistics.best(-ranks)
        has = "has" if len(leaders) == 1 else "share"
        if len(grid) == 1:
            sentence = f"{listed(leaders)} {has} the best {lead}, {number(means[leaders[0]])}"
        else:
            sentence = f"{listed(leaders)} {has} the best mean rank in {lead}, {ranks.min():.2f}"
        if len(others := ranks.drop(leaders)):
            next_best = statistics.best(-others)
            figure = number(means[next_best[0]]) if len(grid) == 1 else f"{others.min():.2f}"
            follow = "follows" if len(next_best) == 1 else "follow"
            sentence += f"; {listed(next_best)} {follow} with {figure}"
        yield f"Of {counted(grid.shape[1], 'method')}, {sentence}."


def _tests(part: SideBySide) -> Iterator[str]:
    if (tests := part.tests) is None:
        return
    name = "Nemenyi's test"
    pair_tests = tests.nemenyi
    if tests.friedman_p is None:
        name = "Wilcoxon's test"
        pair_tests = tests.wilcoxon
    leader, *others = tests.mean_ranks.index
    if tests.n_datasets < pair_tests.datasets_needed:
        yield part.no_power(name, pair_tests)
    elif tests.friedman_p is None:
        verb = "tells" if pair_tests.differ(leader, others[0]) else "does not tell"
        yield f"{name} {verb} the two apart ({p_value(pair_tests.p_values.at[leader, others[0]])})."
    elif not pair_tests.allowed:
        yield f"Friedman's test finds no difference between them ({p_value(tests.friedman_p)})."
    else:
        behind = [other for other in others if pair_tests.differ(leader, other)]
        yield (
            f"Friedman's test finds that the methods differ ({p_value(tests.friedman_p)}), and "
            f"{name} puts {leader} ahead of {listed(behind) or 'no single one'}."
        )


def _pairs_apart(part: SideBySide) -> Iterator[str]:
    """Yield the pairs that Wilcoxon's test tells apart, which Friedman's can miss."""
    if (tests := part.tests) is None or tests.friedman_p is None:
        return
    pairs = combinations(tests.mean_ranks.index, 2)
    if apart := [f"{a} from {b}" for a, b in pairs if tests.wilcoxon.differ(a, b)]:
        named = listed(apart) if len(apart) <= _MOST_PAIRS else f"{len(apart)} pairs apart"
        yield f"Wilcoxon's test with Holm's correction tells {named}."


def _against_baseline(part: SideBySide) -> Iterator[str]:
    marks = part.marks(part.scores.lead)
    if tested := int(marks.count().sum()):
        yield (
            f"In {counted(tested, 'comparison')} with another method on one dataset, "
            f"{part.scores.baseline_label()} is significantly better in {(marks < 0).sum().sum()} "
            f"and significantly worse in {(marks > 0).sum().sum()}."
        )
