"""MATLAB's .mat files, whose matrices stand side by side as the columns of one table."""

import math
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wekalr.data.sparse import is_matrix, sparse_columns
from wekalr.errors import FormatError, listed, shown
from wekalr.io import limits
from wekalr.io.options import ReadOptions, split_names
from wekalr.io.problems import Problem
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.text_files import read_bytes

_NUMBER_CLASSES = ("double", "single", "logical", "sparse", "int", "uint")
_CALL_SCIPY = """
import io, pickle, sys, warnings, scipy.io
function, content, options = pickle.load(sys.stdin.buffer)
warnings.simplefilter("error")  # it only warns of a variable that it cannot read
pickle.dump(getattr(scipy.io, function)(io.BytesIO(content), **options), sys.stdout.buffer)
"""


def read_matlab(path: Path, options: ReadOptions) -> RawTable:
    content = read_bytes(path)
    if content.startswith(b"MATLAB 7.3"):
        raise FormatError("is in MATLAB's format 7.3; save it with the option -v7", path)
    listing = _by_scipy("whosmat", content, path)
    shapes = {
        name: shape
        for name, shape, kind in listing
        if len(shape) == 2 and (kind.startswith(_NUMBER_CLASSES) or (kind == "cell" and 1 in shape))
    }
    names = _chosen(shapes, options, path)
    n_rows = _n_rows(shapes[names[0]])
    dense = [name for name, _, kind in listing if name in names and kind != "sparse"]
    limits.check_cells(sum(math.prod(shapes[name]) for name in dense), path)
    limits.check_columns(sum(math.prod(shapes[name]) for name in names) // n_rows, path)
    if n_rows > limits.LINES:
        raise FormatError(f"more rows than the limit of {limits.LINES:,}", path)

    variables = _by_scipy("loadmat", content, path, variable_names=names)
    table = RawTable(str(path), path.name.split(".")[0], [], range(1, n_rows + 1))
    for name in names:
        table.columns += _columns(name, variables[name], path)
    table.is_sparse = any(column.is_sparse for column in table.columns)
    if unused := [name for name, _, _ in listing if name not in names]:
        table.notes.append(f"The variables {listed(unused)} are left out (`sheet=`).")
    return table


def _by_scipy(function: str, content: bytes, path: Path, **options: Any) -> Any:
    """Call SciPy's reader in a process of its own, since some damage crashes it outright."""
    request = pickle.dumps((function, content, options))
    command = [sys.executable, "-P", "-c", _CALL_SCIPY]
    done = subprocess.run(command, input=request, capture_output=True)
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise FormatError(f"is not a readable MATLAB file ({last_words or 'it is damaged'})", path)
    return pickle.loads(done.stdout)


def _n_rows(shape: tuple[int, int]) -> int:
    """Return a variable's rows. A vector counts as a column, whichever way it lies."""
    return shape[1] if shape[0] == 1 else shape[0]


def _chosen(shapes: dict[str, tuple[int, int]], options: ReadOptions, path: Path) -> list[str]:
    """Return the variables that the user names, or else all but the scalars."""
    names = split_names(options.sheet, []) or [n for n in shapes if math.prod(shapes[n]) > 1]
    described = ", ".join(
        f"{name} ({rows} × {columns})" for name, (rows, columns) in shapes.items()
    )
    if unknown := [name for name in names if name not in shapes or 0 in shapes[name]]:
        raise FormatError(f"has no matrix {shown(unknown[0])}, but {described}", path)
    if not names:
        raise FormatError("has no matrix of numbers", path)
    by_rows: dict[int, list[str]] = {}
    for name in dict.fromkeys(names):
        by_rows.setdefault(_n_rows(shapes[name]), []).append(name)
    if len(by_rows) > 1:
        cause = f"its matrices differ in their rows: {described}. Name some with `sheet=`"
        raise Problem(cause, path, None, [{"sheet": ",".join(each)} for each in by_rows.values()])
    return next(iter(by_rows.values()))


def _columns(name: str, matrix: Any, path: Path) -> list[Column]:
    """Return a matrix X as the columns X1, X2, …, which the name X stands for together."""
    matrix = matrix.T if matrix.shape[0] == 1 else matrix
    if matrix.dtype == object:
        return [Column(name, _texts(name, matrix[:, 0], path), has_untyped_text=True)]
    if matrix.dtype.kind not in "fiub":
        raise FormatError(f"the matrix {shown(name)} does not hold real numbers", path)
    if is_matrix(matrix):
        try:
            matrix.tocsc().check_format()
        except ValueError as error:
            raise FormatError(f"the sparse matrix {shown(name)} is damaged", path) from error
    by_column = (
        sparse_columns(matrix) if is_matrix(matrix) else map(pd.Series, matrix.T.astype(float))
    )
    if matrix.shape[1] == 1:
        return [Column(name, next(by_column))]
    return [
        Column(f"{name}{number}", values, question=name)
        for number, values in enumerate(by_column, 1)
    ]


def _texts(name: str, cells: Any, path: Path) -> pd.Series:
    if not all(isinstance(cell, np.ndarray) and cell.size < 2 for cell in cells):
        raise FormatError(f"each cell of {shown(name)} must hold one text", path)
    return pd.Series([str(cell.item()) if cell.size else None for cell in cells], dtype=object)
