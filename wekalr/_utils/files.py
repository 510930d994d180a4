"""The cache folder, and output that appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from wekalr.errors import SettingError, WekaLRError


def cache_folder() -> Path:
    chosen = os.environ.get("WEKALR_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("wekalr")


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


def check_new_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WekaLRError(f"{folder} exists and is not an empty folder; pick another name")


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Have a write that fails say where."""
    try:
        yield
    except OSError as error:
        raise WekaLRError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error


@contextmanager
def _staged(path: str | os.PathLike[str]) -> Iterator[Path]:
    target = Path(path).resolve()
    draft = target.with_name(f".wekalr-{secrets.token_hex(6)}{target.suffix}")
    try:
        with naming(path):
            yield draft
            draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` if the block succeeds."""
    check_output(path)
    with _staged(path) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())


@contextmanager
def atomic_folder(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary folder, which becomes the new or empty folder `path` on success."""
    target = Path(path)
    check_new_folder(target)
    with _staged(target) as draft:
        draft.mkdir(parents=True)
        yield draft
        if target.exists():
            target.rmdir()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with atomic_file(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def make_folder(folder: Path) -> None:
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
