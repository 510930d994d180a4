"""Run a command in this clone's own environment, setting that up first if need be.

Usage: python3 scripts/run.py COMMAND [ARGUMENTS]

It needs only Python 3.11 or later. It makes .venv, installs wekalr there (for commands other than
wekalr, with the development tools), adds the [jre] extra if there is no usable Java, and compiles
the rankers' loops.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
LOCK = ROOT / "constraints.txt"
FIND_JAVA = "from wekalr.weka.bridge.installation import find_java; find_java()"


def install(extra: str) -> bool:
    """Install wekalr with an extra, and return whether that was needed."""
    stamp = ROOT / ".venv" / f"installed-{extra}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return False
    print(f"Installing wekalr[{extra}] into {ROOT / '.venv'}", file=sys.stderr)
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-compile"]
    command += ["--editable", f".[{extra}]"]
    if extra == "dev":
        command += ["--constraint", str(LOCK)]
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("error: pip could not install wekalr; its message is above")
    # pip would compile on one core, and the libraries' own tests too, for half of its time.
    compiling = ["-m", "compileall", "-qq", "-j", "0", "-x", r"[/\\]tests?[/\\]", ".venv", "wekalr"]
    subprocess.run([str(PYTHON), *compiling], cwd=ROOT, capture_output=True)
    stamp.write_text(wanted)
    return True


def main(command: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("error: wekalr needs Python 3.11 or later")
    if not command:
        sys.exit(__doc__)
    if not shutil.which("pip", path=str(PROGRAMS)):
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    is_new = install("all" if command[0] == "wekalr" else "dev")
    if subprocess.run([str(PYTHON), "-c", FIND_JAVA], capture_output=True).returncode:
        install("jre")
    if is_new:  # if this fails, the command itself says why
        print("Compiling the rankers' loops, which takes about half a minute", file=sys.stderr)
        subprocess.run([str(PYTHON), "-m", "wekalr", "doctor", "--compile"], capture_output=True)
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    program = shutil.which(command[0], path=path) or sys.exit(f"error: no command {command[0]}")
    process = subprocess.Popen([program, *command[1:]], env={**os.environ, "PATH": path})
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:  # the command has it too, and ends in its own way
            continue


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
