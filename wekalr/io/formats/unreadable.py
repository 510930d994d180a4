"""Kinds of file that we do not read, so that they are named and not taken for broken tables."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path

from wekalr.errors import FormatError

MODEL = "a wekalr model"
PICTURE = "a PDF or a picture"
PAGE = "an XML or HTML document"
JAVA_OBJECT = "a Weka model or another serialised Java object"
_UNPACK = "unpack it first"
_EXPORT = "save its table as CSV"
_BY_START = {
    rb"BZh[1-9]1AY&SY": ("a bzip2 archive", _UNPACK),
    rb"\xfd7zXZ\x00": ("an xz archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("a Zstandard archive", _UNPACK),
    rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07|(?s:.{257})ustar[\x00 ]": ("an archive", _UNPACK),
    rb"RD[XAB][23]\n|X\n\x00\x00\x00": ("R's data", "save its table with write.csv"),
    rb"\xac\xed\x00\x05": (JAVA_OBJECT, "give a file of data, such as Weka saves in ARFF"),
    rb"\x80[\x02-\x05]": ("a Python pickle", _EXPORT),
    rb"\x93NUMPY": ("a NumPy array", "pass numpy.load's result to wekalr.read"),
    rb"\x89HDF\r\n": ("an HDF5 file", _EXPORT),
    rb"ARROW1\x00": ("a Feather file", "save it as Parquet"),
    rb"SQLite format 3\x00": ("an SQLite database", _EXPORT),
    rb"%PDF-\d|\x89PNG\r\n|\xff\xd8\xff": (PICTURE, "give a file of data"),
    rb"(?i)\s*<(\?xml|!doctype html|html)\b": (PAGE, _EXPORT),
    rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:': ("a JSON document", _EXPORT),
}
_BY_MEMBER = {
    "manifest.json": (MODEL, "give a file of data"),
    "content.xml": ("an OpenDocument file", "save it as .xlsx or CSV"),
    "word/document.xml": ("a Word document", _EXPORT),
}


def refuse_if_unreadable(path: Path, start: bytes) -> None:
    if path.suffix.lower() == ".m":
        raise FormatError("is MATLAB's code, which wekalr does not run; save it as .mat", path)
    if kind := kind_of(path, start):
        raise FormatError(f"is {kind[0]}, which wekalr does not read as data; {kind[1]}", path)


def kind_of(path: Path, start: bytes) -> tuple[str, str] | None:
    """Return what the file is, and what to do about it; None if it may be data."""
    if start.startswith(b"PK\x03\x04"):
        return _zip_kind(path)
    return next((kind for pattern, kind in _BY_START.items() if re.match(pattern, start)), None)


def _zip_kind(path: Path) -> tuple[str, str] | None:
    """Return what a zip file is; None for a workbook, or for what may be a damaged one."""
    with (
        suppress(zipfile.BadZipFile, OSError, ValueError, NotImplementedError),
        zipfile.ZipFile(path) as archive,
    ):
        names = archive.namelist()
        if not any(name.startswith("xl/") for name in names):
            return next(
                (_BY_MEMBER[n] for n in names if n in _BY_MEMBER), ("a zip archive", _UNPACK)
            )
    return None
