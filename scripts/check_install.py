"""Check that a wheel, and an install from a git URL, run the main job in clean environments.

The wheel also runs with no system Java. The git URL installs the last commit. For macOS and
Windows it only checks that the versions which pip would pick have wheels.
Usage: python3 scripts/run.py python scripts/check_install.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLATFORMS = ("x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc")
# These have no wheels anywhere, and need no compiler.
PURE_SOURCES = ("python-weka-wrapper3", "configurable-objects", "simple-data-flow", "simple-range")


def uv(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def installed(folder: Path, requirement: str) -> Path:
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, requirement)
    return folder / "bin/wekalr"


def main_job(program: Path, environment: dict[str, str]) -> dict:
    command = [program, "evaluate", "demo-commute", "--learner", "rf -I 10", "--json"]
    done = subprocess.run(command, cwd=program.parent, env=environment, capture_output=True)
    if done.returncode or done.stderr:
        sys.exit(f"{program} ended with {done.returncode}: {done.stderr.decode()}")
    result = json.loads(done.stdout)
    print(
        f"{program.parents[1].name}: Java {result['versions']['java']}, "
        f"{result['scores']['kendall']}"
    )
    return result["scores"]


def survey_job(program: Path, environment: dict[str, str]) -> None:
    header, *rows = (ROOT / "arff_datasets/commute-survey.csv").read_text().splitlines()
    lines = [f"{row},p{at // 2},{1000 + at}" for at, row in enumerate(rows)]
    for name, own in (("survey.csv", lines[:180]), ("later.csv", lines[180:])):
        (program.parent / name).write_text("\n".join([f"{header},person,w", *own]))
    command = [program, "evaluate", "survey.csv", "--weights", "w", "--group", "person", "--quiet"]
    for more in ([], ["--test", "later.csv"]):
        subprocess.run([*command, *more], cwd=program.parent, env=environment, check=True)


def check_wheels(platform: str, folder: Path) -> None:
    """In two steps, or uv would go back to a version with a wheel, which pip does not do."""
    pins = folder / f"{platform}.txt"
    target = ("--python", sys.executable, "--python-platform", platform)
    uv("pip", "compile", ROOT / "pyproject.toml", "--extra=all", "--extra=jre", "-o", pins, *target)
    sources = [f"--no-binary={name}" for name in PURE_SOURCES]
    into = ("--dry-run", "--no-deps", "--target", folder / platform)
    uv("pip", "install", "-r", pins, "--only-binary=:all:", *sources, *into, *target)
    print(f"{platform}: every compiled dependency has a wheel")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for platform in PLATFORMS:
            check_wheels(platform, folder)
        usual = {**os.environ, "WEKALR_CACHE": str(folder / "cache")}
        no_java = {**usual, "PATH": "", "JAVA_HOME": ""}
        uv("build", "--python", sys.executable, "--out-dir", folder, ROOT)
        wheel = installed(folder / "wheel", f"{next(folder.glob('*.whl'))}[jre]")
        from_git = installed(folder / "git", f"wekalr[jre] @ git+{ROOT.as_uri()}")
        scores = [main_job(wheel, usual), main_job(wheel, no_java), main_job(from_git, usual)]
        survey_job(wheel, usual)
    if scores[1:] != scores[:-1]:
        sys.exit("the installations give different scores")


if __name__ == "__main__":
    main()
