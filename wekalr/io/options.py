"""What the user says about how to read a table.

Each option is declared here alone. The arguments of `read`, the commands' flags and the keys of a
study's dataset are made from these fields.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from wekalr._utils.checks import check_choice, check_count
from wekalr.errors import SettingError

Names = str | Sequence[str | int] | None
Codes = str | int | float | Sequence[str | int | float] | None

MEANINGS = ("ranks", "orderings", "scores", "costs")
NOTATIONS = ("letters", "spaces")
SPELLED_OUT = {"\\t": "\t", "tab": "\t", "space": " ", "newline": "\n"}
_NEEDS_ONE_OF = {
    "shown": ("best", "worst", "points"),
    "points": ("shown",),
    "draw": ("best", "worst"),
}
_OF_OTHER_LAYOUTS = ("long", "columns", "places", "separator")
_DOES_NOT_GO_WITH = {
    "best": _OF_OTHER_LAYOUTS,
    "worst": _OF_OTHER_LAYOUTS,
    "points": (*_OF_OTHER_LAYOUTS, "best", "worst"),
    "separator": ("notation", "places"),
}


class Repeated(tuple[str, ...]):
    """The values of a flag that was given several times. Each may itself list several names."""


def _option(metavar: str, help: str, *, is_list: bool = False) -> Any:
    return field(default=None, metadata={"metavar": metavar, "help": help, "is_list": is_list})


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    columns: str | None = _option(
        "|".join(MEANINGS), "What the label columns hold. A high score is good, and a low cost."
    )
    costs: str | None = _option(
        "keep|drop", "Whether to keep costs and scores, or only their order."
    )
    labels: int | Names = _option(
        "N|NAMES|none",
        "The number of label columns; or the names of those, of the ranking column or of a "
        "survey's question; or the labels themselves, alone or after such names; or none, for "
        "plain data.",
        is_list=True,
    )
    unranked: str | None = _option("unknown|last", "The place of a label that a row leaves out.")
    id: str | None = _option("COLUMN", "The column that identifies rows.")
    ignore: Names = _option("COLUMNS", "Columns to leave out.", is_list=True)
    nominal: Names = _option("COLUMNS", "Columns to read as categories.", is_list=True)
    sheet: str | None = _option("NAME", "The sheet of a workbook, or the variables of a .mat file.")
    target: str | None = _option("COLUMN", "An ordinary class, in place of rankings.")
    encoding: str | None = _option("NAME", "A text file's encoding, like cp1250.")
    delimiter: str | None = _option("CHARACTER", "What stands between cells.")
    header: int | str | None = _option("LINE|none", "The header's line, from 1.")
    notation: str | None = _option(
        "|".join(NOTATIONS), "For rankings like e>abd, where letters tie, or like tea milk."
    )
    separator: str | None = _option("TEXT", "What stands between the labels of a list.")
    places: Codes = _option(
        "TEXTS", "Your words for the places, in the cells or the headers, best first.", is_list=True
    )
    unranked_code: Codes = _option(
        "TEXTS", "What stands for an unranked label, like 0 or undervote.", is_list=True
    )
    missing: Codes = _option("TEXTS", "What stands for a missing feature value.", is_list=True)
    date_format: str | None = _option(
        "PATTERN", "How dates are written, in Java's letters like dd/MM/yyyy, or in strftime's."
    )
    keep: Names = _option("COLUMNS", "The features; all other columns are left out.", is_list=True)
    weights: str | None = _option("COLUMN", "Sampling weights. They are rescaled to a mean of 1.")
    counts: str | None = _option("COLUMN", "How many people gave each row.")
    group: str | None = _option(
        "COLUMN|none",
        "Rows that stay together in every split, like one person's. By default, those with one id.",
    )
    long: Names = _option(
        "ID,ITEM,VALUE",
        "The columns of a table with a row for each id and item. The id may take several.",
        is_list=True,
    )
    shown: Names = _option("COLUMNS", "The items that each row was shown.", is_list=True)
    best: str | None = _option("COLUMN", "The best item: its name, or its column among the shown.")
    worst: str | None = _option("COLUMN", "The worst item, likewise. The others tie between.")
    draw: Codes = _option("TEXTS", "What stands for a tie, in place of the best.", is_list=True)
    points: Names = _option(
        "COLUMNS", "The points of each item shown, in place of best. More is better.", is_list=True
    )

    def __post_init__(self) -> None:
        for name, choices in (
            ("columns", MEANINGS),
            ("costs", ("keep", "drop")),
            ("unranked", ("unknown", "last")),
            ("notation", NOTATIONS),
        ):
            if getattr(self, name) is not None:
                check_choice(name, getattr(self, name), choices)
        for name in ("id", "target", "weights", "counts", "group", "best", "worst"):
            if not isinstance(getattr(self, name), str | None):
                raise SettingError(f"{name} must be the name of a column")
        self._check_layout()
        if self.label_count is not None:
            check_count("labels", self.label_count, 2)
        if self.header not in (None, "none") and not self.header_line:
            raise SettingError(
                f"header must be a line's number, from 1, or none; got {self.header!r}"
            )
        if self.delimiter is not None and (
            len(str(self.cell_delimiter)) != 1 or self.cell_delimiter in ('"', "\r", "\n")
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

    def _check_layout(self) -> None:
        given = {name for name, value in vars(self).items() if value is not None}
        for name, needed in _NEEDS_ONE_OF.items():
            if name in given and given.isdisjoint(needed):
                raise SettingError(f"`{name}=` needs " + " or ".join(f"`{x}=`" for x in needed))
        for name, others in _DOES_NOT_GO_WITH.items():
            if name in given and (clash := given.intersection(others)):
                raise SettingError(f"`{name}=` does not go with `{min(clash)}=`")
        names = split_names(self.long, [])
        if self.long is not None and len(set(names)) < max(3, len(names)):
            raise SettingError("`long=` needs different columns: the id, the item and its value")
        if self.places is not None and self.columns in ("scores", "costs"):
            raise SettingError("`places=` lists the best first, so there are no scores or costs")
        if self.separator == "" or not isinstance(self.separator, str | None):
            raise SettingError(f"separator must be some text; got {self.separator!r}")
        if self.is_plain and (self.describes_rankings or self.long or self.has_picks):
            raise SettingError("with `labels='none'`, no other option may describe rankings")

    @property
    def is_plain(self) -> bool:
        return isinstance(self.labels, str) and self.labels == "none"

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
    def cell_delimiter(self) -> str | None:
        return SPELLED_OUT.get(self.delimiter or "", self.delimiter)

    @property
    def list_separator(self) -> str | None:
        return SPELLED_OUT.get(self.separator or "", self.separator)

    @property
    def missing_texts(self) -> list[str]:
        return code_texts(self.missing)

    @property
    def unranked_texts(self) -> list[str]:
        return code_texts(self.unranked_code)

    @property
    def has_picks(self) -> bool:
        return self.best is not None or self.worst is not None or self.points is not None

    @property
    def group_column(self) -> str | None:
        return None if self.group == "none" else self.group

    @property
    def describes_rankings(self) -> bool:
        labels = None if self.is_plain else self.labels
        layout = (labels, self.columns, self.notation, self.separator, self.places)
        return any(value is not None for value in (*layout, self.unranked, self.unranked_code))

    def label_names(self, known: Sequence[str]) -> list[str]:
        if isinstance(self.labels, int) or self.label_count is not None or self.is_plain:
            return []
        return split_names(self.labels, known)

    def column_names(self, known: Sequence[str] = ()) -> set[str]:
        """Return the names by which the options call columns.

        A line that holds these is a header.
        """
        listed = (self.ignore, self.nominal, self.keep, self.long, self.shown, self.points)
        named = {name for names in listed for name in split_names(names, known)}
        single = (self.id, self.target, self.weights, self.counts, self.group_column)
        return {*named, *self.label_names(known), *filter(None, (*single, self.best, self.worst))}

    @property
    def keeps_empty_rows(self) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class PredictOptions(ReadOptions):
    """For rows to predict: each must get its answer, and the model names its columns."""

    features: tuple[str, ...] = ()
    models_labels: tuple[str, ...] = ()

    def column_names(self, known: Sequence[str] = ()) -> set[str]:
        return {*super().column_names(known), *self.features}

    @property
    def keeps_empty_rows(self) -> bool:
        return True


def code_texts(codes: Any, known: Sequence[str] = ()) -> list[str]:
    return split_names(str(codes) if isinstance(codes, int | float) else codes, known)


def split_names(names: Names, known: Sequence[str]) -> list[str]:
    """Return a list of names, from a list or from text with commas that is not itself a name."""
    if names is None:
        return []
    if isinstance(names, Repeated):
        return [name for text in names for name in split_names(text, known)]
    if isinstance(names, str):
        return [names] if names in known else [name.strip() for name in names.split(",")]
    return [str(name) for name in names]
