"""Java as people have it installed, and starts that cannot work."""

import os
import subprocess
import sys

import pytest
from support import UNIX_ONLY, run_python

import wekalr
from wekalr.weka.bridge.installation import find_java

TRAIN = "import wekalr; wekalr.J48().fit([[0], [1], [2], [3]], [0, 0, 1, 1])"
ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")


def wekalr_process(*arguments, limit="", **environment):
    shell = ["/bin/sh", "-c", f'{limit} exec "$@"', "sh"] if limit else []
    command = [*shell, sys.executable, "-m", "wekalr"]
    done = subprocess.run(
        [*command, *arguments],
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | {name: str(value) for name, value in environment.items()},
        timeout=300,
    )
    assert "Traceback" not in done.stderr
    return done


def linked_java(folder, release):
    for part in ("bin", "lib"):
        (folder / part).symlink_to(find_java().home / part)
    if release:
        (folder / "release").write_text(release)
    return str(folder)


@UNIX_ONLY  # it links to a program
def test_a_java_with_no_release_file_is_asked_its_version(tmp_path, monkeypatch):
    version = find_java().version
    monkeypatch.setenv("JAVA_HOME", linked_java(tmp_path, None))
    assert (find_java().home, find_java().version) == (tmp_path, version)


@UNIX_ONLY
@pytest.mark.parametrize(
    ("release", "cause"),
    [
        ('JAVA_VERSION="17.0.1"\nOS_ARCH="i586"', "for i586, unlike this Python"),
        ('JAVA_VERSION="1.8.0_402"', "too old"),
        (None, "holds no Java"),
    ],
)
def test_a_wrong_java_home_is_passed_over_with_a_warning(tmp_path, monkeypatch, release, cause):
    monkeypatch.setenv("PATH", str(find_java().home / "bin"))
    monkeypatch.setenv("JAVA_HOME", linked_java(tmp_path, release) if release else str(tmp_path))
    with pytest.warns(wekalr.WekaLRWarning, match=f"JAVA_HOME .*{cause}; using the Java in"):
        assert find_java().found_by == "PATH"


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"JAVA_TOOL_OPTIONS": "-Xms2g", "WEKALR_HEAP": "256m"}, "Initial heap size"),
        ({"WEKALR_HEAP": "999999t"}, "larger than the memory"),
        pytest.param(
            {"limit": "ulimit -v 6000000;", "WEKALR_HEAP": "8g", "OPENBLAS_NUM_THREADS": 1},
            "ulimit -v leaves",
            marks=ON_LINUX,
        ),
    ],
)
@pytest.mark.slow
def test_a_jvm_that_cannot_start_gives_our_error(how, cause):
    done = wekalr_process("schemes", **how)
    assert done.returncode == 1 and done.stderr.startswith("error: the Java in")
    assert cause in done.stderr and not done.stdout


@ON_LINUX
@pytest.mark.slow
def test_the_default_heap_fits_under_a_limit():
    few_threads = {"OPENBLAS_NUM_THREADS": 1, "MALLOC_ARENA_MAX": 2}
    assert wekalr_process("doctor", limit="ulimit -v 3000000;", **few_threads).returncode == 0


@pytest.mark.slow
def test_an_ordinary_start_runs_no_other_process(tmp_path):
    run_python(
        f"""
import sys
def watch(event, arguments):
    assert event != "subprocess.Popen" or "java" not in str(arguments[1]), arguments
sys.addaudithook(watch)
{TRAIN}""",
        JAVA_HOME=linked_java(tmp_path, f'JAVA_VERSION="{find_java().version}"'),
        WEKALR_HEAP="256m",
        JAVA_TOOL_OPTIONS="",
        _JAVA_OPTIONS="",
    )


def test_a_collector_in_the_launchers_options_replaces_ours():
    done = wekalr_process("weka", "weka.core.Version", JDK_JAVA_OPTIONS="-XX:+UseSerialGC")
    assert done.returncode == 0 and "3.9" in done.stdout


@pytest.mark.slow
def test_a_heap_that_is_overridden_is_said_to_be():
    done = wekalr_process("doctor", _JAVA_OPTIONS="-Xmx300m", WEKALR_HEAP="1g")
    assert done.returncode == 0 and "-Xmx300m in _JAVA_OPTIONS overrides" in done.stderr


@pytest.mark.slow
def test_folders_with_letters_that_the_locale_lacks(tmp_path):
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": 0, "PYTHONUTF8": 0}
    assert wekalr_process("doctor", WEKALR_CACHE=tmp_path / "cäche", **plain).returncode == 0
    done = wekalr_process("schemes", WEKA_HOME=tmp_path / "wéka", **plain)
    assert done.returncode == 1 and "UTF-8 locale" in done.stderr
