"""How the JVM is to be started. Settings live in the environment, so that workers inherit them."""

import locale
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wekalr._utils.files import temporary_folder, writable_cache
from wekalr._utils.threads import thread_count
from wekalr._utils.types import PathLike
from wekalr.errors import SettingError, warn
from wekalr.weka.bridge.installation import (
    HELPER_JAR,
    JVM_VARIABLES,
    OPTION_VARIABLES,
    Java,
    weka_jars,
)

HEAP = "WEKALR_HEAP"
JARS = "WEKALR_JARS"
PACKAGES = "WEKALR_PACKAGES"
# How many JVMs share this machine's memory; a study sets it for its local workers.
SHARED_BY = "WEKALR_JVM_COUNT"
OUR_PACKAGE = ".installed-by-wekalr"  # a file in the package's folder

_UNITS = {"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
_MIN_HEAP = 32 << 20
_HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")
# After how many calls or turns of a loop Java optimises a method, by default.
_THRESHOLDS = {"Invocation": 5_000, "MinInvocation": 600, "Compile": 15_000, "BackEdge": 40_000}


def as_environment(
    heap: str | None, jars: Sequence[PathLike] | None, packages: bool | None
) -> dict[str, str]:
    environment = {}
    if heap is not None:
        environment[HEAP] = _checked_heap(heap)
    if jars is not None:
        listed = [jars] if isinstance(jars, str | os.PathLike) else jars
        environment[JARS] = os.pathsep.join(_checked_jars(listed))
    if packages is not None:
        environment[PACKAGES] = "1" if packages else "0"
    return environment


def is_in_force(environment: dict[str, str]) -> bool:
    now = dict(os.environ) | {PACKAGES: str(int(loads_packages()))}
    return all(now.get(name, "") == value for name, value in environment.items())


def _checked_heap(heap: str) -> str:
    match = re.fullmatch(r"([0-9]{1,9})([kmgt])b?", str(heap).strip().lower())
    if not match or int(match[1]) * _UNITS[match[2]] < _MIN_HEAP:
        raise SettingError(
            f"the heap must be a size like 512m or 8g, of at least 32m; got {heap!r}"
        )
    return match[1] + match[2]


def _checked_jars(jars: Sequence[PathLike]) -> list[str]:
    for jar in jars:
        if not Path(jar).exists():
            raise SettingError(f"the jar {os.fspath(jar)} does not exist")
    return [str(Path(jar).resolve()) for jar in jars]


def class_path() -> list[str]:
    extra = _checked_jars([jar for jar in os.environ.get(JARS, "").split(os.pathsep) if jar])
    return [*map(str, weka_jars()), str(HELPER_JAR), *extra]


def loads_packages() -> bool:
    """Return whether to load Weka's packages: as the user says, or if wekalr installed one."""
    if chosen := os.environ.get(PACKAGES):
        return chosen != "0"
    with suppress(OSError, RuntimeError):  # a home folder that is closed or unknown has none
        return any(packages_folder().glob(f"*/{OUR_PACKAGE}"))
    return False


def packages_folder() -> Path:
    return Path(os.environ.get("WEKA_HOME") or Path.home() / "wekafiles") / "packages"


def weka_home() -> Path:
    """Return our own folder, unless the user has chosen one or wants Weka's packages."""
    if os.environ.get("WEKA_HOME") or loads_packages():
        with suppress(OSError):
            packages_folder().parent.mkdir(parents=True, exist_ok=True)
        return packages_folder().parent
    ours = writable_cache("wekafiles")
    return ours if str(ours).isascii() or _reads_any_name() else temporary_folder("wekafiles")


def _reads_any_name() -> bool:
    """Return whether Java can open any file name. It encodes them by the locale."""
    return locale.getencoding().lower().replace("-", "") == "utf8"


def heap_bytes() -> int | None:
    """Return the heap that the user has chosen."""
    heap = _checked_heap(os.environ[HEAP]) if os.environ.get(HEAP) else None
    return None if heap is None else int(heap[:-1]) * _UNITS[heap[-1]]


def _optimising_later(factor: int) -> list[str]:
    """Return flags that make Java optimise only hot code.

    Its compiler takes a core from the work, often for code that runs only at the start.
    """
    return [f"-XX:Tier4{name}Threshold={factor * count}" for name, count in _THRESHOLDS.items()]


def java_flags(java: Java, *, in_python: bool) -> list[str]:
    flags = [
        "-XX:-UsePerfData",
        "-Djava.awt.headless=true",
        "-Dfile.encoding=UTF-8",
        "-Duser.timezone=UTC",
        # RandomForest seeds itself from a row's text, and some locales write numbers otherwise.
        "-Duser.language=en",
        "-Duser.country=US",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        f"-Dweka.packageManager.loadPackages={str(loads_packages()).lower()}",
        "-Dweka.packageManager.offline=true",
        f"-DWEKA_HOME={weka_home()}",
    ]
    # Pure-Java linear algebra, which does not warn of missing native libraries.
    netlib = "com.github.fommil.netlib"
    flags += [f"-D{netlib}.{name}={netlib}.F2j{name}" for name in ("ARPACK", "BLAS", "LAPACK")]
    if SHARED_BY in os.environ and int(os.environ[SHARED_BY]) >= thread_count(-1):
        flags += ["-Xbatch", *_optimising_later(30)]  # slow code would only hold up its compiler
    elif in_python:
        flags += _optimising_later(10)
    if java.major >= 22:
        flags.append("--enable-native-access=ALL-UNNAMED")
    read = JVM_VARIABLES if in_python else OPTION_VARIABLES
    users_flags = " ".join(os.environ.get(name, "") for name in read)
    if not re.search(r"-XX:\+Use\w+GC", users_flags):  # a second collector is a fatal error
        # Weka's garbage dies young, and a small nursery stays in the cache.
        flags += ["-XX:+UseParallelGC", "-XX:NewRatio=15"]
        if SHARED_BY in os.environ:
            # It then grows only if it must. Elsewhere, each collection costs one of
            # Python's too.
            flags.append("-XX:GCTimeRatio=19")
        with suppress(OSError):
            if "[madvise]" in _HUGE_PAGES.read_text():
                flags.append("-XX:+UseTransparentHugePages")
    if heap := os.environ.get(HEAP):
        flags.append(f"-Xmx{_checked_heap(heap)}")
        if other := re.search(r"-(Xmx|XX:MaxHeapSize=)\w+", os.environ.get("_JAVA_OPTIONS", "")):
            warn(f"{other[0]} in _JAVA_OPTIONS overrides the heap of {heap} that you gave wekalr")
    elif (count := int(os.environ.get(SHARED_BY, 1))) > 3:
        flags.append(f"-XX:MaxRAMPercentage={75 / count:.2f}")
    return flags
