"""What the user says about how to read a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from wekalr._utils.checks import check_choice, check_count

Names = str | Sequence[str | int] | None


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

    def __post_init__(self) -> None:
        if self.columns is not None:
            check_choice("columns", self.columns, ("ranks", "orderings"))
        if self.unranked is not None:
            check_choice("unranked", self.unranked, ("unknown", "last"))
        if self.label_count is not None:
            check_count("labels", self.label_count, 2)

    @property
    def label_count(self) -> int | None:
        if isinstance(self.labels, Integral):
            return int(self.labels)
        return (
            int(self.labels) if isinstance(self.labels, str) and self.labels.isdecimal() else None
        )

    def label_names(self, known: Sequence[str]) -> list[str]:
        if isinstance(self.labels, int) or self.label_count is not None:
            return []
        return split_names(self.labels, known)

    def nominal_names(self, known: Sequence[str]) -> list[str]:
        return split_names(self.nominal, known)


def split_names(names: Names, known: Sequence[str]) -> list[str]:
    """A list of names, from a list or from text with commas that is not itself a name."""
    if names is None:
        return []
    if isinstance(names, str):
        return [names] if names in known else [name.strip() for name in names.split(",")]
    return [str(name) for name in names]
