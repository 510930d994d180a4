"""Whether an output may replace the file that is in its place."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path

from wekalr._utils.files import check_output
from wekalr._utils.types import PathLike
from wekalr.errors import FormatError, WekaLRError
from wekalr.io.formats import unreadable
from wekalr.io.formats.registry import FORMATS, Format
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


def _kind_of(path: Path) -> str:
    try:
        with open_bytes(path) as stream:
            start = stream.read(1 << 16)
    except FormatError:
        return "not readable"
    if re.match(_SVG, start):
        return PICTURE
    if foreign := unreadable.kind_of(path, start):
        return foreign[0]
    binary = (f for f in FORMATS.values() if not f.is_text and f.start and re.match(f.start, start))
    kind = next(map(data_kind, binary), _TEXT)
    return "a workbook with several sheets" if kind == _WORKBOOK and _n_sheets(path) > 1 else kind


def _n_sheets(path: Path) -> int:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return sum(bool(re.fullmatch(r"xl/\w*sheets/[^/]+\.xml", n)) for n in archive.namelist())
    return 0
