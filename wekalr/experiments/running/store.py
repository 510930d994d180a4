"""The result store: one JSON line per finished task, appended at once."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from wekalr.errors import FormatError, WekaLRError

FORMAT_VERSION = 1
FILE_NAME = "results.jsonl"

Record = dict[str, Any]


class Store:
    """Of several records with one key, the last counts."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._lock = threading.Lock()
        self.records: dict[str, Record] = {}
        content = self._path.read_bytes() if self._path.exists() else b""
        # A kill in the middle of a write leaves a last line with no end.
        self._whole_bytes = content.rfind(b"\n") + 1
        for number, line in enumerate(content[: self._whole_bytes].splitlines(), 1):
            if line.strip():
                record = self._parse(line, number)
                self.records[record["key"]] = record

    def _parse(self, line: bytes, number: int) -> Record:
        try:
            record: Record = json.loads(line)
            version = record["format_version"]
            if version == FORMAT_VERSION and {"key", "status", "dataset", "repetition"} - set(
                record
            ):
                raise KeyError("key")
        except (ValueError, KeyError, TypeError) as error:
            cause = "is not a stored result; delete the line to have its task run again"
            raise FormatError(cause, self._path, number) from error
        if version != FORMAT_VERSION:
            raise FormatError(
                f"has format version {version}; it needs a later wekalr", self._path, number
            )
        return record

    def is_done(self, key: str) -> bool:
        return key in self.records and self.records[key]["status"] == "done"

    def add(self, records: list[Record]) -> None:
        records = [{"format_version": FORMAT_VERSION, **record} for record in records]
        lines = "".join(json.dumps(record, allow_nan=False) + "\n" for record in records).encode()
        with self._lock, self._path.open("ab") as stream:
            stream.truncate(self._whole_bytes)
            stream.write(lines)
            stream.flush()
            os.fsync(stream.fileno())
            self._whole_bytes += len(lines)
            self.records.update({record["key"]: record for record in records})


@contextmanager
def opened(folder: Path) -> Iterator[Store]:
    """The store, for one run at a time. The system frees the lock when a run is killed."""
    lock = filelock.FileLock(folder / ".lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise WekaLRError(
            f"{folder} is in use by another run; wait for it, or use another folder"
        ) from None
    except OSError as error:
        raise WekaLRError(f"cannot write in {folder}: {error.strerror}") from error
    try:
        yield Store(folder)
    finally:
        lock.release()
