"""Each task's predictions, kept so that a later metric needs no training."""

import io
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from wekalr._utils.types import Array
from wekalr.errors import FormatError, WekaLRError
from wekalr.rankings.encodings import dense_ranks
from wekalr.storage.migrations.history import FormatHistory

FILE_NAME = "predictions.sqlite"
_HISTORY = FormatHistory()


def packed(predicted: Array, are_ranks: bool = True) -> bytes:
    """Return predictions as a compressed .npy file, with dense ranks in the smallest type that
    fits.
    """
    if are_ranks:
        predicted = dense_ranks(predicted).astype(np.min_scalar_type(predicted.shape[1]))
    stream = io.BytesIO()
    np.save(stream, predicted)
    return zlib.compress(stream.getvalue())


class Predictions:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME

    @contextmanager
    def _table(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path)) as database, database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version:
                    _HISTORY.upgraded({"format_version": version}, self._path)
                else:
                    database.execute(
                        "CREATE TABLE IF NOT EXISTS predictions (key TEXT PRIMARY KEY, ranks BLOB)"
                    )
                    database.execute(f"PRAGMA user_version = {_HISTORY.current}")
                yield database
        except (sqlite3.DatabaseError, zlib.error, TypeError, ValueError, EOFError) as error:
            if isinstance(error, WekaLRError):
                raise
            # Plain errors are those of the schema; the others are of the disk or a lock.
            if (
                isinstance(error, sqlite3.OperationalError)
                and error.sqlite_errorcode != sqlite3.SQLITE_ERROR
            ):
                raise WekaLRError(f"cannot write {self._path}: {error}") from error
            cause = f"is damaged ({error}); delete it, which loses no score"
            raise FormatError(cause, self._path) from error

    def add(self, by_key: dict[str, bytes]) -> None:
        with self._table() as database:
            database.executemany("REPLACE INTO predictions VALUES (?, ?)", by_key.items())

    def keys(self) -> set[str]:
        if not self._path.exists():
            return set()
        with self._table() as database:
            return {key for (key,) in database.execute("SELECT key FROM predictions")}

    def ranks(self, key: str) -> Array | None:
        if not self._path.exists():
            return None
        with self._table() as database:
            row = database.execute("SELECT ranks FROM predictions WHERE key = ?", [key]).fetchone()
            return np.asarray(np.load(io.BytesIO(zlib.decompress(row[0])))) if row else None
