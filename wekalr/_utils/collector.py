"""Python's cycle collector, in a process that is wekalr's own."""

import gc


def spare_the_collector() -> None:
    """It would walk the libraries' objects over and over while they are imported."""
    gc.set_threshold(100_000, 100)
