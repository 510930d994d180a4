"""Loading a dataset by its name."""

import os
from typing import Any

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
    if path.suffix == ".csv":
        options["columns"] = options.get("columns") or "ranks"
    data = read(path, **options)
    data.name = known
    return data
