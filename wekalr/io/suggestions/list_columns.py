"""What separates the labels in a column of lists, and whether the lists are rankings."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise

from wekalr.data.features import folded
from wekalr.io import headers, ranking_text
from wekalr.io.formats.tables import cells
from wekalr.io.layouts.lists import BRACKETS, Syntax, syntax_with
from wekalr.io.raw_table import Column
from wekalr.io.suggestions.sample import Sample, hardly_repeat
from wekalr.io.suggestions.vocabulary import speaks_of_ranking

USUAL_SEPARATORS = (";", "|", ",", "\n", "->", "→")
_MOST_LABELS_IN_PROSE = 30  # between other separators, more names are just the words of a text


@dataclass(frozen=True)
class Lists:
    separator: str | None
    may_be_rankings: bool
    are_surely_labels: bool


def usual_separator(texts: Sequence[str], declared: Collection[str], is_ours: bool) -> str | None:
    """Return the one under which the cells name the same labels most often. None is a>b=c."""
    chains = Syntax(declared=declared)
    is_escaped = any("\\" in text for text in texts)
    if is_ours and is_escaped:
        return None
    has_chains = any(">" in text.replace("->", "") for text in texts)
    separators = list(USUAL_SEPARATORS)
    if is_ours and not has_chains and has_fixed_order(map(chains.names, texts)):
        separators = [",", "\n"]  # wekalr writes a|b for a tie, in the labels' order
    if all(map(BRACKETS.fullmatch, texts)):
        separators.append(" ")
    present = [each for each in separators if any(each in text for text in texts)]
    if ";" in present and all(text.endswith(";") for text in texts):
        return ";"  # as Microsoft Forms writes, whatever the items hold
    candidates = [syntax_with(each, texts, ()) for each in present]
    if has_chains or is_escaped or not {";", "|"}.intersection(present):
        candidates.insert(0, chains)
    known = set(map(folded, declared))

    def merit(syntax: Syntax) -> tuple[float, bool]:
        names = [folded(name) for text in texts for name in syntax.names(text)] or [""]
        splits = len(names) > len(texts)
        if known:
            return sum(name in known for name in names) / len(names), splits
        return len(names) / len(set(names)), splits

    return max(candidates, key=merit).separator


def has_fixed_order(lists: Iterable[Sequence[str]]) -> bool:
    """Return whether one order fits them all, as it does boxes that were ticked."""
    order = TopologicalSorter[str]()
    for items in lists:
        for before, after in pairwise(dict.fromkeys(items)):
            order.add(after, before)
    try:
        order.prepare()
    except CycleError:
        return False
    return True


def lists_in(sample: Sample, column: Column) -> Lists | None:
    """Return what the column's lists are like; None if it holds none."""
    options = sample.options
    written = [text for text in sample.texts(column) if text and not cells.is_number(text)]
    if options.notation == "letters" and not any(">" in text for text in written):
        return None
    texts = list(filter(None, ranking_text.from_notation(written, options.notation)))
    distinct = list(dict.fromkeys(texts))
    if options.list_separator is not None:
        return _lists_with(sample, column, texts, options.list_separator)
    if any(re.search("[>;,|\n→]|^\\[", text) for text in distinct):
        separator = usual_separator(distinct, (), headers.is_ranking(column.header))
        return _lists_with(sample, column, texts, separator)
    # Any other separator is only ever suggested.
    between = Counter(re.findall(r"\s*[^\w\s]+\s*| \w+ ", "".join(distinct)))
    for separator in [*(text for text, _ in between.most_common(2)), " "]:
        names = {name for text in distinct for name in text.split(separator)}
        is_common = 2 * sum(separator in text for text in distinct) > len(distinct)
        are_labels = len(names) <= _MOST_LABELS_IN_PROSE and not any(map(str.isdigit, names))
        if (
            is_common
            and are_labels
            and _lists_with(sample, column, texts, separator).may_be_rankings
        ):
            return Lists(separator, may_be_rankings=True, are_surely_labels=False)
    return None


def _lists_with(sample: Sample, column: Column, texts: list[str], separator: str | None) -> Lists:
    """Return how much the texts look like rankings, if they are split at this separator."""
    distinct = list(dict.fromkeys(texts))
    syntax = syntax_with(separator, distinct, ())
    names_in = {text: list(map(folded, syntax.names(text))) for text in distinct}
    mentions = Counter(chain(*names_in.values()))
    sets = Counter(frozenset(names_in[text]) for text in texts)
    usual, n_usual = max(sets.items(), key=lambda each: each[1], default=(frozenset(), 0))
    are_whole = 2 * n_usual > len(texts) and len(usual) > 1
    is_asked_for = sample.options.describes_rankings
    says_so = is_asked_for or speaks_of_ranking(f"{column.header} {column.question}")

    are_chains = separator is None and 2 * sum(map(ranking_text.is_chain, texts)) > len(texts)
    if not are_chains:
        recur = are_whole or mentions.total() >= 2 * len(mentions)
        vary = not has_fixed_order(names_in.values())
        are_arrangements = vary and hardly_repeat(list(names_in.values()))
        may_be_rankings = recur and are_arrangements and not sample.options.notation
        return Lists(separator, may_be_rankings, may_be_rankings and (are_whole or says_so))

    # Values like A>G, and text with a <TAG>, only look like rankings.
    recur = len(distinct) < 3 or mentions.total() > len(mentions)
    is_a_path = len(distinct) == 1 < len(texts)  # like home>garden in every row
    are_sure = recur and (says_so or (are_whole and not is_a_path))
    is_amid_arff = sample.table.default_target not in (None, column)
    if is_amid_arff or sample.options.notation == "spaces":
        are_sure &= are_whole and len(usual) == len(mentions)
    return Lists(None, recur, are_sure)
