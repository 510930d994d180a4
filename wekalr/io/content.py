"""What every file format is written from."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import pandas as pd

from wekalr._utils.types import Array


@dataclass(frozen=True)
class Content:
    name: str
    leading: dict[str, pd.Series]  # the id, the features and an ordinary target
    ranked: dict[str, pd.Series] = field(default_factory=dict)  # the rankings as columns
    weights: Array | None = None  # for a format that has row weights of its own
    identifiers: Container[str] = ()  # leading columns that others join on, beside an id: column
    # In place of `ranked`, for a form that the format has a type of its own for.
    rankings: Array | None = None
    labels: Sequence[str] = ()
    weights_are_counts: bool = False
    form: str = "ranking"
    is_sparse: bool = False  # its rows are to leave out their zeros
    remark: str = ""  # for a format that has comments

    @property
    def columns(self) -> dict[str, pd.Series]:
        return self.leading | self.ranked

    def some_rows(self, rows: slice) -> "Content":
        """Return the columns of some rows, and none of what a format holds beside columns."""
        leading = {name: series.iloc[rows] for name, series in self.leading.items()}
        ranked = {name: series.iloc[rows] for name, series in self.ranked.items()}
        return Content(self.name, leading, ranked, identifiers=self.identifiers)
