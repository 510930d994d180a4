"""Taking the frames and columns of Polars and Arrow wherever pandas' are taken."""

from typing import Any


def as_pandas(value: Any) -> Any:
    """Return a frame or a column of Polars or Arrow as pandas', and anything else as it is."""
    if type(value).__module__.partition(".")[0] not in ("polars", "pyarrow"):
        return value
    import narwhals
    import pyarrow

    if isinstance(value, pyarrow.RecordBatch | pyarrow.Array):
        return value.to_pandas()
    wrapped = narwhals.from_native(value, allow_series=True, pass_through=True)
    if isinstance(wrapped, narwhals.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, narwhals.Series):
        return wrapped.to_pandas().rename(wrapped.name or None)
    return value if wrapped is value else wrapped.to_pandas()
