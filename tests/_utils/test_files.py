"""Output appears whole or not at all, wherever it is to go."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import UNIX_ONLY, cli, run_python

import wekalr
from wekalr._utils.files import atomic_folder, write_text
from wekalr.studies.running.store import Store


@pytest.mark.parametrize("name", [".", "../link", "../dangling"])
def test_an_output_folder_stays_the_folder_that_it_was(tmp_path, monkeypatch, name):
    (tmp_path / "real/lost+found").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real")
    (tmp_path / "dangling").symlink_to("later")
    monkeypatch.chdir(tmp_path / "real")
    before = (tmp_path / "real").stat().st_ino
    assert cli("decompose", "demo-utility", name).status == 0
    assert (tmp_path / "real" / name / "00000.train.arff").is_file()
    assert (tmp_path / "real").stat().st_ino == before and not list(tmp_path.rglob(".wekalr-*"))
    assert "not an empty folder" in cli("decompose", "demo-utility", name).err


def test_a_folder_that_exists_is_left_empty_by_a_failure(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path) as draft:
        (draft / "half").touch()
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@UNIX_ONLY
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_overwriting_keeps_the_permissions(tmp_path, mode):
    (tmp_path / "usual").touch()
    write_text(tmp_path / "ours", "old")
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "usual").stat().st_mode
    (tmp_path / "ours").chmod(mode)
    write_text(tmp_path / "ours", "new")
    assert (tmp_path / "ours").stat().st_mode & 0o777 == mode


def with_small_files(*arguments, cwd, **environment):
    """Run a command that can write no file of over 1 kB, as on a disk that fills up."""
    command = [
        "/bin/sh",
        "-c",
        'ulimit -f 2; exec "$@"',
        "sh",
        sys.executable,
        "-B",
        "-m",
        "wekalr",
    ]
    return subprocess.run(
        [*command, *arguments],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | environment,
    )


@pytest.mark.parametrize(
    ("name", "lxml"), [("o.xlsx", "True"), ("o.xlsx", "False"), ("o.parquet", ""), ("o.csv.gz", "")]
)
@pytest.mark.slow
def test_a_failed_write_names_its_path(tmp_path, name, lxml):
    done = with_small_files("convert", "demo-commute", name, cwd=tmp_path, OPENPYXL_LXML=lxml)
    assert done.stderr.startswith(f"error: cannot write {name}: ") and done.returncode == 1
    assert done.stderr.count("\n") == 1 and not list(tmp_path.iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_study_that_cannot_store_a_result_names_the_file(tmp_path):
    stored = Store(tmp_path)
    (tmp_path / "results.jsonl").symlink_to("/dev/full")
    with pytest.raises(wekalr.WekaLRError, match=r"cannot write .*results\.jsonl"):
        stored.add([{"key": "a"}], {})


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    full = with_small_files(
        *("evaluate", "demo-utility", "--method", "rpc", "--set", "ties=pivot", "--folds", "2"),
        cwd=tmp_path,
        WEKALR_CACHE=str(tmp_path / "cache"),
    )
    assert full.returncode == 0 and not full.stderr and "tau_x" in full.stdout
    script = "import sys, wekalr.cli; sys.argv[1:] = {}; wekalr.cli.main()"
    for arguments in (["weka", "weka.core.Version"], ["doctor"]):
        run_python(script.format(arguments), WEKALR_CACHE=tmp_path / "file/cache")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.slow
def test_a_signal_leaves_no_draft(tmp_path, number):
    wekalr.write(wekalr.make_expected_utility(3000, 12), tmp_path / "data.csv")
    command = [sys.executable, "-m", "wekalr", "decompose", "data.csv", "out", "-k", "5"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not list(tmp_path.glob(".wekalr-*/*")):
            time.sleep(0.05)
        run.send_signal(number)
        assert run.communicate(timeout=60)[1].endswith("interrupted\n")
    assert run.returncode == 128 + number and list(tmp_path.iterdir()) == [tmp_path / "data.csv"]


def test_a_dry_run_with_no_folder_reads_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results.jsonl").write_text("somebody else's\n")
    (tmp_path / "s.toml").write_text('datasets = ["demo-utility"]\n[[methods]]\nmethod = "lrt"')
    assert "10 tasks: 0 already stored" in cli("replicate", "s.toml", "--dry-run").out


def test_a_test_file_need_not_have_the_ignored_columns(tmp_path, monkeypatch, commute):
    monkeypatch.chdir(tmp_path)
    commute.X.drop(columns="shoe size").to_csv("test.csv", index=False)
    ran = cli("decompose", "demo-commute", "out", "--ignore", "shoe size", "--test", "test.csv")
    assert ran.status == 0 and (tmp_path / "out/00000.test.arff").is_file()
