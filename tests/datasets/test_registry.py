import hashlib
import json
import shutil
import subprocess
import sys
import threading
from dataclasses import asdict
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pandas as pd
import pytest
from support import ROOT, shared

import wekalr
from wekalr.datasets import registry

CONTENT = registry.demo_sets()["demo-commute"].read_bytes()


class Unreliable(SimpleHTTPRequestHandler):
    def do_GET(self):
        if not self.server.faults:
            super().do_GET()
        elif (fault := self.server.faults.pop(0)) == "cut":
            with self.send_head() as file:
                self.wfile.write(file.read(100))
        else:
            self.send_error(fault)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A benchmark called toy, on a server on this machine."""
    (tmp_path / "toy.xarff").write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(Unreliable, directory=tmp_path))
    server.faults = []
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/toy.xarff"
    toy = registry.Benchmark(
        "toy", "toy.xarff", 240, 5, 4, hashlib.sha256(CONTENT).hexdigest(), "", url, ""
    )
    monkeypatch.setitem(registry.benchmarks(), "toy", toy)
    monkeypatch.setenv("WEKALR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def test_a_download_is_cached_and_a_damaged_copy_replaced(served, tmp_path):
    assert len(wekalr.load("toy")) == 240
    (tmp_path / "cache/datasets/toy.xarff").write_bytes(CONTENT[:-30])
    assert len(wekalr.load("toy")) == 240
    (tmp_path / "toy.xarff").unlink()
    assert len(wekalr.load("toy")) == 240


@pytest.mark.parametrize("faults", [[429, 503], ["cut", "cut"]])
def test_a_download_is_tried_again(served, faults):
    served.faults += faults
    assert len(wekalr.load("toy")) == 240 and not served.faults


def test_a_download_that_keeps_failing_gives_the_status(served):
    served.faults += [503] * 3
    with pytest.raises(wekalr.WekaLRError, match="answers 503 Service Unavailable"):
        wekalr.load("toy")


def test_a_wrong_checksum_leaves_nothing(served, tmp_path):
    (tmp_path / "toy.xarff").write_bytes(CONTENT + b"\n")
    with pytest.raises(wekalr.WekaLRError, match="checksum"):
        wekalr.load("toy")
    assert not list((tmp_path / "cache/datasets").iterdir())


def test_offline_the_error_says_which_file_to_put_where(served, tmp_path, monkeypatch):
    served.shutdown()
    served.server_close()
    with pytest.raises(wekalr.WekaLRError, match="WEKALR_DATA") as caught:
        wekalr.load("toy")
    assert str(tmp_path / "cache/datasets/toy.xarff") in str(caught.value)
    monkeypatch.setenv("WEKALR_DATA", str(tmp_path))
    assert len(wekalr.load("toy")) == 240
    (tmp_path / "toy.xarff").write_bytes(CONTENT + b"\n")
    with pytest.raises(wekalr.FormatError, match="checksum"):
        wekalr.load("toy")


def test_the_registry_holds_the_manifests_facts():
    manifest = json.loads(shared("datasets/manifest.json").read_text())
    for more in ("ties", "more"):
        manifest |= json.loads(shared(f"datasets/manifest-{more}.json").read_text())
    found = {
        name: asdict(known) | {"options": None, "values": None}
        for name, known in registry.benchmarks().items()
    }
    assert found == {
        name: facts | {"name": name, "options": None, "values": None, "parts": {}}
        for name, facts in manifest.items()
    }


def test_the_demo_sets_are_what_the_script_makes(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/make_demo_sets.py", tmp_path], check=True)
    made = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert made == {path.name: path.read_bytes() for path in (ROOT / "arff_datasets").iterdir()}


@pytest.mark.slow
def test_the_script_lays_the_public_data_out_as_the_tests_need_it(tmp_path, monkeypatch):
    copies = tmp_path / "copies"
    for folder in ("datasets", "aslib"):
        shutil.copytree(shared(folder), copies, dirs_exist_ok=True)
    monkeypatch.setenv("WEKALR_DATA", str(copies))
    subprocess.run(
        [sys.executable, ROOT / "scripts/fetch_test_data.py", tmp_path / "data"], check=True
    )
    assert len(wekalr.read(tmp_path / "data/datasets/iris.xarff")) == 150
    assert wekalr.read(tmp_path / "data/aslib/CSP-2010").costs.shape == (2024, 2)


@pytest.mark.parametrize("name", ["political", "ties-political"])
def test_the_surveys_code_for_no_answer_is_missing(name):
    written = pd.read_csv(shared(f"datasets/{name}.csv"))
    numbers = wekalr.load(name).X.select_dtypes("number")
    is_code = written[list(numbers)] == 977
    assert is_code.any(axis=None) and numbers.isna().equals(is_code)
