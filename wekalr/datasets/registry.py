"""The public benchmarks and the demo sets, and where their files are."""

import hashlib
import json
import logging
import os
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from wekalr._utils.files import cache_folder, writable_cache
from wekalr.errors import FormatError, WekaLRError

_RETRIES = 2  # after one second, and after two more
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Benchmark:
    name: str
    file: str
    rows: int
    features: int
    labels: int
    sha256: str
    values: str  # the digest of its data, which is the same in every format
    url: str
    credit: str
    options: dict[str, str] = field(default_factory=dict)  # how to read its file
    parts: dict[str, str] = field(default_factory=dict)  # of a folder: its files' checksums


@cache
def _listed_in(file: str) -> dict[str, Benchmark]:
    entries = json.loads(Path(__file__).with_name(file).read_text("utf-8"))
    return {entry["name"]: Benchmark(**entry) for entry in entries}


def benchmarks() -> dict[str, Benchmark]:
    return _listed_in("benchmarks.json")


def scenarios() -> dict[str, Benchmark]:
    """Return the scenarios of ASlib, each of which is a folder."""
    return _listed_in("scenarios.json")


def public_sets() -> dict[str, Benchmark]:
    return benchmarks() | scenarios()


def demo_sets() -> dict[str, Path]:
    packaged = Path(__file__).with_name("demo")
    folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "arff_datasets"
    return {path.stem: path for path in sorted(folder.glob("demo-*.xarff"))}


def users_folder() -> Path | None:
    chosen = os.environ.get("WEKALR_DATA")
    return Path(chosen).expanduser() if chosen else None


def download_folder() -> Path:
    return cache_folder() / "datasets"


def local_copy(benchmark: Benchmark) -> Path | None:
    folders = [folder for folder in (users_folder(), download_folder()) if folder]
    return next((f / benchmark.file for f in folders if (f / benchmark.file).exists()), None)


def locate(name: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """Return the file for a name or a path, and the name if it is one of ours."""
    if isinstance(name, str) and name in public_sets():
        return fetch(public_sets()[name]), name
    path = Path(name)
    if path.is_file():
        return path, None
    demos = demo_sets()
    text = os.fspath(name).removesuffix(".xarff")
    if text in demos:
        return demos[text], text
    if path.is_dir():
        return path, None
    close = get_close_matches(text, [*public_sets(), *demos], n=1)
    hint = f"did you mean {close[0]}?" if close else "`wekalr datasets` lists the datasets"
    raise FormatError(f"no such file or dataset; {hint}", name)


def fetch(benchmark: Benchmark) -> Path:
    """Return a verified copy. A damaged one in the cache is downloaded again."""
    if benchmark.parts:
        return _fetch_folder(benchmark)
    path = local_copy(benchmark)
    if path is not None and hashlib.sha256(path.read_bytes()).hexdigest() == benchmark.sha256:
        return path
    if path is not None and path != download_folder() / benchmark.file:
        raise FormatError(
            f"is not the benchmark {benchmark.name}: its SHA-256 checksum differs. Replace it with "
            f"{benchmark.url}, or give its path to read it as your own data",
            path,
        )
    return _download(benchmark)


def _fetch_folder(benchmark: Benchmark) -> Path:
    folder = local_copy(benchmark) or download_folder() / benchmark.file
    for name, checksum in benchmark.parts.items():
        if not (folder / name).is_file() and folder != download_folder() / benchmark.file:
            raise FormatError(f"lacks {name}; get it from {benchmark.url}/{name}", folder)
        file = f"{benchmark.file}/{name}"
        url = f"{benchmark.url}/{name}"
        path = fetch(replace(benchmark, file=file, url=url, sha256=checksum, parts={}))
    return path.parent


def _download(benchmark: Benchmark) -> Path:
    import pooch  # slow to import, and rarely needed

    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.ERROR)
    fetcher = pooch.Pooch(
        path=writable_cache(download_folder().name),
        base_url="",
        registry={benchmark.file: f"sha256:{benchmark.sha256}"},
        urls={benchmark.file: benchmark.url},
        retry_if_failed=_RETRIES,
    )
    try:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        return Path(fetcher.fetch(benchmark.file, downloader=downloader))
    except (OSError, ValueError) as error:
        raise WekaLRError(
            f"cannot download {benchmark.name} ({_cause_of(error)}). Get {benchmark.url} and save "
            f"it as {download_folder() / benchmark.file}, or as {benchmark.file} in a folder that "
            "WEKALR_DATA names"
        ) from error
    finally:
        logger.setLevel(level)


def _cause_of(error: Exception) -> str:
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answers {response.status_code} {response.reason}"
    return type(error).__name__ if isinstance(error, OSError) else "the checksum is wrong"
