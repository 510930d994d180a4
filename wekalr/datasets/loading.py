"""Loading a dataset by its name."""

import os
from typing import Any

from wekalr._utils.listeners import report_to
from wekalr.data.dataset import Dataset
from wekalr.datasets import registry
from wekalr.io.options import ReadOptions
from wekalr.io.reading import read_dataset


def load(name: str | os.PathLike[str], **options: Any) -> Dataset:
    """Load a benchmark, a demo set or a file.

    Parameters
    ----------
    name : str or path
        A name that ``wekalr datasets`` lists, or a path. A benchmark is looked for in the folder
        `WEKALR_DATA`, then in the cache, and is otherwise downloaded.
    **options
        As for `read`.

    Returns
    -------
    Dataset
    """
    return load_dataset(name, options)


def load_dataset(
    name: str | os.PathLike[str], options: dict[str, Any], strict: bool = True
) -> Dataset:
    path, known = registry.locate(name)
    if known is None:
        return read_dataset(path, ReadOptions(**options), strict)
    benchmark = registry.benchmarks().get(known)
    given = {option: value for option, value in options.items() if value is not None}
    with report_to(None):
        settled = ReadOptions(**(benchmark.options if benchmark else {}) | given)
        data = read_dataset(path, settled, strict)
    data.name, data.notes = known, []  # how these files read is known, and not inferred
    return data
