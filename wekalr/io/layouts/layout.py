"""Where a table's rankings stand and how they are written, as far as that has been said."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from wekalr.data.dataset import first_repeat
from wekalr.data.features import folded
from wekalr.errors import FormatError, listed, shown
from wekalr.io import headers
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.options import ReadOptions, code_texts
from wekalr.io.raw_table import Column, RawTable, is_called
from wekalr.io.words import on_one_line, words_of


@dataclass(frozen=True)
class Layout:
    columns: list[Column]  # for orderings, the best place is first
    # One of ranks, scores, costs, orderings and lists. None while that is still open.
    holds: str | None = None
    labels: list[str] = field(default_factory=list)  # if they are declared
    is_reversed: bool = False  # the highest rank, or the end of a list, is best
    number_of: dict[str, float] = field(default_factory=dict)  # by a worded cell's folded text
    separator: str | None = None  # in a list. None is wekalr's own syntax, like a>b=c.
    is_listed: bool = False  # the user has named the columns one by one

    @property
    def is_ours(self) -> bool:
        """Whether it stands under wekalr's own headers."""
        return headers.is_reserved(self.columns[0].header)


def under_wekalr_headers(table: RawTable, columns: Sequence[Column]) -> Layout | None:
    """Return the layout that headers like rank:LABEL or ordering:1 state, if there are any."""
    ranks = [column for column in columns if headers.has_prefix(column.header, headers.RANK)]
    column_at = {}
    for column in columns:
        if (place := headers.ordering_place(column.header)) is not None:
            column_at[place] = column
    if ranks and column_at:
        raise table.header_error("there are both rank: and ordering: columns; keep one kind")
    if ranks:
        return Layout(ranks, "ranks")
    if not column_at:
        return None
    if max(column_at) - min(column_at) >= len(column_at):
        raise table.header_error("the numbers of the ordering: columns have a gap")
    return Layout([column_at[place] for place in sorted(column_at)], "orderings")


def ranking_columns(types: ColumnTypes, columns: Sequence[Column]) -> list[Column]:
    """Return the columns headed "ranking", but for any that hold plain numbers."""
    headed = [column for column in columns if headers.is_ranking(column.header)]
    return [column for column in headed if not types.has_numbers_only(column)]


def named_by_labels(types: ColumnTypes, columns: Sequence[Column], options: ReadOptions) -> Layout:
    """Return the columns and the labels that `labels` names. It may name either, or both."""
    table = types.table
    names = options.label_names(table.names())
    if (repeat := first_repeat(names)) is not None:
        raise table.header_error(f"`labels=` names {shown(repeat)} twice")
    each_names = (_called(table, columns, name, at == 0) for at, name in enumerate(names))
    leading = list(takewhile(bool, each_names))
    named = [column for some in leading for column in some]
    labels = names[len(leading) :]
    if len(names) == 1 and labels:
        raise no_such_column(table, names)
    # A label may be called as some feature is, so a leading name need not mean that column.
    if labels and not (len(labels) > 1 and mention(types, named, labels)):
        return Layout([], labels=names)
    return Layout(named, labels=labels, is_listed=len(leading) > 1)


def _called(table: RawTable, columns: Sequence[Column], name: str, is_first: bool) -> list[Column]:
    """Return a column by its header or its item. The first name may be that of a whole question."""
    answers = [column for column in columns if not column.is_metadata and not column.is_index]
    named = [column for column in columns if _has_header(column, name)]
    if not named and is_first:
        named = [column for column in answers if _is_of_grid(column, name)]
    if not named:
        named = [c for c in answers if name == c.item or (is_called(c, name) and not c.item)]
    if not named and is_first:
        named = [column for column in columns if is_called(column, name)]
    questions = dict.fromkeys(column.question for column in named)
    if len(questions) > 1:
        cause = f"`labels=` names {shown(name)}, which fits the questions {listed(questions)}"
        raise table.header_error(cause)
    return named


def _has_header(column: Column, name: str) -> bool:
    return name in (column.header, headers.plain_name(column.header), on_one_line(column.header))


def _is_of_grid(column: Column, name: str) -> bool:
    """Return whether the name is the text of its question, or the start of its header, like Q2."""
    question = on_one_line(f"{column.question} - ")
    is_its_question = question.startswith(on_one_line(f"{name} - "))
    starts_its_header = column.header.startswith(f"{name}_")
    return bool(column.item) and (is_its_question or starts_its_header)


def mention(types: ColumnTypes, columns: Sequence[Column], labels: list[str]) -> bool:
    """Return whether one of the labels occurs in the columns' cells."""
    texts = {text.lower() for column in columns for text in types.sample(column) if text}
    return any(label.lower() in text for label in labels for text in texts)


def no_such_column(table: RawTable, names: list[str]) -> FormatError:
    absent = [name for name in names if not _called(table, table.columns, name, False)]
    return table.header_error(
        f"`labels=` names {listed(absent or names[:1])}, but no column has that name"
    )


def by_places(
    types: ColumnTypes, named: Layout, columns: Sequence[Column], options: ReadOptions
) -> Layout:
    """Return the layout that `places` states. Its words head the columns, or fill their cells."""
    table = types.table
    candidates = named.columns or [column for column in columns if not column.is_metadata]
    texts_in = {column: types.texts(column).values for column in candidates}
    known = table.names() + [text for texts in texts_in.values() for text in texts if text]
    places = code_texts(options.places, known)
    number_of = {folded(place): float(rank) for rank, place in enumerate(places, 1)}
    if len(number_of) < max(2, len(places)):
        raise table.header_error("`places=` needs two or more different words")

    headed = [_headed_by(place, candidates) for place in places]
    if all(len(each) == 1 for each in headed) and len(named.columns) in (0, len(places)):
        return Layout([each[0] for each in headed], "orderings", named.labels)
    holding = [c for c in candidates if _mostly_holds(types, c, number_of)]
    if len(holding) < 2:
        cause = f"`places=` names {listed(places)}, but those are neither headers nor cells"
        raise table.header_error(cause)
    return Layout(named.columns or holding, "ranks", named.labels, number_of=number_of)


def _headed_by(place: str, columns: Sequence[Column]) -> list[Column]:
    """Return the columns that are called so, or else those whose header has these words."""
    exact = [column for column in columns if place == column.item or _has_header(column, place)]
    phrase = f" {' '.join(words_of(place))} "
    return exact or [c for c in columns if phrase in f" {' '.join(words_of(c.item or c.header))} "]


def _mostly_holds(types: ColumnTypes, column: Column, places: dict[str, float]) -> bool:
    texts = {folded(text) for text in types.texts(column).values if text}
    return bool(texts) and 2 * len(texts & places.keys()) >= len(texts)


def declared_layout(types: ColumnTypes, columns: Sequence[Column], options: ReadOptions) -> Layout:
    """Return what the options and wekalr's headers declare. It may have no columns yet."""
    named = named_by_labels(types, columns, options)
    if options.places is not None:
        return by_places(types, named, columns, options)
    lists = ranking_columns(types, columns)
    under_headers = under_wekalr_headers(types.table, columns)
    if under_headers and named.columns and set(named.columns) <= set(under_headers.columns):
        return replace(under_headers, labels=named.labels)
    if named.columns:
        return named
    if options.label_count and options.columns in ("scores", "costs"):
        return named  # the counted columns have the sizes that a ranking lacks
    if len(lists) > 1:
        names = listed(column.header for column in lists)
        raise types.table.header_error(f"{names} all hold rankings; name one with `labels=`")
    if under_headers and not lists:
        return replace(under_headers, labels=named.labels)
    return replace(named, columns=lists)
