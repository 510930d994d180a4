"""Whether a paper's conclusions hold, judged by paired differences on the same folds."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from wekalr.errors import counted
from wekalr.evaluation.gaps import Gap
from wekalr.reports.blocks import ReportTable, Section, listed
from wekalr.studies.report.scores import Scores

HOLDS = "holds"
FAILS = "does not hold"
INCONCLUSIVE = "inconclusive"
NOT_TESTED = "not tested"
_BY_SIDE = {1: HOLDS, -1: FAILS, 0: INCONCLUSIVE}
_METHOD = (
    "A conclusion is judged by paired differences on the folds and datasets where both methods "
    "ran. Their standard error has Nadeau and Bengio's correction where the folds share training "
    "rows, and concerns these datasets alone. "
    '"Inconclusive" is a gap within its 95% interval. To refute a conclusion, a gap must also pass '
    "Bonferroni's correction for the number of gaps examined."
)


@dataclass(frozen=True)
class Verdict:
    claim: str
    scope: str
    outcome: str = NOT_TESTED
    evidence: str = ""


def is_best(
    claim: str, scope: str, scores: Scores, metrics: Sequence[str], expected: Collection[str]
) -> Verdict:
    """Judge whether, in every metric, each other method is behind one of those expected to lead."""
    duels: list[tuple[str, str, dict[str, Gap]]] = []
    for metric in metrics if len(scores) else ():
        folds = scores.per_fold(metric)
        for rival in folds.columns.difference(list(expected)):
            gaps = {n: scores.mean_gap(folds[n] - folds[rival]) for n in expected if n in folds}
            if met := {name: gap for name, gap in gaps.items() if gap is not None}:
                duels.append((metric, rival, met))
    if not duels:
        return Verdict(claim, scope)

    def standing(gap: Gap) -> tuple[int, float]:
        return 1 if gap.side() > 0 else gap.side(n_tests=len(duels)), gap.mean

    answers = [
        (*max((standing(gap), name) for name, gap in sorted(met.items())), metric, rival, met)
        for metric, rival, met in duels
    ]
    (side, _), name, metric, rival, met = min(answers, key=lambda answer: answer[0])
    folds = scores.per_fold(metric)
    sets = counted(len(scores.gaps(folds[name] - folds[rival])), "dataset")
    which = "The narrowest lead" if side > 0 else "The worst gap"
    evidence = f"{which} is {name} minus {rival} in {metric}, on {sets}: {met[name]}."
    return Verdict(claim, scope, _BY_SIDE[side], evidence)


def loses_little(
    claim: str, scope: str, scores: Scores, changes: list[pd.Series], tolerance: float
) -> Verdict:
    """Judge whether some differences of two methods cost at most this on average."""
    gap = scores.mean_gap(pd.concat(changes, axis=1).mean(axis=1)) if changes else None
    if gap is None:
        return Verdict(claim, scope)
    cases = [case.mean for change in changes for case in scores.gaps(change).values()]
    evidence = (
        f"The mean change is {gap}; the worst of {counted(len(cases), 'case')} is "
        f"{min(cases):+.3f}."
    )
    return Verdict(claim, scope, _BY_SIDE[gap.side(of=-tolerance)], evidence)


def conclusions(verdicts: list[Verdict]) -> Section:
    tested = [verdict for verdict in verdicts if verdict.outcome != NOT_TESTED]
    rows = [(v.claim, v.scope, v.outcome, v.evidence) for v in tested]
    frame = pd.DataFrame(rows, columns=["conclusion", "scope", "verdict", "evidence"])
    claims = {verdict.claim for verdict in tested}
    untested = dict.fromkeys(f'"{v.claim}"' for v in verdicts if v.claim not in claims)
    note = (
        f"These results are too few for {listed(list(untested))}: not tested." if untested else ""
    )
    return Section(
        "The paper's conclusions", [ReportTable("conclusions", "Verdicts", frame, _METHOD)], note
    )


def tally(verdicts: list[Verdict]) -> str:
    counts = Counter(verdict.outcome for verdict in verdicts)
    if not (total := len(verdicts) - counts[NOT_TESTED]):
        return "These results are too few to test any of the paper's conclusions."
    parts = [f'{counts[o]} "{o}"' for o in (HOLDS, INCONCLUSIVE, FAILS) if counts[o]]
    return f"Of {counted(total, 'verdict')} on the paper's conclusions, we have {listed(parts)}."
