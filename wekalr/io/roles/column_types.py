"""Giving a column of spreadsheet text its type: number, date, nominal or free text."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.features import Feature, decode_column, describe, folded, level_text, texts_of
from wekalr.errors import FormatError, SettingError, shown
from wekalr.io import words
from wekalr.io.arff.java_dates import DateFormat
from wekalr.io.arff.tokens import BadLine
from wekalr.io.coded import JOINT, Coded, RawCells, coded
from wekalr.io.ranking_text import natural_order
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.tables import cells

Texts = Coded[str | None]

_GROUPED = re.compile(r"[+\-−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_PLAIN_NUMBERS = re.compile(rf"[0-9eE+\-. {JOINT}]*")
_COMMENTS = {"comment", "comments", "remark", "remarks", "feedback", "notes", "why"}
_MAX_LEVELS_OF_ANY_COLUMN = 20
_ROWS_SAMPLED = 400
_HINT = "If the column is nominal, say so with --nominal; --ignore leaves it out"


def as_nominal(texts: Texts) -> pd.Series:
    levels = natural_order(text for text in texts.values if text is not None)
    # Not pandas' own hashing, which in some versions ends a text at its first NUL.
    code_of = {level: code for code, level in enumerate([None, *levels], -1)}
    return pd.Series(pd.Categorical.from_codes(texts.array(code_of.get, np.int32), levels))


def as_free_text(texts: Texts) -> pd.Series:
    return pd.Series(texts.at(slice(None)), dtype="string")


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each text that differs from a commoner one only in case or outer spaces, that one."""
    usual: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: -counts[text]):
        usual.setdefault(folded(text), text)
    return {text: usual[folded(text)] for text in counts if usual[folded(text)] != text}


