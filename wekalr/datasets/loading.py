"""Loading a dataset by its name."""

import os
from typing import Any

from wekalr._utils.listeners import report_to
from wekalr.data.dataset import Dataset, replaced
from wekalr.datasets import registry
from wekalr.errors import FormatError, SettingError, shown
from wekalr.io.options import Names, ReadOptions, Repeated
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
        The features and rankings.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> len(data), data.labels
    (240, ['walk', 'bike', 'bus', 'car'])
    """
    return load_dataset(name, options)


def load_with_folds(name: str, options: dict[str, Any], column: str) -> tuple[Dataset, Any]:
    """Return the data without the column that gives each row's fold, and that column."""

    def with_column(names: Names) -> Names:
        if isinstance(names, str | Repeated):
            return Repeated([*([names] if isinstance(names, str) else names), column])
        return [*(names or ()), column]

    keep = options.get("keep")
    more = {"nominal": with_column(options.get("nominal")), "keep": keep and with_column(keep)}
    try:
        data = load_dataset(name, options | more)
    except FormatError as error:
        named = f"names {shown(column)}"
        cause = error.cause.replace(f"`nominal=` {named}", f"`folds=` {named}")
        raise FormatError(cause, error.path, error.line) from None
    for values in (data.X.get(column), data.groups, data.ids, data.folds):
        if values is not None and values.name == column:
            return replaced(data, X=data.X.drop(columns=column, errors="ignore")), values
    raise SettingError(f"`folds=` names {shown(column)}, which has another role")


def load_dataset(
    name: str | os.PathLike[str], options: dict[str, Any], strict: bool = True
) -> Dataset:
    path, known = registry.locate(name)
    if known is None or known in registry.scenarios():  # whose notes say how runs became costs
        return read_dataset(path, ReadOptions(**options), strict)
    benchmark = registry.benchmarks().get(known)
    given = {option: value for option, value in options.items() if value is not None}
    with report_to(None):
        settled = ReadOptions(**(benchmark.options if benchmark else {}) | given)
        data = read_dataset(path, settled, strict)
    data.name = known
    data.notes = []  # how these files read is known, and not inferred
    return data
