"""The manual stays true."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT, run_python

import wekalr

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def examples(page, language):
    pattern = rf"(?<!<!-- not run -->\n)^```{language}\n(.*?)^```"
    return "".join(re.findall(pattern, page.read_text("utf-8"), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples(p, "(?:sh|python)")], ids=lambda page: page.name
)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path):
    shell = ["bash", "-euc", examples(page, "sh")]
    shutil.copy(ROOT / "arff_datasets/commute-survey.csv", tmp_path)
    how = {"cwd": tmp_path, "env": os.environ | {"PATH": PATH}, "text": True, "timeout": 600}
    printed = subprocess.check_output(shell, **how)
    printed += run_python(examples(page, "python"), tmp_path).stdout
    printed = re.sub(r" +\n", "\n", printed)
    for shown in re.findall(r"^```output\n(.*?)^```", page.read_text("utf-8"), re.S | re.M):
        for part in shown.split("…\n"):
            assert part in printed


@pytest.mark.slow
def test_the_pictures_can_be_drawn_again(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/make_pictures.py", tmp_path], check=True)
    made, kept = (
        {path.name: _words_in(path.read_text("utf-8")) for path in folder.iterdir()}
        for folder in (tmp_path, ROOT / "docs/pictures")
    )
    assert made == kept and all(kept.values())


def _words_in(picture):
    """Its titles, names and figures. The strokes differ between versions of Matplotlib."""
    return sorted(map("".join, re.findall(r"<!-- (.*?) -->|>([^<>]+)</text>", picture)))


@pytest.mark.slow
def test_the_notebook_runs(monkeypatch):
    monkeypatch.setenv("PATH", PATH)
    notebook = NotebookClient(
        nbformat.read(ROOT / "docs/weka-example.ipynb", 4), timeout=600
    ).execute()
    printed = "".join(output.get("text", "") for output in notebook.cells[3].outputs)
    assert printed.count("the same 80 predictions") == 3


def test_the_api_page_has_every_name_with_its_parameters():
    text = (ROOT / "docs/api.md").read_text("utf-8")
    for name in wekalr.__all__:
        found = getattr(wekalr, name)
        assert f"`{name}" in text and found.__doc__
        if stated := re.search(rf"`{name}\((.*?)\)`", text):
            assert re.findall(r"\w+", stated[1]) == list(inspect.signature(found).parameters)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE)
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]
