import inspect
import os
import re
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
def test_the_examples_run(page, tmp_path):
    shell = ["bash", "-euc", examples(page, "sh")]
    subprocess.run(shell, cwd=tmp_path, env=os.environ | {"PATH": PATH}, check=True, timeout=600)
    run_python(examples(page, "python"), tmp_path)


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
