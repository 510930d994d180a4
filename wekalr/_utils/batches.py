"""Working on a few rows at a time, to bound scratch memory and the wait for Ctrl-C."""

CELLS_PER_BATCH = 2_000_000
_ROWS_PER_CALL = 64


def row_batches(n_rows: int, row_size: int) -> list[slice]:
    """Return at least one slice of rows, where each row needs scratch of `row_size` numbers."""
    step = max(1, CELLS_PER_BATCH // row_size)
    return [slice(at, min(at + step, n_rows)) for at in range(0, max(n_rows, 1), step)]


def interruptible_batches(n_rows: int) -> list[slice]:
    """Return slices of a few rows each, since Ctrl-C cannot interrupt compiled code."""
    return [slice(at, at + _ROWS_PER_CALL) for at in range(0, n_rows, _ROWS_PER_CALL)]
