"""Giving a column of spreadsheet text its type: number, date, nominal or free text."""

import copy
import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.features import Feature, decode_column, describe, level_text, texts_of
from wekalr.data.text_columns import (
    MOST_LEVELS_OF_ANY_COLUMN,
    has_too_many_levels,
    is_free_text,
    natural_order,
)
from wekalr.errors import FormatError, SettingError, listed, shown
from wekalr.io.coded import Coded, coded
from wekalr.io.formats.arff.java_dates import DateFormat
from wekalr.io.formats.arff.tokens import BadLine
from wekalr.io.formats.tables import cells
from wekalr.io.problems import Keywords
from wekalr.io.raw_cells import RawCells
from wekalr.io.raw_table import Column, RawTable

Texts = Coded[str | None]

_GROUPED = re.compile(r"[+\-−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WHOLE = re.compile("[+-]?[0-9]{1,300}")
_NUMBER_WITH_MARK = re.compile(r"[0-9]+[A-Za-z]{1,2}|[A-Za-z][0-9]+|[0-9]+\+|[0-9]+-[0-9]+")
_LARGEST_EXACT = 2.0**53
_MOST_CODES = 5  # more different texts among numbers are not taken for codes
_ROWS_SAMPLED = 400
_HINT = "If the column is nominal, say so with `nominal=`; `ignore=` leaves it out"


def as_nominal(texts: Texts) -> pd.Series:
    levels = natural_order(text for text in texts.values if text is not None)
    # Not pandas' own hashing, which in some versions ends a text at its first NUL.
    code_of = {level: code for code, level in enumerate([None, *levels], -1)}
    return pd.Series(pd.Categorical.from_codes(texts.array(code_of.get, np.int32), levels))


def as_free_text(texts: Texts) -> pd.Series:
    return pd.Series(texts.at(slice(None)), dtype="string")


def are_country_codes(texts: Sequence[str]) -> bool:
    return bool(texts) and all(re.fullmatch("[A-Z]{2}", text) for text in texts)


def _date_parser(pattern: str) -> Callable[[str], float]:
    """Return a parser to milliseconds: by strftime's pattern if it has a %, and else by Java's."""

    def by_strftime(text: str) -> float:
        moment = datetime.strptime(text, pattern)
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)

    try:
        return by_strftime if "%" in pattern else DateFormat(pattern).milliseconds
    except BadLine as error:
        raise SettingError(str(error)) from None


