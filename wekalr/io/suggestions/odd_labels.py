"""Names in the answers that are likelier to be codes or slips than labels."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from wekalr.data.text_columns import natural_order
from wekalr.errors import FormatError, shown
from wekalr.io.layouts.answers import CODE_HINT, Answers
from wekalr.io.layouts.spellings import alike_but_for_case
from wekalr.io.raw_table import RawTable
from wekalr.io.suggestions.sample import padding_codes
from wekalr.io.suggestions.vocabulary import NO_ANSWER
from wekalr.io.words import words_of

_HANDFUL = 5  # a name in more rows is no slip


def odd_labels(table: RawTable, answers: Answers) -> Iterator[FormatError]:
    """Yield an error for each such name."""
    sets = Counter[frozenset[str]]()
    counts = Counter[str]()
    for names, n_rows in answers.written.counts.items():
        if names:
            sets[frozenset(answers.respelled.get(name, name) for name in names)] += n_rows
    for labels, n_rows in sets.items():
        counts.update(dict.fromkeys(labels, n_rows))

    if len(answers.columns) == 1 and (joined := _joined_letters(list(sets))):
        cause = (
            f"{shown(joined)} may be one label, or letters that tie. Say `notation='letters'` for "
            "ties, or list the labels with `labels=`"
        )
        yield table.error(cause, answers.row_of(joined), {"notation": "letters"})
        return
    codes = [] if answers.is_strict else _codes(answers, counts, sets.total())
    for code in codes:
        cause = f"it may stand for no answer. {CODE_HINT}"
        yield answers.unknown_label(code, cause, {"unranked_code": [code]})
    if not codes and sets:
        cause_of = dict(_twins(sets, counts)) | dict(_strays(sets, counts))
        # Where rows may stop early, a line of text under the table looks like a short answer.
        last = answers.written[-1]
        if table.uneven_rows is not None and len(last) == 1 and counts[last[0]] == 1:
            cause_of[last[0]] = "it stands only on the last line, and may be a footer"
        for name, cause in cause_of.items():
            yield answers.unknown_label(name, cause)


def _codes(answers: Answers, counts: Counter[str], n_rows: int) -> list[str]:
    """Return the words for no answer, unless most rows rank them, and what pads short answers."""
    if all(map(str.isdecimal, counts)):
        return []
    rows = answers.written.values
    padding = padding_codes(rows)
    codes = []
    for name in answers.labels:
        is_word = bool(NO_ANSWER.fullmatch(name))
        is_ranked = 2 * counts[name] > n_rows and all(row.count(name) < 2 for row in rows)
        if name in padding or (is_word and not is_ranked):
            codes.append(name)
    return codes


def _strays(sets: Counter[frozenset[str]], counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """Yield each name other than the labels that most rows rank, as a likely typing mistake."""
    usual, n_usual = sets.most_common(1)[0]
    n_odd = sum(n_rows for labels, n_rows in sets.items() if labels - usual)
    is_longest = len(usual) == max(map(len, sets))
    if 2 * n_usual > sets.total() and (is_longest or 4 * n_odd < n_usual):
        for name in counts:
            # One pair may well be the most popular of several.
            if name not in usual and (len(usual) > 2 or counts[name] <= _HANDFUL):
                yield name, f"most rows rank {shown(', '.join(natural_order(usual)), 200)}"


def _twins(sets: Counter[frozenset[str]], counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """Yield each name that is much like another and never in a row with it, with the reason."""
    pairs = [(odd, usual) for usual, *others in alike_but_for_case(counts) for odd in others]
    for rare in (name for name in counts if counts[name] <= _HANDFUL):
        common = (name for name in counts if counts[name] >= 3 * counts[rare])
        pairs += [(rare, name) for name in common if _differ_by_a_slip(rare, name)]
    for odd, usual in pairs:
        if not any(odd in labels and usual in labels for labels in sets):
            yield odd, f"it is much like {shown(usual)}, and no row has both"


def _differ_by_a_slip(one: str, other: str) -> bool:
    """Return whether two names differ only by a slip, as Site A and Site B or V12 and V2 do not."""
    words = [[word for word in words_of(name) if word.isalnum()] for name in (one, other)]
    a, b = map("".join, words)
    if a == b:
        return a != "" and not a.isdecimal()
    if all(len(word) < 3 or word.isdecimal() for word in set(words[0]) ^ set(words[1])):
        return False
    n_alike = sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
    return n_alike >= 3 and len(a) + len(b) - 2 * n_alike <= 2


def _joined_letters(rows: list[frozenset[str]]) -> str | None:
    """Return a label, if the labels make more sense as groups of one-letter labels."""
    labels = frozenset().union(*rows)
    letters = "".join(labels)
    if len(set(letters)) == len(letters) or not letters.isalnum():
        return None  # no letter stands in two labels
    spelled = ["".join(sorted("".join(names))) for names in rows]
    if any(len(set(row)) < len(row) for row in spelled):
        return None
    # Every row has the same letters, or letters that are joined here stand alone elsewhere.
    if len(set(spelled)) > 1 and not any(len(x) > 1 and labels >= set(x) for x in labels):
        return None
    return next(name for names in rows for name in sorted(names) if len(name) > 1)
