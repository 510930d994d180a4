"""Which columns may be one ranking question. Each rule is a function; the first that fits wins."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from wekalr._utils.types import Array
from wekalr.data.dataset import default_labels
from wekalr.io import limits
from wekalr.io.formats.tables import cells, tools
from wekalr.io.raw_table import Column
from wekalr.io.suggestions import list_columns, vocabulary
from wekalr.io.suggestions.sample import (
    Cells,
    Sample,
    change_places,
    hardly_repeat,
    repeats_by_chance,
)
from wekalr.io.suggestions.wording import Heading
from wekalr.io.words import Words, words_of

_MOST_ROWS = 0.8  # the share that must fit a rule; the others may have slips
_FEWEST_ROWS_TO_SHUFFLE = 4  # in fewer, a real ranking may well keep one order
_MOST_CLASHES = 0.07  # the share of rows in which one more column may repeat a name
_MOST_OPEN_GROUPS = 12  # keeps the search linear in the number of columns


@dataclass(frozen=True)
class Question:
    columns: list[Column]
    # The file shows that just these columns belong together. It may not show which end is best.
    is_certain: bool


def find_questions(sample: Sample, columns: Sequence[Column]) -> list[Question]:
    """Return the questions among some columns. Each column is in at most one."""
    questions: list[Question] = []
    remaining = [column for column in columns if not column.is_as_is]
    rules = (_benchmark_labels, _alike_headers, _lists, _rank_words, _runs_of_ranks, _shared_names)
    for rule in rules:
        for question in list(rule(sample, remaining)):
            questions.append(_as_weka_users_do(sample, question))
            taken = set(question.columns)
            remaining = [
                c for c in remaining if not (c in taken or tools.belongs_to(c, question.columns[0]))
            ]
    return questions


def _as_weka_users_do(sample: Sample, question: Question) -> Question:
    """Doubt a question amid an ARFF file, whose last attribute is what is to be predicted."""
    last = sample.table.default_target
    if last is None or last in question.columns or sample.options.describes_rankings:
        return question
    is_list = len(question.columns) == 1
    return Question(question.columns, is_list and question.is_certain)


def _benchmark_labels(sample: Sample, columns: list[Column]) -> Iterator[Question]:
    """Yield the benchmarks' label columns, which come last and are called L1, L2, …."""
    if columns and (match := re.fullmatch("L([0-9]{1,4})", columns[-1].header)):
        last = columns[-int(match[1]) :]
        if len(last) > 1 and [column.header for column in last] == default_labels(int(match[1])):
            yield Question(last, is_certain=True)


def family_of(column: Column) -> Words:
    """Return what the columns of one question share."""
    return ("[", column.question) if column.item else vocabulary.subject_of(column.header)


def _alike_headers(sample: Sample, columns: list[Column]) -> Iterator[Question]:
    """Yield each grid, and headers that differ in a place or a number, or are like rank_Bike."""
    by_subject = defaultdict(list)
    by_ranking_word = defaultdict(list)
    for column in columns if sample.table.has_header else ():
        words = words_of(vocabulary.without_asides(column.header))
        # Choice 1 and Second have no subject, but Order and Position are no places.
        if family_of(column) or vocabulary.place_in(words):
            by_subject[family_of(column)].append(column)
        if len(words) > 1 and not column.item:
            for word in filter(vocabulary.speaks_of_ranking, {words[0], words[-1]}):
                by_ranking_word[word].append(column)
    taken = set[Column]()
    for family in chain(by_subject.values(), by_ranking_word.values()):
        if 1 < len(family) <= limits.LABELS and taken.isdisjoint(family):
            for question in _family_as_question(sample, family):
                taken.update(family)
                yield question


def _family_as_question(sample: Sample, family: list[Column]) -> Iterator[Question]:
    heading = Heading(sample.table, family)
    has_ranks = all(sample.ranks(column) is not None for column in family)
    if heading.is_grid_of_labels and (has_ranks or sample.cells_of(family) is Cells.RANK_WORDS):
        # Ratings fill such a grid too, and can be read as scores.
        yield Question(family, _grid_holds_ranks(sample, heading, family))
        return
    if not (_are_related(heading, family) and (has_ranks or _hold_only_text(sample, family))):
        return
    rows = sample.answers(family)
    if not _are_arrangements(rows):
        return
    if heading.names_places:
        has_gap = len(heading.numbers) == len(family) and not heading.is_numbered
        yield Question(family, is_certain=not has_gap)
    elif heading.speaks_of_ranking and has_ranks:
        yield Question(family, _are_ranks(sample, family))
    elif repeats_by_chance(rows) >= len(rows) / 10:  # measurements x1, x2, … hardly repeat either
        yield Question(family, has_ranks and _holds_only_permutations(sample, family))


def _are_related(heading: Heading, family: list[Column]) -> bool:
    is_grid = bool(family[0].item)
    return is_grid or heading.speaks_of_ranking or heading.is_numbered or heading.names_places


def _hold_only_text(sample: Sample, columns: list[Column]) -> bool:
    return all(sample.is_text(column) or not sample.names(column) for column in columns)


def _are_arrangements(rows: list[list[str]]) -> bool:
    return hardly_repeat(rows) and (change_places(rows) or len(rows) < _FEWEST_ROWS_TO_SHUFFLE)


def _grid_holds_ranks(sample: Sample, heading: Heading, grid: list[Column]) -> bool:
    """Return whether a grid holds ranks.

    A form may allow ties in a grid of "1st choice" and so on.
    """
    if sample.cells_of(grid) is not Cells.RANK_WORDS:
        return _are_ranks(sample, grid)
    rows = sample.answers(grid)
    says_so = heading.speaks_of_ranking or any(map(vocabulary.speaks_of_ranking, chain(*rows)))
    return says_so or hardly_repeat(rows)


