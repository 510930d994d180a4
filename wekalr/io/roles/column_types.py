"""Giving a column of spreadsheet text its type: number, date, nominal or free text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.features import Feature, decode_column, describe, level_text, texts_of
from wekalr.errors import FormatError, SettingError, shown, warn
from wekalr.io.arff.java_dates import DateFormat
from wekalr.io.arff.tokens import BadLine
from wekalr.io.ranking_text import natural_order
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.tables import cells

_GROUPED = re.compile(r"[+\-−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_PLAIN_NUMBERS = re.compile(r"[0-9eE+\-. ]*")
_MAX_LEVELS_OF_ANY_COLUMN = 20
_HINT = "If the column is nominal, say so with --nominal; --ignore leaves it out"


def as_nominal(texts: Sequence[str | None]) -> pd.Series:
    levels = natural_order({text for text in texts if text is not None})
    # Not pandas' own hashing, which in some versions ends a text at its first NUL.
    code_of = {level: code for code, level in enumerate([None, *levels], -1)}
    return pd.Series(pd.Categorical.from_codes([code_of[text] for text in texts], levels))


def _warn_of_lookalikes(header: str, levels: set[str]) -> None:
    seen: dict[str, str] = {}
    for level in sorted(levels):
        twin = seen.setdefault(unicodedata.normalize("NFKC", level).casefold().rstrip("."), level)
        if twin != level:
            warn(
                f"{shown(twin)} and {shown(level)} in {shown(header)} are read as different values"
            )
            return


def blanked(column: Column, codes: Sequence[str]) -> Column:
    """The column with the cells that hold one of some codes emptied."""
    if not codes:
        return column
    texts = column.values.tolist() if column.is_raw else texts_of(column.values)
    coded = {text for text in set(texts) if text and cells.is_code(cells.literal(text), codes)}
    if not coded:
        return column
    values = column.values.mask([text in coded for text in texts], "" if column.is_raw else None)
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.cat.remove_categories(
            [c for c in values.cat.categories if level_text(c) in coded]
        )
    return replace(column, values=values)


def _date_parser(pattern: str) -> Callable[[str], float]:
    """To milliseconds, by a pattern of strftime's if it has a %, and else of Java's."""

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
        self._table, self._date_format = table, date_format
        self._numbers: dict[Column, Array | None] = {}
        self.used_date_format = False

    def texts(self, column: Column) -> list[str | None]:
        if not column.is_raw:
            return texts_of(column.values)
        raw = column.values.tolist()
        text_of = {cell: cells.text_of(cell) for cell in set(raw)}
        return [text_of[cell] for cell in raw]

    def numbers(self, column: Column) -> Array | None:
        """The column as floats, or None if it holds anything but numbers and blanks."""
        if not column.is_raw:
            if not pd.api.types.is_any_real_numeric_dtype(column.values):
                return None
            return np.asarray(column.values.to_numpy(float, na_value=np.nan))
        if column not in self._numbers:
            self._numbers[column] = self._parse_numbers(column)
        return self._numbers[column]

    def plain_numbers(self, column: Column, meaning: str) -> Array:
        """The same for a column that must hold numbers, though its type may be text or nominal."""
        if (numbers := self.numbers(column)) is not None:
            return numbers
        texts = self.texts(column)
        for row, text in enumerate(texts):
            if text is not None and not cells.is_number(text):
                cause = f"{shown(text)} in the column {shown(column.header)} is not {meaning}"
                raise self._table.error(cause, row)
        return np.array([np.nan if text is None else cells.number_in(text) for text in texts])

    def _parse_numbers(self, column: Column) -> Array | None:
        raw = column.values.to_numpy()
        if _PLAIN_NUMBERS.fullmatch("".join(raw)) and not self._has_decimal_commas:
            try:
                return np.array([float(cell) if cell else np.nan for cell in raw])
            except ValueError:
                pass
        filled = self._filled(column)
        if not all(map(cells.is_number, filled)):
            return None
        self._check_separators(column, filled)
        value_of = {cell: cells.number_in(cell) for cell in filled}
        return np.array([value_of.get(cell, np.nan) for cell in raw])

    def typed(self, column: Column) -> pd.Series:
        if self._date_format is not None and (dates := self._formatted_dates(column)) is not None:
            self.used_date_format = True
            return dates
        if not column.is_raw:
            return column.values
        if (numbers := self.numbers(column)) is not None:
            return pd.Series(numbers)
        filled = self._filled(column)
        if all(cells.ISO_DATE.fullmatch(cell.strip()) for cell in filled):
            return self._dates(column)
        self._refuse_near_misses(column, filled)
        texts = self.texts(column)
        if len(filled) > max(_MAX_LEVELS_OF_ANY_COLUMN, len(texts) // 2):
            return pd.Series(texts, dtype="string")
        _warn_of_lookalikes(column.header, {text for text in texts if text})
        return as_nominal(texts)

    @staticmethod
    def _filled(column: Column) -> list[str]:
        return [cell for cell in dict.fromkeys(column.values.tolist()) if not cells.is_blank(cell)]

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether some number in the table has a comma that cannot be grouping thousands."""
        for column in self._table.columns:
            if column.is_raw and "," in "".join(column.values.to_numpy()):
                filled = self._filled(column)
                if all(map(cells.is_number, filled)) and any(
                    "," in cell and not _GROUPED.fullmatch(cell.strip()) for cell in filled
                ):
                    self._table.notes.append("Commas in numbers are read as decimal marks.")
                    return True
        return False

    def _check_separators(self, column: Column, filled: list[str]) -> None:
        grouping = "." if self._has_decimal_commas else ","
        suspects = [cell for cell in filled if grouping in cell]
        unclear = [cell for cell in suspects if _GROUPED.fullmatch(cell.strip())]
        mixed = any("," in cell for cell in filled) and any("." in cell for cell in filled)
        if unclear and (mixed or len(unclear) == len(suspects)):
            cause = (
                "may have a decimal mark or a thousands separator; save numbers with no grouping"
            )
            raise self._error(column, unclear[0], cause)
        if mixed:
            comma = next(cell for cell in filled if "," in cell)
            raise self._error(column, comma, "has a comma, but other numbers there have a point")

    def _formatted_dates(self, column: Column) -> "pd.Series | None":
        """None unless the column is mostly dates in the user's pattern."""
        if not column.is_raw and describe(column.values, "").kind != "text":
            return None
        texts, parse = self.texts(column), _date_parser(self._date_format or "")
        distinct, stamps = [text for text in dict.fromkeys(texts) if text is not None], {}
        for at, text in enumerate(distinct):
            with suppress(ValueError):
                stamps[text] = parse(text)
            if at > _MAX_LEVELS_OF_ANY_COLUMN and not stamps:
                return None
        odd = next((text for text in distinct if text not in stamps), None)
        if not stamps or (
            odd is not None
            and (cells.is_number(odd) or not cells.OTHER_DATE.fullmatch(odd))
            and 2 * len(stamps) < len(distinct)
        ):
            return None
        if odd is not None:
            cause = (
                f"{shown(odd)} in the column {shown(column.header)} is not a date like "
                f"{self._date_format}"
            )
            raise self._table.error(cause, texts.index(odd))
        values = np.array([np.nan if text is None else stamps[text] for text in texts])
        return pd.Series(decode_column(Feature("", "date"), values))

    def _dates(self, column: Column) -> pd.Series:
        texts = pd.Series(self.texts(column), dtype=object)
        dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
        if (invalid := dates.isna() & texts.notna()).any():
            raise self._error(column, column.values[invalid.idxmax()], "is not a date")
        return dates.dt.tz_localize(None).dt.as_unit("ms")

    def _refuse_near_misses(self, column: Column, filled: list[str]) -> None:
        """A column of numbers or dates must not turn nominal because of how some are written."""
        tally = Counter(column.values.tolist())
        counts = np.array([tally[cell] for cell in filled])

        def mostly(test: Callable[[str], object]) -> bool:
            passing = [bool(test(cell.strip())) for cell in filled]
            return bool(
                2 * sum(passing) >= len(filled) or 2 * counts[passing].sum() >= counts.sum()
            )

        if mostly(lambda cell: cells.ISO_DATE.fullmatch(cell) or cells.OTHER_DATE.fullmatch(cell)):
            odd = next(cell for cell in filled if not cells.ISO_DATE.fullmatch(cell.strip()))
            raise self._error(
                column,
                odd,
                "is not a date written like 2024-12-31; give its pattern with "
                f"--date-format. {_HINT}",
            )
        if mostly(lambda cell: cells.is_number(cell) or cells.DRESSED_NUMBER.fullmatch(cell)):
            odd = next(cell for cell in filled if not cells.is_number(cell))
            raise self._error(
                column, odd, f"is not a plain number; --missing names codes for missing. {_HINT}"
            )

    def _error(self, column: Column, cell: str, cause: str) -> FormatError:
        row = int((column.values == cell).to_numpy().argmax())
        return self._table.error(f"{shown(cell)} in the column {shown(column.header)} {cause}", row)
