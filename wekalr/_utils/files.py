"""The cache folder, and output that appears whole or not at all."""

import atexit
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

from wekalr.errors import SettingError, WekaLRError

_DRAFT = ".wekalr-"


def cache_folder() -> Path:
    chosen = os.environ.get("WEKALR_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("wekalr")


def writable_cache(name: str) -> Path:
    """Return a folder in the cache, or a temporary one if that cannot be written."""
    folder = cache_folder() / name
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return temporary_folder(name)


@cache
def temporary_folder(name: str) -> Path:
    folder = tempfile.mkdtemp(prefix=f"wekalr-{name}-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def check_output(path: str | os.PathLike[str], *inputs: str | os.PathLike[str] | None) -> None:
    """Refuse, before any work, an output file that has no folder or is one of the inputs."""
    target = Path(path)
    if target.is_dir():
        raise SettingError(f"{target} is a folder; name a file")
    if not target.parent.is_dir():
        raise WekaLRError(f"cannot write {target}: the folder {target.parent} does not exist")
    for source in inputs:
        if source and target.exists() and Path(source).exists() and target.samefile(source):
            raise WekaLRError(f"{target} is the input and is never overwritten; pick another name")


def _names_in(folder: Path) -> list[str]:
    return sorted(entry.name for entry in folder.iterdir())


def check_new_folder(folder: Path) -> None:
    # A killed run leaves its draft, and a disk's own root has a lost+found.
    names = _names_in(folder) if folder.is_dir() else []
    is_used = any(not name.startswith((_DRAFT, "lost+found")) for name in names)
    if is_used or (folder.exists() and not folder.is_dir()):
        raise WekaLRError(f"{folder} exists and is not an empty folder; pick another name")


@contextmanager
def naming_failed_writes(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn an OSError in the block into an error that names the path."""
    try:
        yield
    except OSError as error:
        raise WekaLRError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error


def _draft_in(folder: Path, suffix: str = "") -> Path:
    return folder / f"{_DRAFT}{secrets.token_hex(6)}{suffix}"


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` if the block succeeds."""
    check_output(path)
    target = Path(path).resolve()
    draft = _draft_in(target.parent, target.suffix)
    overwrites = target.exists()
    try:
        with naming_failed_writes(path):
            draft.touch(0o600 if overwrites else 0o666)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if overwrites:
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def atomic_folder(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary folder, whose contents the new or empty folder `path` gets on success."""
    check_new_folder(Path(path))
    target = Path(path).resolve()
    # A folder that exists is filled and not replaced: it may be a mount point, or a shell's own.
    fills = target.exists()
    draft = _draft_in(target if fills else target.parent)
    try:
        with naming_failed_writes(path):
            draft.mkdir(parents=True)
            yield draft
            if fills:
                _move_contents(draft, target)
            else:
                draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _move_contents(draft: Path, target: Path) -> None:
    names = _names_in(draft)
    check_new_folder(target)
    try:
        for name in names:
            (draft / name).rename(target / name)
    except BaseException:
        for name in set(names).intersection(_names_in(target)):
            (target / name).rename(draft / name)
        raise


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with atomic_file(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def make_folder(folder: Path) -> None:
    with naming_failed_writes(folder):
        folder.mkdir(parents=True, exist_ok=True)