class ColumnTypes:
    """Types the columns of one table, whose columns share a way of writing decimals."""

    def __init__(self, table: RawTable, date_format: str | None = None) -> None:
        self.table = table
        self._date_format = date_format
        self._plain: dict[Column, Array | None] = {}
        self._cells: dict[Column, Coded[str]] = {}
        self._texts: dict[Column, Texts] = {}
        self._blanked: dict[tuple[Column, tuple[str, ...]], Column] = {}
        self.used_date_format = False
        # Where nothing is to be learned, a date of unknown pattern may pass through as text.
        self.keeps_other_dates = False

    def on_a_copy(self) -> "ColumnTypes":
        """Return the types of a copy of the table, which a reading may change. Work is shared."""
        types = copy.copy(self)
        types.table = replace(self.table, notes=list(self.table.notes))
        return types

    @property
    def sampled_rows(self) -> Array:
        """Some rows, spread over the table since it may be sorted."""
        n_rows = len(self.table.lines)
        return np.linspace(0, n_rows - 1, min(n_rows, _ROWS_SAMPLED)).astype(int)

    def cells(self, column: Column) -> Coded[str]:
        """Return the cells of a raw column, as they are written."""
        if column not in self._cells:
            self._cells[column] = column.values.coded()
        return self._cells[column]

    def texts(self, column: Column) -> Texts:
        if column not in self._texts:
            self._texts[column] = self._texts_of(column)
        return self._texts[column]

    def _texts_of(self, column: Column) -> Texts:
        if column.is_raw:
            return self.cells(column).map(cells.text_of)
        if column.shows_labels:
            return coded([texts_of(_as_labels(column))])
        return coded([texts_of(_without_missing_codes(column))])

    def sample(self, column: Column) -> list[str | None]:
        if (numbers := self.quick_numbers(column)) is not None:
            return [
                None if np.isnan(x) else level_text(x) for x in numbers[self.sampled_rows].tolist()
            ]
        return self.texts(column).at(self.sampled_rows)

    def categories(self, column: Column, known: Container[str] | None = None) -> Texts:
        """Return a column's texts. NA is one if it is `known`, or stands among country codes."""
        if not column.is_raw or "NA" not in map(str.strip, self.cells(column).values):
            return self.texts(column)
        if not (are_country_codes(self._filled(column)) if known is None else "NA" in known):
            return self.texts(column)
        self.table.notes.append(f"NA in {shown(column.header)} is read as a code (`missing=`).")
        return self.cells(column).map(lambda c: "NA" if c.strip() == "NA" else cells.text_of(c))

    def blank_out(self, column: Column, codes: Sequence[str]) -> Column:
        """Return the column with the cells that hold one of some codes emptied."""
        if not codes:
            return column
        key = (column, tuple(codes))
        if key not in self._blanked:
            self._blanked[key] = self._without(column, codes)
        return self._blanked[key]

    def _without(self, column: Column, codes: Sequence[str]) -> Column:
        if column.value_labels:
            return _without_labelled(column, codes)
        written = column.values.coded() if column.is_raw else self.texts(column)
        code_cells = {x for x in written.values if x and cells.is_code(cells.literal(x), codes)}
        if not code_cells:
            return column
        if column.is_raw:
            kept = ["" if cell in code_cells else cell or "" for cell in written.at(slice(None))]
            return replace(column, values=RawCells(kept))
        series = _without_missing_codes(column)
        values = series.mask(written.array(code_cells.__contains__, bool), None)
        if isinstance(values.dtype, pd.CategoricalDtype):
            unused = [level for level in values.cat.categories if level_text(level) in code_cells]
            values = values.cat.remove_categories(unused)
        return replace(column, values=values)

    def quick_numbers(self, column: Column) -> Array | None:
        """Return the column as floats, if it plainly is such."""
        if column not in self._plain:
            self._plain[column] = _plainly_numbers(column)
        return self._plain[column]

    def numbers(self, column: Column) -> Array | None:
        """Return the column as floats, or None if it holds anything but numbers and blanks."""
        quick = self.quick_numbers(column)
        if not column.is_raw or (quick is not None and not self._points_may_group):
            return quick
        filled = self._filled(column)
        numbers = list(filter(cells.is_number, filled))
        others = (cell for cell in filled if not cells.is_number(cell))
        if filled and not (numbers and all(map(cells.is_blank_number, others))):
            return None
        self._check_separators(column, numbers)
        return self.cells(column).array(
            lambda cell: np.nan if cells.is_blank_number(cell) else cells.number_in(cell)
        )

    def has_numbers_only(self, column: Column) -> bool:
        """Return whether it holds a number, and no text."""
        if (numbers := self.quick_numbers(column)) is not None:
            return not np.isnan(numbers).all()
        texts = [text for text in self.texts(column).values if text is not None]
        return column.is_raw and bool(texts) and all(map(cells.is_number, self._filled(column)))

    def plain_numbers(self, column: Column, meaning: str, code_option: str | None = None) -> Array:
        """Return a column that must hold numbers, though its type may be text or nominal.

        `code_option` is the option that could name other texts as codes.
        """
        column = column.as_codes()
        if (numbers := self.numbers(column)) is not None:
            return numbers
        texts = self.texts(column)
        odd = [text for text in texts.values if text is not None and not cells.is_number(text)]
        if odd:
            remedies = code_remedies(code_option, odd) if code_option else []
            raise self.text_error(column, odd[0], f"is not {meaning}", *remedies)
        return texts.array(lambda text: np.nan if text is None else cells.number_in(text))

    def typed(self, column: Column) -> pd.Series:
        if self._date_format is not None and (dates := self._formatted_dates(column)) is not None:
            self.used_date_format = True
            return dates
        if column.shows_labels:
            return _as_labels(column)
        if column.has_untyped_text:
            return self._typed_strings(column)
        if not column.is_raw:
            return _without_missing_codes(column)
        if (numbers := self.numbers(column)) is not None:
            return self._numbers_or_codes(column, numbers)
        filled = self._filled(column)
        if all(cells.ISO_DATE.fullmatch(cell.strip()) for cell in filled):
            return self._dates(column)
        self._refuse_near_misses(column, filled)
        texts = self.categories(column)
        if self._is_free_text(column, texts):
            return as_free_text(texts)
        return as_nominal(texts)

    def _typed_strings(self, column: Column) -> pd.Series:
        """Type a frame's strings as a sheet's: as dates, categories or free text.

        Digits stay text, since whoever made the frame could have made them numbers.
        """
        texts = self.texts(column).map(lambda text: text or None)
        filled = list(filter(None, texts.values))
        if filled and all(map(cells.ISO_DATE.fullmatch, filled)):
            written = [text or "" for text in texts.at(slice(None))]
            return self._dates(replace(column, values=RawCells(written)))
        if self._is_free_text(column, texts):
            return as_free_text(self.texts(column))
        return as_nominal(texts)

    def _numbers_or_codes(self, column: Column, numbers: Array) -> pd.Series:
        """Return numbers, or text if a float cannot hold their digits.

        A leading zero may go, with a note.
        """
        if (np.abs(numbers) >= _LARGEST_EXACT).any():
            whole = [cell for cell in self._filled(column) if _WHOLE.fullmatch(cell.strip())]
            if any(int(cell) != float(cell) for cell in whole):
                name = shown(column.header)
                self.table.notes.append(f"{name} is read as text, which keeps all its digits.")
                return as_free_text(self.texts(column))
        if column.values.has_leading_zero():
            name = shown(column.header)
            self.table.notes.append(f"{name} is read as numbers, with no leading 0 (`nominal=`).")
        return pd.Series(numbers, copy=False)

    def missing_words(self, column: Column) -> list[str]:
        """Return the words like NA that a column of text has, and that are read as missing."""
        if not column.is_raw or self.numbers(column) is not None:
            return []
        written = {cell.strip() for cell in self.cells(column).values if cells.is_blank(cell)}
        return sorted(written - {""})

    def turns_into_text(self, column: Column) -> bool:
        """Return whether a few categories would come back from a sheet as free text."""
        texts = self.texts(column)
        are_few = not has_too_many_levels(len(texts.values), len(self.table.lines))
        is_nominal = isinstance(column.values.dtype, pd.CategoricalDtype)
        return is_nominal and are_few and self._is_free_text(column, texts)

    def _is_free_text(self, column: Column, texts: Texts) -> bool:
        counts = {text: count for text, count in texts.counts.items() if text}
        n_rows = len(self.table.lines)
        if column.is_as_is:
            return has_too_many_levels(len(counts), n_rows)
        return is_free_text(counts, n_rows, f"{column.header} {column.question}")

    def _filled(self, column: Column) -> list[str]:
        return [cell for cell in self.cells(column).values if not cells.is_blank(cell)]

    @cached_property
    def _points_may_group(self) -> bool:
        """Whether 1.234 may be a thousand, as it is where cells have semicolons between them."""
        if self._has_decimal_commas or self.table.delimiter != ";":
            return self._has_decimal_commas
        numeric = (c for c in self.table.columns if c.is_raw and self.quick_numbers(c) is not None)
        written = (cell for c in numeric for cell in c.values.coded().values)
        are_grouped = (bool(_GROUPED.fullmatch(cell.strip())) for cell in written if "." in cell)
        return next(are_grouped, False) and all(are_grouped)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether some number in the table has a comma that cannot be grouping thousands."""
        for column in self.table.columns:
            if column.is_raw and self.quick_numbers(column) is None and column.values.has_comma():
                filled = self._filled(column)
                if all(map(cells.is_number, filled)) and any(
                    "," in cell and not _GROUPED.fullmatch(cell.strip()) for cell in filled
                ):
                    self.table.notes.append("Commas in numbers are read as decimal marks.")
                    return True
        return False

    def _check_separators(self, column: Column, filled: list[str]) -> None:
        grouping = "." if self._points_may_group else ","
        suspects = [cell for cell in filled if grouping in cell]
        unclear = [cell for cell in suspects if _GROUPED.fullmatch(cell.strip())]
        mixed = any("," in cell for cell in filled) and any("." in cell for cell in filled)
        if unclear and (mixed or len(unclear) == len(suspects)):
            cause = (
                "may have a decimal mark or a thousands separator; save numbers with no grouping"
            )
            raise self._error(column, unclear[0], cause, {"nominal": [column.header]})
        if mixed:
            comma = next(cell for cell in filled if "," in cell)
            cause = "has a comma, but other numbers there have a point"
            raise self._error(column, comma, cause, {"nominal": [column.header]})
        if self.table.delimiter == "," and (pair := self._pair_of_codes(filled)):
            cause = "may be a decimal or a list of two codes; save decimals with a point"
            raise self._error(column, pair, f"{cause}. {_HINT}", {"nominal": [column.header]})

    def _pair_of_codes(self, filled: list[str]) -> str | None:
        """Return a cell like 4,6, if its parts also stand alone, or other decimals have points."""
        with_comma = [cell for cell in filled if "," in cell]
        if not with_comma:
            return None
        parts = {part for cell in with_comma for part in cell.split(",")}
        numbers = (self.quick_numbers(column) for column in self.table.columns)
        has_points = any((np.nan_to_num(each) % 1).any() for each in numbers if each is not None)
        return with_comma[0] if has_points or parts <= set(filled) else None

    def _formatted_dates(self, column: Column) -> "pd.Series | None":
        """Return the column as dates; None unless it mostly fits the user's pattern."""
        if not column.is_raw and describe(column.values, "").kind != "text":
            return None
        texts = self.texts(column)
        parse = _date_parser(self._date_format or "")
        distinct = [text for text in texts.values if text is not None]
        stamps: dict[str | None, float] = {}
        for at, text in enumerate(distinct):
            with suppress(ValueError):
                stamps[text] = parse(text)
            if at > MOST_LEVELS_OF_ANY_COLUMN and not stamps:
                return None
        odd = next((text for text in distinct if text not in stamps), None)
        if not stamps or (
            odd is not None
            and (cells.is_number(odd) or not cells.OTHER_DATE.fullmatch(odd))
            and 2 * len(stamps) < len(distinct)
        ):
            return None
        if odd is not None:
            raise self.text_error(column, odd, f"is not a date like {self._date_format}")
        values = texts.array(lambda text: stamps.get(text, np.nan))
        return pd.Series(decode_column(Feature("", "date"), values))

    def _dates(self, column: Column) -> pd.Series:
        texts = pd.Series(self.texts(column).at(slice(None)), dtype=object)
        dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
        if (invalid := dates.isna() & texts.notna()).any():
            odd = texts[invalid.idxmax()]
            raise self.text_error(column, odd, "is not a date", {"nominal": [column.header]})
        return dates.dt.tz_localize(None).dt.as_unit("ms")

    def _refuse_near_misses(self, column: Column, filled: list[str]) -> None:
        """Refuse a column of numbers or dates that would turn nominal by how some are written."""
        if broken := next(filter(cells.ERROR.fullmatch, filled), None):
            cause = f"is a spreadsheet's error; mend it, or say `missing={broken!r}`"
            raise self._error(column, broken, cause, {"missing": [broken]})
        counts = np.array([self.cells(column).counts[cell] for cell in filled])

        def mostly(test: Callable[[str], object]) -> bool:
            passing = [bool(test(cell.strip())) for cell in filled]
            return bool(
                2 * sum(passing) >= len(filled) or 2 * counts[passing].sum() >= counts.sum()
            )

        name = shown(column.header)
        if mostly(lambda cell: cells.ISO_DATE.fullmatch(cell) or cells.OTHER_DATE.fullmatch(cell)):
            others = [cell for cell in filled if not cells.ISO_DATE.fullmatch(cell.strip())]
            if self.keeps_other_dates and others == filled:
                self.table.notes.append(f"The dates in {name} are kept as text (`date_format=`).")
                return
            cause = "is not a date written like 2024-12-31; give its pattern with `date_format=`"
            raise self._error(column, others[0], f"{cause}. {_HINT}", {"ignore": [column.header]})
        if mostly(lambda cell: cells.is_number(cell) or cells.DRESSED_NUMBER.fullmatch(cell)):
            others = [cell for cell in filled if not cells.is_number(cell)]
            if self._are_categories(column, others):
                self.table.notes.append(
                    f"{name} is read as text, since it has {listed(others, 2)}."
                )
                return
            cause = "is not a plain number; `missing=` names codes for missing"
            raise self._error(column, others[0], f"{cause}. {_HINT}", _remedy_for(column, others))

    def _are_categories(self, column: Column, not_numbers: list[str]) -> bool:
        """Return whether texts like 3+ or 136A recur among whole numbers, and so are values."""
        counts = self.cells(column).counts
        numbers = filter(cells.is_number, counts)
        are_whole = all(_WHOLE.fullmatch(cell.strip()) for cell in numbers)
        are_values = all(_NUMBER_WITH_MARK.fullmatch(cell.strip()) for cell in not_numbers)
        return are_whole and are_values and sum(counts[cell] for cell in not_numbers) > 1

    def _error(self, column: Column, cell: str, cause: str, *remedies: Keywords) -> FormatError:
        row = self.cells(column).row_of(cell)
        return self.table.cell_error(column, row, cell, cause, *remedies)

    def text_error(self, column: Column, text: str, cause: str, *remedies: Keywords) -> FormatError:
        row = self.texts(column).row_of(text)
        return self.table.cell_error(column, row, text, cause, *remedies)


