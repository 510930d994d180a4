"""Taking the frames and columns of Polars and Arrow wherever pandas' are taken."""

from typing import Any


def as_pandas(value: Any) -> Any:
    """Return a frame or a column of Polars or Arrow as pandas', and anything else as it is."""
    if type(value).__module__.partition(".")[0] not in ("polars", "pyarrow"):
        return value
    converted = _converted(value)
    # Without a copy, some columns would lie in Arrow's memory, which is read-only.
    return value if converted is value else converted.copy()


def _converted(value: Any) -> Any:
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
