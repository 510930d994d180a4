"""Rankings that stand in one cell: chains, and lists like ``b, a, c`` or ``['b', 'a', 'c']``."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from wekalr.data.dataset import default_labels
from wekalr.data.text_columns import natural_order
from wekalr.io import headers, limits, ranking_text
from wekalr.io.layouts.answers import BATCH, Answers, Rankings, parsed
from wekalr.io.layouts.column_types import ColumnTypes, Texts
from wekalr.io.layouts.layout import Layout, mention, no_such_column
from wekalr.io.layouts.ranks import read_ranks
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import Chain, RankingParser
from wekalr.io.raw_cells import RawCells
from wekalr.io.raw_table import Column

BRACKETS = re.compile(r"c?\((.*)\)|\[(.*)\]|\{(.*)\}", re.DOTALL)
_QUOTED = re.compile(r"""\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")[,\s]*""")
_NUMBERED = (
    re.compile(r"#?(?P<n>[0-9]{1,4})(?:st|nd|rd|th)? ?(?:[):=]|[.–-] )\s*(?P<name>.+)"),
    re.compile(r"(?P<name>.+?)\s*[:=(]\s*(?P<n>[0-9]{1,4})\)?"),
)


@dataclass(frozen=True)
class Syntax:
    separator: str | None = None  # None is that of `ranking_text`
    numbering: re.Pattern[str] | None = None  # for items like "2. Bus", which state their place
    declared: Collection[str] = ()

    def chains(self, text: str) -> list[Chain]:
        if self.separator is None:
            return ranking_text.parse(text, self.declared)
        names_at: dict[int, list[str]] = {}
        for place, item in enumerate(self.items(text), 1):
            if self.numbering and (match := self.numbering.fullmatch(item)):
                names_at.setdefault(int(match["n"]), []).append(match["name"])
            else:
                names_at.setdefault(place, []).append(item)
        return [[names_at[place] for place in sorted(names_at)]]

    def names(self, text: str) -> list[str]:
        return [name for each in self.chains(text) for tied in each for name in tied]

    def has_points(self, texts: Sequence[str]) -> bool:
        """Return whether a number beside a name is too large for a place, as in "Bus (70)"."""
        items = {item for text in texts for item in self.items(text)}
        matches = [
            match for x in items if self.numbering and (match := self.numbering.fullmatch(x))
        ]
        n_labels = len({match["name"] for match in matches})
        return any(int(match["n"]) > n_labels for match in matches)

    def items(self, text: str) -> list[str]:
        if self.separator is None:
            return self.names(text)
        if bracketed := BRACKETS.fullmatch(text):
            text = bracketed[bracketed.lastindex or 0]
        if text and not _QUOTED.sub("", text):
            return [re.sub(r"\\(.)", r"\1", a or b).strip() for a, b in _QUOTED.findall(text)]
        return [item for part in text.split(self.separator) if (item := part.strip())]


def syntax_with(separator: str | None, texts: Sequence[str], declared: Collection[str]) -> Syntax:
    """Return the syntax of some lists.

    Numbers beside the names state places if they vary; otherwise they are part of the names.
    """
    syntax = Syntax(separator, declared=declared)
    if separator is None:
        return syntax
    items = {item for text in texts for item in syntax.items(text)}
    for pattern in _NUMBERED:
        names = {match and match["name"] for match in map(pattern.fullmatch, items)}
        if None not in names and 1 < len(names) < len(items):
            return replace(syntax, numbering=pattern)
    return syntax


def list_texts(types: ColumnTypes, column: Column, options: ReadOptions) -> Texts:
    """Return each row's list, with the user's notation turned into the usual one."""
    texts = types.texts(types.blank_out(column, options.unranked_texts))
    if options.notation is None:
        return texts
    return texts.map(lambda text: ranking_text.from_notation([text], options.notation)[0])


def sample_of(types: ColumnTypes, texts: Texts) -> list[str]:
    """Return some of the different lists."""
    sample = dict.fromkeys(texts.at(types.sampled_rows))
    return list(filter(None, sample)) or list(filter(None, texts.values[:2]))


def read_lists(types: ColumnTypes, layout: Layout, options: ReadOptions) -> Rankings:
    (column,) = layout.columns
    if layout.labels and any(types.sample(column)) and not mention(types, [column], layout.labels):
        raise no_such_column(types.table, layout.labels)
    declared = layout.labels or headers.declared_labels(column.header) or []
    texts = list_texts(types, column, options)
    sample = sample_of(types, texts)
    syntax = syntax_with(layout.separator, sample, declared)
    if layout.holds != "lists":
        return read_ranks(types, _spread(types, layout, texts, syntax), options)
    return _read_names(types, layout, texts, syntax, sample[:1])


def _read_names(
    types: ColumnTypes, layout: Layout, texts: Texts, syntax: Syntax, first: list[str]
) -> Rankings:
    """Read lists of names. Undeclared labels are at first taken to be those of the `first` list."""
    declared = list(syntax.declared)
    is_usual = syntax.separator is None and not layout.is_reversed
    labels = declared or natural_order(set(chain(*map(syntax.names, first))))
    if is_usual and _are_complete(texts.values, labels):
        return replace(parsed(types, texts, labels), is_stated=layout.is_ours)

    answers = _answers_in(types, layout, texts, syntax, declared)
    if not (layout.is_ours and is_usual):
        return answers.rankings()
    rankings = answers.rankings() if answers.respelled else parsed(types, texts, answers.labels)
    # Under our header, a label that a chain leaves out is unknown.
    rankings.unclear &= texts.array(lambda text: ranking_text.is_survey_list(text or ""), bool)
    return replace(rankings, is_stated=True, answers=None if declared else answers)


def _answers_in(
    types: ColumnTypes, layout: Layout, texts: Texts, syntax: Syntax, declared: list[str]
) -> Answers:
    def chains_of(text: str | None) -> list[Chain]:
        chains = [] if text is None else syntax.chains(text)
        return [each[::-1] for each in chains] if layout.is_reversed else chains

    answers = Answers(types, layout.columns, texts, chains_of, declared)
    if not declared and max(map(len, answers.written.values), default=0) < 2:
        raise types.table.error(
            "no row ranks two labels; a ranking is written like b>a>c, with `notation='spaces'` "
            "like b a c, or with any other `separator=`"
        )
    return answers


def _spread(types: ColumnTypes, layout: Layout, texts: Texts, syntax: Syntax) -> Layout:
    """Return a column for each label, from lists that have a number for each."""
    rows = texts.map(lambda text: tuple(syntax.items(text or "")))
    width = max(map(len, rows.values))
    for row in rows.values:
        if 0 < len(row) < width:
            raise types.table.error(f"the list has {len(row)} of {width} numbers", rows.row_of(row))
    filled = (row or [""] * width for row in rows.at(slice(None)))
    columns = [
        Column(name, RawCells(cells))
        for name, cells in zip(default_labels(width), zip(*filled, strict=True), strict=True)
    ]
    return replace(layout, columns=columns)


def _are_complete(texts: list[str | None], labels: list[str]) -> bool:
    """Return whether each is a plain chain of just these labels, with nothing to infer."""
    if not 2 <= len(labels) <= limits.LABELS or "" in labels:
        return False
    parser = RankingParser(labels, "")
    filled = [text for text in texts if text is not None]
    batches = (filled[start : start + BATCH] for start in range(0, len(filled), BATCH))
    return all(parser.all_complete(batch) is not None for batch in batches)
