"""Reading a dataset from any format."""

import inspect
import os
import textwrap
from dataclasses import fields
from pathlib import Path
from typing import Any

from wekalr._utils.listeners import announce
from wekalr.data.dataset import Dataset
from wekalr.errors import FormatError
from wekalr.io import tools
from wekalr.io.aslib import read_scenario
from wekalr.io.formats import format_to_read
from wekalr.io.model_input import ModelInput
from wekalr.io.options import PredictOptions, ReadOptions, split_names
from wekalr.io.raw_table import RawTable
from wekalr.io.roles import positions
from wekalr.io.roles.assignment import Roles
from wekalr.io.roles.responses import drop_previews
from wekalr.io.tables.frames import table_from_frame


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
        Text files may be gzipped. A folder is a scenario of ASlib.
    **options

    Returns
    -------
    Dataset

    Raises
    ------
    FormatError
        If the input is malformed or ambiguous.
    """
    return read_dataset(source, ReadOptions(**options))


_with_each_option(read)


def read_dataset(source: Any, options: ReadOptions, strict: bool = True) -> Dataset:
    """Unless `strict`, the options were given for another file, whose columns this may lack."""
    table = _read_table(source, options)
    positions.settle_columns(table)
    drop_previews(table, split_names(options.ignore, [column.header for column in table.columns]))
    data = Roles(table, options, strict).dataset()
    announce(table.path, data.notes)
    return data


def read_features(path: Path, model: ModelInput, given: ReadOptions) -> Dataset:
    """Each row's values of a model's features, from a file that need have no rankings."""
    learned: dict[str, Any] = {
        "missing": [*model.trained_on.missing, *given.missing_texts],
        "date_format": given.date_format or model.trained_on.date_format,
        "features": tuple(model.needed.names),
    }
    options = PredictOptions(**vars(given) | learned)
    table = _read_table(path, options)
    positions.settle_for_model(table, model, options)
    data = Roles(table, options, strict=False).features_only(model.needed, model.trained_on.id_name)
    announce(table.path, data.notes)
    return data


def _read_table(source: Any, options: ReadOptions) -> RawTable:
    is_file = isinstance(source, str | os.PathLike)
    table = read_file(Path(source), options) if is_file else table_from_frame(source)
    if table.rankings is None and table.default_target is None:
        tools.mark_columns(table)
    elif table.rankings is not None and (options.long or options.picks_ends):
        raise table.error("declares its rankings, so --long, --best and --worst do not apply")
    return table


def read_file(path: Path, options: ReadOptions) -> RawTable:
    if path.is_dir():
        return read_scenario(path, options)
    found = format_to_read(path)
    if options.sheet is not None and "sheet" not in found.options:
        raise FormatError("is not an Excel workbook, so --sheet does not apply", path)
    for flag in ("delimiter", "header", "encoding"):
        if getattr(options, flag) is not None and flag not in found.options:
            raise FormatError(f"is of a format that --{flag} does not apply to", path)
    return found.read(path, options)
