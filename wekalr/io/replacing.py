"""Whether an output may replace the file that is in its place."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path

from wekalr._utils.files import check_output
from wekalr._utils.types import PathLike
from wekalr.errors import FormatError, WekaLRError
from wekalr.io.formats import c45, unreadable
from wekalr.io.formats.registry import FORMATS, Format, format_by_start
from wekalr.io.text_files import open_bytes

MODEL = unreadable.MODEL
WEKA_MODEL = unreadable.JAVA_OBJECT
PICTURE = unreadable.PICTURE
PAGE = unreadable.PAGE
_TEXT = "a file of text"
_WORKBOOK = "a workbook"
_SVG = rb"(?s)\s*<(\?xml.*<)?svg\b"


def data_kind(file_format: Format) -> str:
    if file_format.is_text:
        return _TEXT
    name = next(name for name, each in FORMATS.items() if each is file_format)
    return _WORKBOOK if name == "Excel" else f"in the format {name}"


def check_replaceable(
    path: PathLike, kind: str, *inputs: PathLike | None, force: bool = False
) -> None:
    """Refuse, before any work, to replace an input or, unless forced, a file of another kind."""
    check_output(path, *inputs)
    target = Path(path)
    if force or not target.is_file() or not target.stat().st_size:
        return
    if (existing_kind := _kind_of(target)) != kind:
        raise WekaLRError(
            f"{target} exists and is {existing_kind}, which would be lost; pick another name, "
            "or replace it with `force=True`"
        )


def check_data_output(
    path: PathLike, file_format: Format, *inputs: PathLike | None, force: bool = False
) -> None:
    """Refuse to replace what `check_replaceable` protects, with either file of a pair."""
    sources = [Path(each) for each in inputs if each is not None]
    sources += [c45.other_file(each) for each in sources if each.suffix.lower() == ".names"]
    check_replaceable(path, data_kind(file_format), *sources, force=force)
    if file_format.other_file is None:
        return
    other = file_format.other_file(Path(path))
    check_output(other, *sources)
    if other.exists() and not Path(path).exists() and not force:
        raise WekaLRError(
            f"{other} exists and would be lost; pick another name, or replace it with `force=True`"
        )


def _kind_of(path: Path) -> str:
    try:
        with open_bytes(path) as stream:
            start = stream.read(1 << 16)
    except FormatError:
        return "not readable"
    if re.match(_SVG, start):
        return PICTURE
    file_format = format_by_start(start)
    if file_format and file_format.is_text:
        return _TEXT
    if foreign := unreadable.kind_of(path, start):
        return foreign[0]
    kind = data_kind(file_format) if file_format else _TEXT
    return "a workbook with several sheets" if kind == _WORKBOOK and _n_sheets(path) > 1 else kind


def _n_sheets(path: Path) -> int:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return sum(bool(re.fullmatch(r"xl/\w*sheets/[^/]+\.xml", n)) for n in archive.namelist())
    return 0
