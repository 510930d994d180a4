"""Phrases that several parts of the page share."""

from collections.abc import Iterable

from wekalr._utils.types import Array
from wekalr.errors import counted
from wekalr.plots.uncertainty import MOST_SHOWN
from wekalr.reports.blocks import listed, quoted
from wekalr.reports.survey.findings.survey import Findings
from wekalr.reports.survey.sections.figures import percent

_MOST_NAMED = 5


def some_of(names: Iterable[str], noun: str, last: str = "and") -> str:
    """Return the first few names, and the number of the others."""
    texts = list(map(quoted, names))
    if len(texts) > _MOST_NAMED + 1:
        texts[_MOST_NAMED:] = [counted(len(texts) - _MOST_NAMED, f"more {noun}")]
    return listed(texts, last)


def answers_with(findings: Findings, n_answers: int, what: str) -> str:
    """Return what a share is a share of."""
    answers = f"the {counted(n_answers, 'answer')}"
    if n_answers == findings.overview.n_answers:
        return answers
    return f"{answers} with {what}"


def standing_name(findings: Findings) -> str:
    return "mean place" if findings.overview.common_size else "share of other items beaten"


def head_to_head(findings: Findings, winner: int, loser: int) -> str:
    """Return a clause with all three shares of a pair."""
    pairs = findings.pairs
    ahead = pairs.ahead[winner, loser]
    behind = pairs.ahead[loser, winner]
    decimals = int(percent(ahead) == percent(behind))
    names = [quoted(findings.names[item]) for item in (winner, loser)]
    shares = [
        f"{percent(ahead, decimals)} put {names[0]} ahead of {names[1]}",
        f"{percent(behind, decimals)} put it behind",
    ]
    if (neither := 1 - ahead - behind) > 1e-9:
        shares.append(f"{percent(neither, decimals)} put neither ahead")
    base = answers_with(findings, pairs.n_answers[winner, loser], "both")
    return f"of {base}, {listed(shares)}"


def against_the_order(findings: Findings, reversed_pairs: Array, measure: str) -> list[str]:
    """Return sentences on the pairs that go against the order by a measure, if there are any."""
    n_pairs = int(reversed_pairs.sum())
    if not n_pairs:
        return []
    winner, loser = findings.pairs.widest_of(reversed_pairs)
    lower = f"{quoted(findings.names[winner])} is below {quoted(findings.names[loser])}"
    sentences = [f"By {measure}, {lower}, and yet {head_to_head(findings, winner, loser)}."]
    if n_pairs > 1:
        sentences.append("Other pairs go against that order too.")
    return sentences


def limit_of_figure(findings: Findings) -> list[str]:
    if len(findings.names) <= MOST_SHOWN:
        return []
    return [f"The figure has the first {MOST_SHOWN} items."]
