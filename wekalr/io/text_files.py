"""Text files as they come: gzipped or not, in any common encoding, with any line ends."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

import numpy as np

from wekalr._utils.files import atomic_file
from wekalr.errors import DataError, FormatError
from wekalr.io import limits

_BLOCK = 1 << 18
_LINE_END = ord("\n")
_COMMENT = ord("%")
_ENCODINGS = ["utf_16", "utf_32", "cp1252"]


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


def read_bytes(path: Path) -> bytes:
    """Return a whole binary file, unzipped if it was gzipped."""
    content = bytearray()
    with open_bytes(path) as stream:
        while block := stream.read(_BLOCK):
            content += block
            _check_size(len(content), path)
    return bytes(content)


def _scan(path: Path) -> bool:
    """Check the size limits in one pass over the bytes, and say whether they are UTF-8 text."""
    utf8 = codecs.getincrementaldecoder("utf-8")()
    size = 0
    open_line = 0
    line = 1
    is_utf8 = True
    with open_bytes(path) as stream:
        _check_stated_size(path, isinstance(stream, gzip.GzipFile))
        while block := stream.read(_BLOCK):
            is_utf8 = is_utf8 and _decodes(utf8, block)
            size += len(block)
            _check_size(size, path)
            ends = [
                position for position in (block.find(b"\n"), block.find(b"\r")) if position >= 0
            ]
            if open_line + min(ends, default=len(block)) > limits.LINE_LENGTH:
                cause = f"the line is longer than the limit of {limits.LINE_LENGTH:,} bytes"
                raise FormatError(cause, path, line)
            last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            open_line = len(block) - last_end - 1 if ends else open_line + len(block)
            line += block.count(b"\n") or block.count(b"\r")
            if line > limits.LINES:
                raise FormatError(f"more lines than the limit of {limits.LINES:,}", path)
    return is_utf8 and _decodes(utf8, b"")


def _other_encoding(path: Path) -> str:
    """Return the encoding of a file that is not valid UTF-8.

    The detector is not asked about valid UTF-8, which it takes for cp1252 if it holds an emoji or
    two.
    """
    from charset_normalizer import from_bytes

    with open_bytes(path) as stream:
        match = from_bytes(stream.read(), threshold=1.0, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise FormatError(
            "is not text in UTF-8, UTF-16 or cp1252; name its encoding with `encoding=`", path
        )
    return match.encoding


def check_cells(stream: TextIO, width: int, path: Path) -> None:
    """Count the rows that are left to read, so that too many are refused before they are held."""
    start = stream.tell()
    n_rows = 0
    while block := stream.read(1 << 20):
        n_rows += _count_rows(block)
        limits.check_cells(n_rows * width, path)
    stream.seek(start)


def _count_rows(text: str) -> int:
    """Count the lines, less the empty ones and the comments."""
    signs = np.frombuffer(text.encode(), np.uint8)
    is_line_end = signs == _LINE_END
    first_signs = signs[1:][is_line_end[:-1]]
    is_no_row = (first_signs == _LINE_END) | (first_signs == _COMMENT)
    return int(np.count_nonzero(is_line_end) - np.count_nonzero(is_no_row))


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


@contextmanager
def open_text(
    path: Path,
    newline: str | None = None,
    encoding: str | None = None,
    notes: list[str] | None = None,
) -> Iterator[TextIO]:
    """Open a file as text, and add to `notes` any encoding that had to be inferred."""
    is_utf8 = _scan(path)
    with open_bytes(path) as stream:
        if encoding is None and re.match(rb"\0?([\t-~]\0){4}", stream.read(9)):
            cause = (
                "may be UTF-16 with no byte-order mark; say `encoding='utf-16-le'` or "
                "`encoding='utf-16-be'`"
            )
            raise FormatError(cause, path)
    if encoding is None and not is_utf8:
        encoding = _other_encoding(path)
        if notes is not None:
            notes.append(f"The encoding is taken to be {encoding.replace('_', '-')} (`encoding=`).")
    name = codecs.lookup(encoding or "utf-8").name
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(
                stream, "utf-8-sig" if name == "utf-8" else name, "strict", newline
            )
        except UnicodeError as error:
            raise FormatError(f"is not {name} text ({error}); see `encoding=`", path) from error


@contextmanager
def create_text(path: Path) -> Iterator[TextIO]:
    """Write UTF-8 atomically, gzipped if the name ends in .gz."""
    with atomic_file(path) as draft:
        try:
            with draft.open("wb") as raw:
                zipped = path.suffix.lower() == ".gz"
                stream = gzip.GzipFile("", "wb", 6, raw, mtime=0) if zipped else raw
                with io.TextIOWrapper(cast(IO[bytes], stream), "utf-8", newline="") as text:
                    yield text
            if draft.is_file():
                _scan(draft)  # so that it can be read
        except UnicodeError as error:
            raise DataError(f"cannot write {path}: some text is not valid Unicode") from error
        except FormatError as error:
            raise DataError(f"cannot write {path}: {error.cause}") from None
