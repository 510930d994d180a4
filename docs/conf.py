"""The manual's site. Build it with: sphinx-build -W -c docs . build/site

The repository's root is the source, so that links between its pages work in both places.
"""

import shutil
from pathlib import Path

from pygments.lexers.special import TextLexer

import wekalr

project = "wekalr"
release = wekalr.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**", "scripts/**"]
exclude_patterns = [".*", "build", "docs/templates"]
templates_path = [str(Path(__file__).with_name("templates"))]

myst_heading_anchors = 3
smartquotes = False  # they would turn a flag's two hyphens into a dash
default_role = "literal"
autodoc_typehints = "none"  # the docstrings give the types in words
numpydoc_show_class_members = False

html_theme = "furo"
html_title = f"wekalr {release}"
html_show_copyright = False

SIDEBAR = {
    "Tutorials": [
        "tutorial-survey",
        "tutorial-replicate",
        "tutorial-solvers",
        "tutorial-prices",
        "tutorial-compare",
    ],
    "Ranking": ["ranking", "methods", "people", "costs", "uncertainty", "selection", "studies"],
    "Data and Weka": ["converting", "formats", "weka"],
    "Results": ["replication", "accuracy", "performance", "../scripts/studies/README"],
    "Reference": ["reference", "glossary", "../CHANGELOG", "../CONTRIBUTING", "architecture"],
}


def add_sidebar(app, page, source):
    """Add the table of contents here, since its syntax would spoil the README elsewhere."""
    if page != root_doc:
        return
    for caption, names in SIDEBAR.items():
        pages = "\n".join(f"docs/{name}" for name in names)
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def skip_inherited(app, what, name, member, skip, options):
    """Leave out the methods that scikit-learn and Python give a class."""
    module = getattr(member, "__module__", None) or ""
    return skip or not module.startswith("wekalr") or None


def add_index(app, error):
    if error is None:
        shutil.copy(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))


def setup(app):
    app.add_lexer("output", TextLexer)
    app.connect("source-read", add_sidebar)
    app.connect("autodoc-skip-member", skip_inherited)
    app.connect("build-finished", add_index)