def are_country_codes(texts: Sequence[str]) -> bool:
    return bool(texts) and all(re.fullmatch("[A-Z]{2}", text) for text in texts)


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
        self.table, self._date_format = table, date_format
        self._plain: dict[Column, Array | None] = {}
        self._cells: dict[Column, Coded[str]] = {}
        self._texts: dict[Column, Texts] = {}
        self.used_date_format = False

    @property
    def sampled_rows(self) -> Array:
        """Spread over the table, which may be sorted."""
        n_rows = len(self.table.lines)
        return np.linspace(0, n_rows - 1, min(n_rows, _ROWS_SAMPLED)).astype(int)

    def cells(self, column: Column) -> Coded[str]:
        """Of a raw column, as they are written."""
        if column not in self._cells:
            self._cells[column] = coded(column.values.batches())
        return self._cells[column]

    def texts(self, column: Column) -> Texts:
        if column not in self._texts:
            self._texts[column] = (
                self.cells(column).map(cells.text_of)
                if column.is_raw
                else coded([texts_of(column.values)])
            )
        return self._texts[column]

    def sample(self, column: Column) -> list[str | None]:
        if (numbers := self.quick_numbers(column)) is not None:
            return [None if x != x else level_text(x) for x in numbers[self.sampled_rows].tolist()]
        return self.texts(column).at(self.sampled_rows)

    def categories(self, column: Column, known: Container[str] | None = None) -> Texts:
        """Its texts, where NA is one if it is a `known` value, or stands among country codes."""
        if not column.is_raw or "NA" not in map(str.strip, self.cells(column).values):
            return self.texts(column)
        if not (are_country_codes(self._filled(column)) if known is None else "NA" in known):
            return self.texts(column)
        self.table.notes.append(f"NA in {shown(column.header)} is read as a code (--missing).")
        return self.cells(column).map(lambda c: "NA" if c.strip() == "NA" else cells.text_of(c))

    def blank_out(self, column: Column, codes: Sequence[str]) -> Column:
        """The column with the cells that hold one of some codes emptied."""
        if not codes:
            return column
        written = coded(column.values.batches()) if column.is_raw else self.texts(column)
        found = {x for x in written.values if x and cells.is_code(cells.literal(x), codes)}
        if not found:
            return column
        if column.is_raw:
            kept = ["" if cell in found else cell or "" for cell in written.at(slice(None))]
            return replace(column, values=RawCells(kept))
        values = column.values.mask(written.array(found.__contains__, bool), None)
        if isinstance(values.dtype, pd.CategoricalDtype):
            unused = [level for level in values.cat.categories if level_text(level) in found]
            values = values.cat.remove_categories(unused)
        return replace(column, values=values)

    def quick_numbers(self, column: Column) -> Array | None:
        """The column as floats, if it plainly is such."""
        if column not in self._plain:
            self._plain[column] = None
            if not column.is_raw:
                if pd.api.types.is_any_real_numeric_dtype(column.values):
                    self._plain[column] = column.values.to_numpy(float, na_value=np.nan)
            elif all(map(_PLAIN_NUMBERS.fullmatch, column.values.joined())):
                with suppress(ValueError):
                    batches = map(_floats, column.values.batches())
                    self._plain[column] = np.concatenate([np.zeros(0), *batches])
        return self._plain[column]

    def numbers(self, column: Column) -> Array | None:
        """The column as floats, or None if it holds anything but numbers and blanks."""
        quick = self.quick_numbers(column)
        if not column.is_raw or (quick is not None and not self._has_decimal_commas):
            return quick
        filled = self._filled(column)
        if not all(map(cells.is_number, filled)):
            return None
        self._check_separators(column, filled)
        return self.cells(column).array(
            lambda c: np.nan if cells.is_blank(c) else cells.number_in(c)
        )

    def plain_numbers(self, column: Column, meaning: str) -> Array:
        """The same for a column that must hold numbers, though its type may be text or nominal."""
        if (numbers := self.numbers(column)) is not None:
            return numbers
        texts = self.texts(column)
        for text in texts.values:
            if text is not None and not cells.is_number(text):
                raise self.text_error(column, text, f"is not {meaning}")
        return texts.array(lambda text: np.nan if text is None else cells.number_in(text))

    def typed(self, column: Column) -> pd.Series:
        if self._date_format is not None and (dates := self._formatted_dates(column)) is not None:
            self.used_date_format = True
            return dates
        if not column.is_raw:
            return pd.Series(column.values)
        if (numbers := self.numbers(column)) is not None:
            return pd.Series(numbers, copy=False)
        filled = self._filled(column)
        if all(cells.ISO_DATE.fullmatch(cell.strip()) for cell in filled):
            return self._dates(column)
        self._refuse_near_misses(column, filled)
        texts = self.categories(column)
        counts = {text: count for text, count in texts.counts.items() if text}
        respelled = {} if column.is_as_is else usual_spellings(counts)
        if self._is_free_text(column, counts, len(counts) - len(respelled)):
            return as_free_text(texts)
        for odd, usual in list(respelled.items())[:1]:
            self.table.notes.append(
                f"Values of {shown(column.header)} that differ only in case, like {shown(odd)} and "
                f"{shown(usual)}, are read as one (--nominal)."
            )
        return as_nominal(texts.map(lambda text: text and respelled.get(text, text)))

    def is_tidied(self, column: Column) -> bool:
        """Whether a typed column would not come back from a sheet as it is, but for as-is:."""
        counts = {text: count for text, count in self.texts(column).counts.items() if text}
        if len(counts) > max(_MAX_LEVELS_OF_ANY_COLUMN, len(self.table.lines) // 2):
            return False
        is_nominal = isinstance(column.values.dtype, pd.CategoricalDtype)
        return bool(usual_spellings(counts)) or (
            is_nominal and self._is_free_text(column, counts, len(counts))
        )

    def _is_free_text(self, column: Column, counts: dict[str, int], n_values: int) -> bool:
        n_filled = sum(counts.values())
        n_rows = len(self.table.lines) if column.is_as_is else n_filled
        if n_values > max(_MAX_LEVELS_OF_ANY_COLUMN, n_rows // 2):
            return True
        said = words.words_of(f"{column.header} {column.question}")
        is_for_comments = 2 * n_filled <= len(self.table.lines) or _COMMENTS.intersection(said)
        # People who have nothing to say do so alike, in a word.
        phrases = [count for text, count in counts.items() if " " in text]
        are_own = 2 * len(phrases) >= len(counts) and 4 * len(phrases) > 3 * sum(phrases)
        return bool(is_for_comments and are_own) and not column.is_as_is

    def _filled(self, column: Column) -> list[str]:
        return [cell for cell in self.cells(column).values if not cells.is_blank(cell)]

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether some number in the table has a comma that cannot be grouping thousands."""
        for column in self.table.columns:
            if column.is_raw and any("," in batch for batch in column.values.joined()):
                filled = self._filled(column)
                if all(map(cells.is_number, filled)) and any(
                    "," in cell and not _GROUPED.fullmatch(cell.strip()) for cell in filled
                ):
                    self.table.notes.append("Commas in numbers are read as decimal marks.")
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
        distinct = [text for text in texts.values if text is not None]
        stamps: dict[str | None, float] = {}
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
            raise self.text_error(column, odd, f"is not a date like {self._date_format}")
        values = texts.array(lambda text: stamps.get(text, np.nan))
        return pd.Series(decode_column(Feature("", "date"), values))

    def _dates(self, column: Column) -> pd.Series:
        texts = pd.Series(self.texts(column).at(slice(None)), dtype=object)
        dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
        if (invalid := dates.isna() & texts.notna()).any():
            raise self.text_error(column, texts[invalid.idxmax()], "is not a date")
        return dates.dt.tz_localize(None).dt.as_unit("ms")

    def _refuse_near_misses(self, column: Column, filled: list[str]) -> None:
        """A column of numbers or dates must not turn nominal because of how some are written."""
        if broken := next(filter(cells.ERROR.fullmatch, filled), None):
            cause = f"is a spreadsheet's error; mend it, or say --missing '{broken}'"
            raise self._error(column, broken, cause)
        counts = np.array([self.cells(column).counts[cell] for cell in filled])

        def mostly(test: Callable[[str], object]) -> bool:
            passing = [bool(test(cell.strip())) for cell in filled]
            return bool(
                2 * sum(passing) >= len(filled) or 2 * counts[passing].sum() >= counts.sum()
            )

        if mostly(lambda cell: cells.ISO_DATE.fullmatch(cell) or cells.OTHER_DATE.fullmatch(cell)):
            odd = next(cell for cell in filled if not cells.ISO_DATE.fullmatch(cell.strip()))
            cause = "is not a date written like 2024-12-31; give its pattern with --date-format"
            raise self._error(column, odd, f"{cause}. {_HINT}")
        if mostly(lambda cell: cells.is_number(cell) or cells.DRESSED_NUMBER.fullmatch(cell)):
            odd = next(cell for cell in filled if not cells.is_number(cell))
            cause = "is not a plain number; --missing names codes for missing"
            raise self._error(column, odd, f"{cause}. {_HINT}")

    def _error(self, column: Column, cell: str, cause: str) -> FormatError:
        return self.table.cell_error(column, self.cells(column).row_of(cell), cell, cause)

    def text_error(self, column: Column, text: str, cause: str) -> FormatError:
        return self.table.cell_error(column, self.texts(column).row_of(text), text, cause)


def _floats(batch: Sequence[str]) -> Array:
    filled = [cell or "nan" for cell in batch] if "" in batch else batch
    return np.fromiter(map(float, filled), float, len(batch))
