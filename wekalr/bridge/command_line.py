"""Weka's own command line, in a Java process of its own with our class path and settings."""

import os
import subprocess
from collections.abc import Sequence
from typing import Any

from wekalr.bridge import settings
from wekalr.bridge.installation import find_java


def run(arguments: Sequence[str], **how: Any) -> "subprocess.CompletedProcess[Any]":
    """The first argument is a full class name, or a short one for weka.Run to look up."""
    java = find_java()
    settings.weka_home().mkdir(parents=True, exist_ok=True)
    name = arguments[0]
    is_full = name.find(".") > 0 and not settings.loads_packages()
    path = os.pathsep.join(settings.class_path())
    command = [str(java.executable), *settings.java_flags(java), "-cp", path]
    return subprocess.run(
        [*command, *([] if is_full else ["weka.Run"]), *arguments], check=False, **how
    )
