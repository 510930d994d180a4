"""Loading a dataset by its name."""

import os
from typing import Any

from wekalr._utils.notes import heard_by
from wekalr.data.dataset import Dataset
from wekalr.datasets import registry
from wekalr.io.reading import read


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
    path, known = registry.locate(name)
    if known is None:
        return read(path, **options)
    benchmark = registry.benchmarks().get(known)
    given = {option: value for option, value in options.items() if value is not None}
    with heard_by(None):
        data = read(path, **(benchmark.options if benchmark else {}) | given)
    data.name, data.notes = known, []  # how these files read is known, and not inferred
    return data
