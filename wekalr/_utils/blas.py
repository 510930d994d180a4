"""Matrix products whose result does not depend on the number of cores."""

from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from wekalr._utils.shared_context import SharedContext


@SharedContext
def one_blas_thread() -> Iterator[None]:
    """Sums that are split over more threads round differently."""
    with threadpool_limits(1):
        yield