def _are_ranks(sample: Sample, columns: list[Column]) -> bool:
    ranks = np.array([sample.ranks(column) for column in columns]).T
    rows = [row[~np.isnan(row)].tolist() for row in ranks]
    is_in_range = ~(ranks > len(columns)).any(axis=1)
    return bool(hardly_repeat(rows) and is_in_range.mean() >= _MOST_ROWS)


def _lists(sample: Sample, columns: list[Column]) -> Iterator[Question]:
    """Yield each column whose cells list the same few names, in different orders."""
    for column in filter(sample.is_text, columns):
        lists = list_columns.lists_in(sample, column)
        if lists is not None and lists.may_be_rankings:
            yield Question([column], lists.are_surely_labels)


def _rank_words(sample: Sample, columns: list[Column]) -> Iterator[Question]:
    """Yield the columns of "1st choice" or "Ranked #3", unless they often repeat in a row."""
    worded = []
    for column in filter(sample.is_text, columns):
        texts = set(filter(None, sample.texts(column)))
        if texts and 2 * sum(map(vocabulary.is_rank_word, texts)) > len(texts):
            worded.append(column)
    if len(worded) > 1 and _are_arrangements(sample.answers(worded)):
        yield Question(worded, is_certain=True)


def _runs_of_ranks(sample: Sample, columns: list[Column]) -> Iterator[Question]:
    """Yield neighbouring columns in which most rows count 1, 2, … with no gap and no repeat."""
    ranks = {column: sample.ranks(column) for column in columns}
    whole = {c: each for c, each in ranks.items() if each is not None and not np.isnan(each).all()}
    small = [c for c in whole if np.nanmedian(whole[c]) <= len(whole)][-limits.LABELS :]
    runs = []
    start = 0
    while start < len(small) - 1:
        share, width = _best_run([whole[column] for column in small[start:]])
        if share >= _MOST_ROWS:
            runs.append((share, width, start))
        start += width if share == 1 else 1
    taken = set[Column]()
    for _, width, start in sorted(runs, reverse=True):
        run = small[start : start + width]
        if taken.isdisjoint(run):
            taken.update(run)
            yield Question(run, _holds_only_permutations(sample, run))


def _best_run(ranks: list[Array]) -> tuple[float, int]:
    """Return the largest share of rows that count up over some first columns, and how many."""
    n_rows = len(ranks[0])
    is_used = np.zeros((n_rows, limits.LABELS + 1), bool)
    repeats = np.zeros(n_rows, bool)
    n_ranks = np.zeros(n_rows)
    highest = np.zeros(n_rows)
    best = (0.0, 0)
    for width, column in enumerate(ranks, 1):
        (rows,) = np.nonzero(~np.isnan(column))
        values = column[rows].astype(int)
        repeats[rows] |= is_used[rows, values]
        is_used[rows, values] = True
        n_ranks[rows] += 1
        highest = np.fmax(highest, column)
        n_with_pair = (n_ranks > 1).sum()
        if 2 * repeats.sum() > n_with_pair:
            break
        # Dummy variables have a lone 1 in each row, and order no pair.
        if 2 * n_with_pair > (n_ranks > 0).sum():
            counts_up = (highest == n_ranks) & ~repeats
            best = max(best, (counts_up[n_ranks > 0].mean(), width))
    return best


def _holds_only_permutations(sample: Sample, run: list[Column]) -> bool:
    """Return whether every row is a permutation.

    A first or last column that is always the highest may be a feature that happens to fit.
    """
    if any(sample.is_text(column.as_codes()) for column in run):
        return sample.cells_of(run) is Cells.RANK_WORDS
    values = np.array([sample.types.quick_numbers(column.as_codes()) for column in run]).T
    steps = np.sort(values, axis=1) - np.arange(len(run))
    are_permutations = (steps == 0).all() or (steps == 1).all()
    has_constant_end = (values[:, [0, -1]] == values.max()).all(axis=0).any()
    return bool(are_permutations and not (has_constant_end and len(run) > 2 and len(values) > 1))


def _shared_names(sample: Sample, columns: list[Column]) -> Iterator[Question]:
    """Yield columns that draw on the same names, while a row hardly ever has one twice."""
    groups: list[list[Column]] = []
    for column in filter(sample.is_text, columns):
        first = next(filter(None, sample.texts(column)), None)
        if first is None or cells.ISO_DATE.fullmatch(first):
            continue
        recent = groups[-_MOST_OPEN_GROUPS:]
        clashes = [_share_of_clashes(sample, column, group) for group in recent]
        if recent and min(clashes) <= _MOST_CLASHES:
            recent[clashes.index(min(clashes))].append(column)
        else:
            groups.append([column])
    for group in groups:
        rows = sample.answers(group) if len(group) > 1 else []
        if len(set(chain(*rows))) > 2 and change_places(rows) and hardly_repeat(rows):
            yield Question(group, is_certain=False)


def _share_of_clashes(sample: Sample, column: Column, group: list[Column]) -> float:
    """Return the share of rows in which the column repeats a name of the group.

    A feature like "the one that you use now" has the same names, but always repeats one.
    """
    names = sample.names(column)
    group_names = frozenset().union(*map(sample.names, group))
    if 2 * len(names & group_names) < min(len(names), len(group_names)):
        return 1
    is_repeat = np.equal([sample.hashes(other) for other in group], sample.hashes(column))
    return float(is_repeat.any(axis=0).mean())
