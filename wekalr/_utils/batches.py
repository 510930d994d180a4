"""Working on a few rows at a time, so that scratch memory does not grow with their number."""

CELLS_PER_BATCH = 2_000_000


def row_batches(n_rows: int, row_size: int) -> list[slice]:
    """At least one batch, where each row needs scratch of `row_size` numbers."""
    step = max(1, CELLS_PER_BATCH // row_size)
    return [slice(at, min(at + step, n_rows)) for at in range(0, max(n_rows, 1), step)]
