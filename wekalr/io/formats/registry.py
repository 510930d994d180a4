"""The one table of file formats."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from wekalr._utils.checks import check_choice
from wekalr._utils.types import PathLike
from wekalr.data.dataset import Dataset
from wekalr.errors import SettingError
from wekalr.io.content import Content
from wekalr.io.formats import c45, libsvm
from wekalr.io.formats.arff import weka_lr
from wekalr.io.formats.arff.reader import read_arff
from wekalr.io.formats.arff.writer import write_arff, write_xarff
from wekalr.io.formats.matlab import read_matlab
from wekalr.io.formats.preflib import read_preflib, write_preflib
from wekalr.io.formats.tables.delimited import read_delimited, write_delimited
from wekalr.io.formats.tables.excel import read_excel, write_excel
from wekalr.io.formats.tables.frames import read_parquet, write_parquet
from wekalr.io.formats.tables.labelled import read_labelled
from wekalr.io.formats.unreadable import refuse_if_unreadable
from wekalr.io.formats.weka_json import read_json, write_json
from wekalr.io.formats.xrff import read_xrff, write_xrff
from wekalr.io.options import ReadOptions
from wekalr.io.raw_table import RawTable
from wekalr.io.text_files import open_bytes

COLUMN_FORMS = ("ranking", "ranks", "orderings")

_OF_TEXT = ("encoding", "delimiter", "header")
_ARFF_START = rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s"


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    read: Callable[[Path, ReadOptions], RawTable]
    write: Callable[[Path, Content], None] | None = None
    start: bytes | None = None  # a pattern for its first bytes, which outweighs a file's name
    column_forms: tuple[str, ...] = COLUMN_FORMS  # the ways of writing rankings as columns
    own_forms: tuple[str, ...] = ()  # those for which the format has a type of its own
    is_text: bool = True  # it may be gzipped
    has_row_weights: bool = False
    keeps_rows: bool = True  # false if it holds only how often each ranking occurs
    options: tuple[str, ...] = ("encoding",)  # of those that apply to only some formats
    has_sparse_rows: bool = False
    # If it holds only features and a last class: what it keeps of a dataset, and what is lost.
    simplify: Callable[[Dataset], tuple[Dataset, list[str]]] | None = None
    other_file: Callable[[Path], Path] | None = None  # if it is a pair of files

    @property
    def forms(self) -> tuple[str, ...]:
        return self.column_forms + self.own_forms


FORMATS = {
    "XARFF": Format(
        (".xarff",),
        read_arff,
        write_xarff,
        _ARFF_START,
        column_forms=(),
        own_forms=("ranking", weka_lr.FORM),
        has_row_weights=True,
        has_sparse_rows=True,
    ),
    "ARFF": Format(
        (".arff",),
        read_arff,
        write_arff,
        own_forms=("fantail",),
        has_row_weights=True,
        has_sparse_rows=True,
    ),
    "XRFF": Format(
        (".xrff",),
        read_xrff,
        write_xrff,
        rb"(?s)(?:\xef\xbb\xbf)?\s*<\?xml.*<dataset\b",
        has_row_weights=True,
        has_sparse_rows=True,
        options=(),
    ),
    "JSON": Format(
        (".json",),
        read_json,
        write_json,
        rb'\s*\{\s*"header"\s*:',
        has_row_weights=True,
        has_sparse_rows=True,
    ),
    "C4.5": Format(
        (".names",),
        c45.read_c45,
        c45.write_c45,
        column_forms=("ranking",),
        simplify=c45.for_c45,
        other_file=c45.other_file,
    ),
    "libsvm": Format(
        (".libsvm", ".svmlight", ".svm"),
        libsvm.read_libsvm,
        libsvm.write_libsvm,
        libsvm.START,
        column_forms=("ranking",),
        has_sparse_rows=True,
        simplify=libsvm.for_libsvm,
    ),
    "MATLAB": Format(
        (".mat",), read_matlab, None, rb"MATLAB \d", is_text=False, options=("sheet",)
    ),
    "CSV": Format(
        (".csv", ".txt"),
        partial(read_delimited, usual=","),
        partial(write_delimited, delimiter=","),
        options=_OF_TEXT,
    ),
    "TSV": Format(
        (".tsv",),
        partial(read_delimited, usual="\t"),
        partial(write_delimited, delimiter="\t"),
        options=_OF_TEXT,
    ),
    "Excel": Format(
        (".xlsx",),
        read_excel,
        write_excel,
        rb"PK\x03\x04",
        is_text=False,
        options=("sheet", "header"),
    ),
    # Known by its start alone, since programs often give a table of text the ending .xls.
    "Excel 97": Format(
        (),
        partial(read_excel, legacy=True),
        None,
        rb"\xd0\xcf\x11\xe0",
        is_text=False,
        options=("sheet", "header"),
    ),
    "Parquet": Format(
        (".parquet",), read_parquet, write_parquet, rb"PAR1\x15", is_text=False, options=()
    ),
    "SPSS": Format((), partial(read_labelled, reader="read_sav"), None, rb"\$FL[23]@"),
    "Stata": Format((".dta",), partial(read_labelled, reader="read_dta"), None, rb"<stata_dta>"),
    "PrefLib": Format(
        (".soc", ".soi", ".toc", ".toi"),
        read_preflib,
        write_preflib,
        rb"(?:\xef\xbb\xbf)?(?:#.*\n)*?# DATA TYPE: [st]o[ci]\s",
        column_forms=(),
        own_forms=("ranking",),
        has_row_weights=True,
        keeps_rows=False,
    ),
    "PrefLib's categories": Format(
        (".cat",), read_preflib, None, rb"(?:\xef\xbb\xbf)?(?:#.*\n)*?# DATA TYPE: cat\s"
    ),
}


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def format_by_start(start: bytes) -> Format | None:
    return next((f for f in FORMATS.values() if f.start and re.match(f.start, start)), None)


def format_to_read(path: Path) -> Format:
    with open_bytes(path) as stream:
        start = stream.read(1 << 16)
    # A reader of text knows best what is wrong with a file that has its format's start or ending.
    by_start = format_by_start(start)
    if _suffix(path) not in (".xrff", ".json") and not (by_start and by_start.is_text):
        refuse_if_unreadable(path, start)
    if _suffix(path) == ".data" and c45.is_data_of_pair(path):
        return FORMATS["C4.5"]
    by_name = (f for f in FORMATS.values() if _suffix(path) in f.suffixes)
    return by_start or next(by_name, FORMATS["CSV"])


def format_to_write(path: PathLike, form: str = "ranking") -> Format:
    """Return the format of a path; refuse a format or a form that cannot be written."""
    writable = [f for f in FORMATS.values() if f.write]
    check_choice("write_as", form, dict.fromkeys(each for f in writable for each in f.forms))
    suffix = _suffix(Path(path))
    zipped = Path(path).suffix.lower() == ".gz"
    file_format = next(
        (f for f in writable if suffix in f.suffixes and (f.is_text or not zipped)), None
    )
    if file_format is None:
        text, binary = (
            ", ".join(s for f in writable if f.is_text == kind for s in f.suffixes)
            for kind in (True, False)
        )
        raise SettingError(
            f"cannot write {path}: the name must end in {text} (with or without .gz), {binary}"
        )
    if form not in file_format.forms:
        able = next(f for f in writable if form in f.forms)
        raise SettingError(f"{suffix} cannot be written as {form}; {able.suffixes[0]} can")
    return file_format


def format_for_predictions(path: PathLike, form: str = "ranking") -> Format:
    check_choice("write_as", form, COLUMN_FORMS)
    file_format = format_to_write(path, form)
    if not file_format.keeps_rows or file_format.simplify:
        raise SettingError(f"cannot write {path}: its format has no row for each prediction")
    return file_format
