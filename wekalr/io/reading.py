"""Reading a dataset from any format."""

import inspect
import textwrap
from dataclasses import fields
from pathlib import Path
from typing import Any

from wekalr._utils.listeners import announce
from wekalr._utils.process_wide import collector_paused
from wekalr.data.dataset import Dataset
from wekalr.errors import FormatError
from wekalr.io.interpreting.datasets import Interpretation, features_only
from wekalr.io.layouts import positions
from wekalr.io.layouts.column_types import ColumnTypes
from wekalr.io.model_input import ModelInput
from wekalr.io.opening import Tables, open_table
from wekalr.io.options import PredictOptions, ReadOptions
from wekalr.io.suggesting import Suggestion, suggestions_for, with_suggestions

_NO_RANKINGS = (
    "has no rankings. Expected a column like b>a>c, or label columns given by `labels=` and "
    "`columns=`"
)


def _with_each_option(function: Any) -> None:
    """Have the signature and the docstring list what `**options` stands for."""
    signature = inspect.signature(function)
    listed = inspect.signature(ReadOptions).parameters.values()
    function.__signature__ = signature.replace(parameters=[signature.parameters["source"], *listed])
    entries = [
        f"{each.name} : {each.metadata['metavar']}, optional\n"
        + textwrap.indent(textwrap.fill(each.metadata["help"], 92), " " * 4)
        for each in fields(ReadOptions)
    ]
    function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace(
        "**options", "\n".join(entries)
    )


def read(source: Any, **options: Any) -> Dataset:
    """Read XARFF, ARFF, CSV, TSV, Excel, Parquet, SPSS, Stata or PrefLib, or a table in memory.

    What you say comes first, then what the file declares, and only then inference. Whatever was
    inferred is in the dataset's `notes`. Several names or texts are a list, or have commas between.

    Parameters
    ----------
    source : path, DataFrame or array
        A file or a table in memory. Text files may be gzipped, and a folder is a scenario of ASlib.
    **options

    Returns
    -------
    Dataset
        The features and rankings, with all that the source says of the rows.

    Raises
    ------
    FormatError
        If the input is malformed or ambiguous.

    Examples
    --------
    >>> import wekalr
    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [25, 60], "ranking": ["tea>milk>water", "water>tea>milk"]})
    >>> data = wekalr.read(table)
    >>> data.labels
    ['milk', 'tea', 'water']
    >>> data.y
    array([[2., 1., 3.],
           [3., 2., 1.]])
    """
    return read_dataset(source, ReadOptions(**options))


_with_each_option(read)


def suggest(source: Any, **options: Any) -> list[Suggestion]:
    """List the few readings that fit a file or a table, the likeliest first.

    Each has been tried, and shows one row in words. Choose by comparing that row with your data.

    Parameters
    ----------
    source : path, DataFrame or array
        A file or a table in memory.
    **options

    Returns
    -------
    list of Suggestion
        Each has `options`, the keywords of `read`; `command`, which shows that reading in a shell;
        and `example`, one row in words. The list is empty if the file needs mending first.

    Raises
    ------
    FormatError
        If the input is no table at all.

    Examples
    --------
    >>> import pandas as pd, wekalr
    >>> table = pd.DataFrame({"tea": [1, 2, 3], "milk": [2, 3, 1], "water": [3, 1, 2]})
    >>> first = wekalr.suggest(table)[0]
    >>> first.example
    'line 2: water > tea > milk'
    >>> wekalr.read(table, **first.options).labels
    ['tea', 'milk', 'water']
    """
    return suggestions_for(Tables(source), ReadOptions(**options))


_with_each_option(suggest)


def read_dataset(source: Any, options: ReadOptions, strict: bool = True) -> Dataset:
    """Read a source. Unless `strict`, the options may name columns that only another file has."""
    tables = Tables(source)
    try:
        with collector_paused:
            interpretation = Interpretation(tables.types_for(options), options, strict)
            data = interpretation.dataset()
    except FormatError as error:
        raise with_suggestions(error, tables, options) from error.__cause__
    announce(interpretation.table.path, data.notes)
    return data


def no_rankings(source: Path, options: ReadOptions, cause: str = _NO_RANKINGS) -> FormatError:
    """Return the error for plain data that was given to a command which needs rankings."""
    return with_suggestions(FormatError(cause, source), Tables(source), options, with_plain=False)


def read_features(path: Path, model: ModelInput, given: ReadOptions) -> Dataset:
    """Return each row's values of a model's features, from a file that need have no rankings."""
    learned: dict[str, Any] = {
        "missing": [*model.trained_on.missing, *given.missing_texts],
        "date_format": given.date_format or model.trained_on.date_format,
        "features": tuple(model.needed.names),
        "models_labels": tuple(model.labels),
    }
    options = PredictOptions(**vars(given) | learned)
    table = open_table(path, options)
    positions.settle_for_model(table, model, options)
    types = ColumnTypes(table, options.date_format)
    data = features_only(
        types, options, model.needed, model.trained_on.id_name, model.needs_weights
    )
    announce(table.path, data.notes)
    return data
