"""The result store: one JSON line per finished task, appended at once."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import msgspec

from wekalr._utils.files import naming_failed_writes
from wekalr.errors import FormatError, WekaLRError
from wekalr.storage.migrations.results import HISTORY, Record, fell_back_on_borda
from wekalr.studies.running.digests import digest
from wekalr.studies.running.keys import KeyedRanker
from wekalr.studies.running.predictions import Predictions
from wekalr.studies.running.released_keys import released_digests
from wekalr.studies.running.tasks import Task

FILE_NAME = "results.jsonl"
_LINE_START = b'{"format_version"'


class _Needed(msgspec.Struct):
    key: str
    status: str
    dataset: str
    repetition: int
    drop_labels: float | None
    versions: dict[str, str] = msgspec.field(default_factory=dict)


class Store:
    """A folder's records. Of several with one key, the last counts."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._lock = threading.Lock()
        self.records: dict[str, Record] = {}
        self.predictions = Predictions(folder)
        content = self._path.read_bytes() if self._path.exists() else b""
        # A kill in the middle of a write leaves a last line with no end.
        self._whole_bytes = content.rfind(b"\n") + 1
        cut_short = content[self._whole_bytes :].strip(b"\0 \r")[: len(_LINE_START)]
        if not self._whole_bytes and not _LINE_START.startswith(cut_short):
            raise FormatError("is not a study's results; use another folder", self._path)
        for number, line in enumerate(content[: self._whole_bytes].splitlines(), 1):
            if line.strip():
                record = self._parse(line, number)
                self.records[record["key"]] = record
        old = [r.get("versions", {}) for r in self.records.values() if r["format_version"] == 1]
        self._released_versions = list({digest(versions): versions for versions in old}.values())
        self._digests: dict[KeyedRanker, list[str]] = {}

    def _parse(self, line: bytes, number: int) -> Record:
        try:
            record = HISTORY.upgraded(msgspec.json.decode(line, type=dict), self._path, number)
            msgspec.convert(record, _Needed)
        except (msgspec.DecodeError, UnicodeError) as error:
            cause = "is not a stored result; delete the line to have its task run again"
            raise FormatError(cause, self._path, number) from error
        return record

    def find(self, task: Task) -> Record | None:
        """Return the task's record under its key, or else under one that says the same."""
        alike = [task.keyed, *([task.keyed.as_before] if task.is_complete else [])]
        digests = [matches for keyed in alike for matches in self._digests_of(keyed)]
        records = filter(None, (self.records.get(task.key_with(each)) for each in digests))
        matches = [each for each in records if task.is_complete or not fell_back_on_borda(each)]
        return min(matches, key=lambda record: record["status"] != "done", default=None)

    def _digests_of(self, keyed: KeyedRanker) -> list[str]:
        if keyed not in self._digests:
            self._digests[keyed] = [keyed.digest, *released_digests(keyed, self._released_versions)]
        return self._digests[keyed]

    def is_done(self, task: Task) -> bool:
        return (record := self.find(task)) is not None and record["status"] == "done"

    def add(self, records: list[Record], predictions: dict[str, bytes]) -> None:
        records = [HISTORY.stamped(record) for record in records]
        lines = "".join(json.dumps(record, allow_nan=False) + "\n" for record in records).encode()
        with self._lock, naming_failed_writes(self._path), self._path.open("ab") as stream:
            self.predictions.add(predictions)  # first, so that no record lacks them
            stream.truncate(self._whole_bytes)
            stream.write(lines)
            stream.flush()
            os.fsync(stream.fileno())
            self._whole_bytes += len(lines)
            self.records.update({record["key"]: record for record in records})


@contextmanager
def opened(folder: Path) -> Iterator[Store]:
    """Yield the store, to one run at a time. The system frees the lock when a run is killed."""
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
