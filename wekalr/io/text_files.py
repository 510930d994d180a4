"""Text files as they come: gzipped or not, in any common encoding, with any line ends."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from wekalr._utils.files import atomic_file
from wekalr.errors import DataError, FormatError
from wekalr.io import limits

_BLOCK = 1 << 18
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as raw:
            zipped = raw.read(2) == b"\x1f\x8b"
            raw.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if zipped else raw
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FormatError(f"the gzip data is damaged or cut short ({error})", path) from error
    except OSError as error:
        raise FormatError(f"cannot be read: {error.strerror or error}", path) from error


def _survey(path: Path) -> str:
    """Check the size limits in one pass over the bytes, and find the encoding."""
    utf8 = codecs.getincrementaldecoder("utf-8")()
    size, open_line, line, is_utf8, start = 0, 0, 1, True, b""
    with open_bytes(path) as stream:
        _check_stated_size(path, isinstance(stream, gzip.GzipFile))
        while block := stream.read(_BLOCK):
            start = start or block[:64]
            size += len(block)
            _check_size(size, path)
            ends = [at for at in (block.find(b"\n"), block.find(b"\r")) if at >= 0]
            if open_line + min(ends, default=len(block)) > limits.LINE_LENGTH:
                cause = f"the line is longer than the limit of {limits.LINE_LENGTH:,} bytes"
                raise FormatError(cause, path, line)
            last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            open_line = len(block) - last_end - 1 if ends else open_line + len(block)
            line += block.count(b"\n") or block.count(b"\r")
            if line > limits.LINES:
                raise FormatError(f"more lines than the limit of {limits.LINES:,}", path)
            is_utf8 = is_utf8 and _decodes(utf8, block)
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    for offset, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if start[offset::2].count(0) > len(start) // 4 and 0 not in start[1 - offset :: 2]:
            return encoding
    return "utf-8" if is_utf8 and _decodes(utf8, b"") else "cp1252"


def _check_stated_size(path: Path, zipped: bool) -> None:
    size = path.stat().st_size
    _check_size(size, path)
    if zipped and size > 18:
        with path.open("rb") as raw:
            raw.seek(-4, io.SEEK_END)
            stated = int.from_bytes(raw.read(), "little")
        if stated <= size * 1032:  # deflate's best ratio; more means that the file is cut short
            _check_size(stated, path)


def _check_size(size: int, path: Path) -> None:
    if size > limits.UNPACKED_BYTES:
        raise FormatError(f"the text is past the limit of {limits.UNPACKED_BYTES:,} bytes", path)


def _decodes(decoder: codecs.IncrementalDecoder, block: bytes) -> bool:
    try:
        decoder.decode(block, final=not block)
    except UnicodeDecodeError:
        return False
    return True


def _as_latin1(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


# Windows' superset of Latin-1 leaves five bytes undefined.
codecs.register_error("wekalr-latin1", _as_latin1)


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    encoding = _survey(path)
    errors = "wekalr-latin1" if encoding == "cp1252" else "strict"
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, encoding, errors, newline)
        except UnicodeError as error:
            raise FormatError(f"starts as {encoding} text, but is not ({error})", path) from error


@contextmanager
def create_text(path: Path) -> Iterator[TextIO]:
    """Write UTF-8 atomically, gzipped if the name ends in .gz."""
    with atomic_file(path) as draft, draft.open("wb") as raw:
        zipped = path.suffix.lower() == ".gz"
        stream = gzip.GzipFile("", "wb", 6, raw, mtime=0) if zipped else raw
        try:
            with io.TextIOWrapper(cast(IO[bytes], stream), "utf-8", newline="") as text:
                yield text
        except UnicodeError as error:
            raise DataError(f"cannot write {path}: some text is not valid Unicode") from error
