"""Trying a risky start in another process first, since a JVM that cannot start ends its own."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from wekalr.errors import JavaError
from wekalr.weka.bridge import settings
from wekalr.weka.bridge.installation import JVM_VARIABLES, LAUNCHER_VARIABLE, Java


def rehearsed(java: Java, flags: list[str]) -> list[str]:
    """Return the flags to start with, having tried them if the start is a risky one."""
    room = _address_space_left()
    heap = settings.heap_bytes()
    memory = _memory()
    causes = [f"{name} is set" for name in JVM_VARIABLES if os.environ.get(name)]
    if heap is not None and heap > memory:
        causes.append("the heap is larger than the memory")
    command = [str(java.executable)]
    if room is not None:
        causes.append(f"ulimit -v leaves {room >> 20:,} MB")
        command = ["/bin/sh", "-c", f'ulimit -v {room >> 10}; exec "$@"', "sh", *command]
        # Java would size its heap by the whole limit, of which Python has used a part.
        flags = [*flags, f"-XX:MaxRAM={min(room, memory)}", "-XX:CompressedClassSpaceSize=128m"]
    if not causes:
        return flags
    environment = {name: value for name, value in os.environ.items() if name != LAUNCHER_VARIABLE}
    quiet = ["-XX:+SuppressFatalErrorMessage", "-XX:-CreateCoredumpOnCrash"]
    try:
        done = subprocess.run(
            [*command, *flags, *quiet, "-version"],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError:  # a runtime may come without the program
        return flags
    if done.returncode:
        lines = os.fsdecode(done.stdout).splitlines()
        message = "; ".join(line for line in lines[:5] if line and not line.startswith("Picked up"))
        raise JavaError(
            f"the Java in {java.home} cannot start ({message or 'it gave no reason'}). Note that "
            f"{' and '.join(causes)}; WEKALR_HEAP sets the heap"
        )
    return flags


def _memory() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _address_space_left() -> int | None:
    """Return the bytes that ulimit -v leaves; None if there is no limit, as outside Linux."""
    if sys.platform != "linux":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    used = 0
    if limit == resource.RLIM_INFINITY:
        return None
    with suppress(OSError):
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    return max(limit - used, 1 << 24)
