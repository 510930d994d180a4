"""Weka's own command line, in a Java process of its own with our class path and settings."""

import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Sequence

from wekalr.weka.bridge import settings
from wekalr.weka.bridge.installation import find_java, weka_jar
from wekalr.weka.bridge.options import with_forward_slashes

_TOOLS = ("weka.core.", "weka.experiment.", "weka.Run")
# How Weka reports a failure: by a stack trace, or by a message with the usage after it.
_FAILURE = re.compile(
    rb"\tat \w+\.|Weka exception: |(General|Filter) options:"
    rb"|(java|weka)\.[\w.$]+(Exception|Error)\b"
)
_ASKS_FOR_HELP = {"-h", "-help", "-info", "-synopsis"}


def command_for(arguments: Sequence[str]) -> list[str]:
    """Return the command that runs Weka. The first argument is a class name, full or short."""
    java = find_java()
    path = os.pathsep.join(settings.class_path())
    command = [str(java.executable), *settings.java_flags(java, in_python=False), "-cp", path]
    # Only a value with options of its own is split, and unescaped, by Weka.
    options = [with_forward_slashes(word) if " -" in word else word for word in arguments[1:]]
    return [*command, *_main_class(arguments[0]), *options]


def status_of(arguments: Sequence[str]) -> int:
    """Run Weka, and return a status that tells of a failure. Weka's own is 0 after most."""
    has_failed = False
    with subprocess.Popen(command_for(arguments), stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        for line in process.stderr:
            has_failed |= bool(_FAILURE.match(line))
            sys.stderr.write(line.decode(errors="replace"))
    return process.returncode or int(has_failed and _ASKS_FOR_HELP.isdisjoint(arguments))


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
