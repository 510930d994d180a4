"""Weka's own command line, in a Java process of its own with our class path and settings."""

import os
import subprocess
import zipfile
from collections.abc import Sequence
from typing import Any

from wekalr.weka.bridge import settings
from wekalr.weka.bridge.installation import find_java, weka_jar

_TOOLS = ("weka.core.", "weka.experiment.", "weka.Run")


def run(arguments: Sequence[str], **run_options: Any) -> "subprocess.CompletedProcess[Any]":
    """Run Weka's command line. The first argument is a class name, full or short."""
    java = find_java()
    path = os.pathsep.join(settings.class_path())
    command = [str(java.executable), *settings.java_flags(java, in_python=False), "-cp", path]
    return subprocess.run(
        [*command, *_main_class(arguments[0]), *arguments[1:]], check=False, **run_options
    )


def _main_class(name: str) -> list[str]:
    """Return the arguments that start a class.

    weka.Run loads packages and runs a scheme with no main method, but runs no other tool.
    """
    with zipfile.ZipFile(weka_jar()) as jar:
        is_wekas = f"{name.replace('.', '/')}.class" in jar.namelist()
    if is_wekas and (name.startswith(_TOOLS) or not settings.loads_packages()):
        return [name]
    from wekalr.weka.bridge.schemes import runnable_name  # a full name needs no JVM in this process

    full = runnable_name(name)
    return (
        [name] if full == name and not settings.loads_packages() else ["weka.Run", "-no-scan", full]
    )
