"""How large an input may be. Each limit is far above real files."""

from wekalr._utils.types import PathLike
from wekalr.data.sparse import MOST_DENSE_CELLS
from wekalr.errors import FormatError

LINE_LENGTH = 1 << 24
LINES = 50_000_000
COLUMNS = 100_000
LABELS = 1_000
UNPACKED_BYTES = 1 << 31
CELLS = MOST_DENSE_CELLS


def check_cells(count: int, path: PathLike) -> None:
    if count > CELLS:
        raise FormatError(f"the rows are past the limit of {CELLS:,} cells", path)


def check_columns(count: int, path: PathLike, line: int | None = None) -> None:
    if count > COLUMNS:
        raise FormatError(f"more columns than the limit of {COLUMNS:,}", path, line)


def check_pairs(n_rows: int, n_labels: int, path: PathLike) -> None:
    if n_rows * n_labels**2 > 4 * CELLS:
        raise FormatError(f"the partial orders are past the limit of {4 * CELLS:,} pairs", path)
