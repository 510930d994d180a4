"""The manual stays true."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from support import ROOT, run_python

import wekalr

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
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
    import nbformat  # slow to import, and only this test needs them
    from nbclient import NotebookClient

    notebook = NotebookClient(
        nbformat.read(ROOT / "docs/weka-example.ipynb", 4), timeout=600
    ).execute()
    printed = "".join(output.get("text", "") for output in notebook.cells[3].outputs)
    assert printed.count("the same 80 predictions") == 3


def test_the_reference_lists_every_public_name():
    listed = re.findall(r"^   ([\w.]+)$", (ROOT / "docs/reference.rst").read_text("utf-8"), re.M)
    for name in wekalr.__all__:
        inner = getattr(getattr(wekalr, name), "__all__", None)
        assert set([f"{name}.{each}" for each in inner] if inner else [name]) <= set(listed)


def test_the_changelog_and_the_citation_have_this_version():
    assert f"\n## {wekalr.__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert f"\nversion: {wekalr.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_lock_file_pins_every_dependency_and_names_no_host():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    locked = (ROOT / "constraints.txt").read_text("utf-8")
    pins = [Requirement(line) for line in locked.splitlines() if not line.startswith("#")]
    pinned = {pin.name: str(pin.specifier)[2:] for pin in pins if applies(pin)}
    for wanted in filter(applies, map(Requirement, project["dependencies"] + extras)):
        assert wanted.name == "wekalr" or pinned[wanted.name] in wanted.specifier
    assert "://" not in locked


def applies(requirement):
    return requirement.marker is None or requirement.marker.evaluate()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE)
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]
