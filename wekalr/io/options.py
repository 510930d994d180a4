"""What the user says about how to read a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from wekalr._utils.checks import check_choice, check_count
from wekalr.errors import SettingError

Names = str | Sequence[str | int] | None

MEANINGS = ("ranks", "orderings", "scores", "costs")
NOTATIONS = ("letters", "spaces")


class Repeated(tuple[str, ...]):
    """The values of a flag that was given several times. Each may itself list several names."""


@dataclass(frozen=True)
class ReadOptions:
    columns: str | None = None
    labels: int | Names = None
    unranked: str | None = None
    id: str | None = None
    ignore: Names = None
    nominal: Names = None
    sheet: str | None = None
    target: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: int | str | None = None
    notation: str | None = None
    unranked_code: str | int | float | None = None
    missing: str | int | float | Sequence[str | int | float] | None = None
    date_format: str | None = None
    keep: Names = None

    def __post_init__(self) -> None:
        for name, choices in (
            ("columns", MEANINGS),
            ("unranked", ("unknown", "last")),
            ("notation", NOTATIONS),
        ):
            if getattr(self, name) is not None:
                check_choice(name, getattr(self, name), choices)
        if self.label_count is not None:
            check_count("labels", self.label_count, 2)
        if self.header not in (None, "none") and not self.header_line:
            raise SettingError(
                f"header must be a line's number, from 1, or none; got {self.header!r}"
            )
        if self.delimiter is not None and (
            len(str(self.separator)) != 1 or self.separator in ('"', "\r", "\n")
        ):
            raise SettingError(
                f"the delimiter must be one character, or tab; got {self.delimiter!r}"
            )
        try:
            b"a".decode(self.encoding or "utf-8", "ignore")
        except (LookupError, TypeError):
            raise SettingError(
                f"unknown encoding {self.encoding!r}; try a name like cp1250"
            ) from None

    @property
    def label_count(self) -> int | None:
        if isinstance(self.labels, Integral):
            return int(self.labels)
        return (
            int(self.labels) if isinstance(self.labels, str) and self.labels.isdecimal() else None
        )

    @property
    def header_line(self) -> int | None:
        return int(str(self.header)) if str(self.header).isdecimal() else None

    @property
    def separator(self) -> str | None:
        return {"tab": "\t", "\\t": "\t", "space": " "}.get(self.delimiter or "", self.delimiter)

    @property
    def missing_texts(self) -> list[str]:
        is_number = isinstance(self.missing, int | float)
        return split_names(str(self.missing) if is_number else self.missing, [])  # type: ignore[arg-type]

    @property
    def describes_rankings(self) -> bool:
        given = (self.columns, self.labels, self.unranked, self.notation, self.unranked_code)
        return any(value is not None for value in given)

    def label_names(self, known: Sequence[str]) -> list[str]:
        if isinstance(self.labels, int) or self.label_count is not None:
            return []
        return split_names(self.labels, known)

    def column_names(self, known: Sequence[str] = ()) -> set[str]:
        """What the user calls columns. A line that holds these is a header."""
        listed = (self.ignore, self.nominal, self.keep)
        named = {name for names in listed for name in split_names(names, known)}
        return {*named, *self.label_names(known), *filter(None, (self.id, self.target))}

    @property
    def keeps_empty_rows(self) -> bool:
        return False


@dataclass(frozen=True)
class PredictOptions(ReadOptions):
    """For rows to predict: each must get its answer, and the model names its columns."""

    features: tuple[str, ...] = ()

    def column_names(self, known: Sequence[str] = ()) -> set[str]:
        return {*super().column_names(known), *self.features}

    @property
    def keeps_empty_rows(self) -> bool:
        return True


def split_names(names: Names, known: Sequence[str]) -> list[str]:
    """A list of names, from a list or from text with commas that is not itself a name."""
    if names is None:
        return []
    if isinstance(names, Repeated):
        return [name for text in names for name in split_names(text, known)]
    if isinstance(names, str):
        return [names] if names in known else [name.strip() for name in names.split(",")]
    return [str(name) for name in names]