def code_remedies(option: str, texts: list[str]) -> list[Keywords]:
    """Return the remedy that names some texts as codes, or none if they are too many."""
    return [{option: texts}] if len(texts) <= _MOST_CODES else []


def _remedy_for(column: Column, not_numbers: list[str]) -> Keywords:
    """Return the options that would read a column with text among its numbers.

    A few words are codes. A text with a digit, like 3+, is a value.
    """
    if len(not_numbers) > _MOST_CODES or any(re.search("[0-9]", cell) for cell in not_numbers):
        return {"nominal": [column.header]}
    return {"missing": [cells.literal(cell) for cell in not_numbers]}


def _as_labels(column: Column) -> pd.Series:
    """Return a column's value labels. Each is a category, whether or not its code occurs."""
    text_of: dict[float, str] = {}
    times_used = Counter(column.value_labels.values())
    for code in sorted({*column.value_labels, *column.values.dropna().unique()}):
        text = column.value_labels.get(code) or level_text(code)
        text_of[code] = text if times_used[text] < 2 else f"{text} ({level_text(code)})"
    levels = list(dict.fromkeys(text_of.values()))
    return pd.Series(pd.Categorical(column.values.map(text_of), levels))


def _without_missing_codes(column: Column) -> pd.Series:
    if not column.missing_codes:
        return column.as_series()
    return column.values.mask(column.values.isin(column.missing_codes))


def _without_labelled(column: Column, codes: Sequence[str]) -> Column:
    """Return the column without some codes, which a user names by number or by value label."""
    named = [cells.number_in(code) for code in codes if cells.is_number(code)]
    named += [code for code, text in column.value_labels.items() if text.strip() in codes]
    labels = {code: text for code, text in column.value_labels.items() if code not in named}
    is_named = column.values.isin(named)
    if not is_named.any() and labels == column.value_labels:
        return column
    return replace(column, values=column.values.mask(is_named), value_labels=labels)


def _plainly_numbers(column: Column) -> Array | None:
    if isinstance(column.values, RawCells):
        return column.values.plain_numbers()
    if pd.api.types.is_any_real_numeric_dtype(column.values) and not column.shows_labels:
        return np.asarray(_without_missing_codes(column).to_numpy(float, na_value=np.nan))
    return None
