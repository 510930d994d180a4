"""Build the helper jar from java/. Needs a JDK of version 11 or later.

Usage: python scripts/build_jar.py [OUTPUT]
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from wekalr._utils.files import atomic_file
from wekalr.weka.bridge.installation import HELPER_JAR, weka_jar

SOURCES = sorted((Path(__file__).resolve().parents[1] / "java").rglob("*.java"), key=Path.as_posix)
HASH_ENTRY = "wekalr/source.sha256"


def source_hash() -> str:
    texts = [f"{path.name}\n{path.read_text('utf-8')}" for path in SOURCES]
    return hashlib.sha256("".join(texts).encode()).hexdigest()


def build(output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--release", "11", "-Xlint:all,-path", "-Werror", "-encoding", "UTF-8"]
        subprocess.run(["javac", *flags, "-cp", weka_jar(), "-d", folder, *SOURCES], check=True)
        entries = {
            path.relative_to(folder).as_posix(): path.read_bytes()
            for path in sorted(Path(folder).rglob("*.class"))
        }
    entries[HASH_ENTRY] = source_hash().encode()
    with atomic_file(output) as draft, zipfile.ZipFile(draft, "w") as jar:
        for name, content in entries.items():
            jar.writestr(zipfile.ZipInfo(name), content)  # with no date, so builds repeat


if __name__ == "__main__":
    build(Path(sys.argv[1]) if len(sys.argv) > 1 else HELPER_JAR)
