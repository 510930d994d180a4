"""Adding a ranker or a format takes its module and one entry."""

import json
from functools import partial

import pytest
from support import ROOT, assert_same_data, cli

import wekalr
from wekalr.io.formats.registry import FORMATS, Format
from wekalr.io.formats.tables.delimited import read_delimited, write_delimited
from wekalr.registry import catalog


def test_a_new_ranker_is_evaluated_saved_and_studied(tmp_path, monkeypatch, commute):
    monkeypatch.setitem(catalog.METHODS, "constant", catalog.Entry("toy_ranker:Constant"))
    printed = json.loads(cli("evaluate", "demo-commute", "--method", "constant", "--json").out)
    assert printed["scores"] == printed["baseline"] and printed["settings"]["reverse"] is False

    cli(
        "train",
        "demo-commute",
        "--method",
        "constant",
        "--set",
        "reverse=true",
        "-o",
        tmp_path / "m",
    )
    loaded = wekalr.load_model(tmp_path / "m")
    assert loaded.ranker_.reverse is True and loaded.score(commute.X, commute.y) < 0

    (tmp_path / "study.toml").write_text(
        'datasets = "demo-commute"\n[[methods]]\nmethod = "constant"\nreverse = [false, true]'
    )
    with pytest.warns(wekalr.WekaLRWarning, match="constant-True .* when read in reverse"):
        done = wekalr.replicate(tmp_path / "study.toml", tmp_path, n_jobs=1)
    mean = printed["scores"]["kendall"]["mean"]
    assert done.results["kendall"].mean() == pytest.approx(mean)
    assert wekalr.replicate(tmp_path / "study.toml", tmp_path, dry_run=True).n_missing == 10


def test_the_page_for_contributors_shows_that_ranker():
    source = (ROOT / "tests/toy_ranker.py").read_text()
    assert source[source.index("@stored") :] in (ROOT / "CONTRIBUTING.md").read_text("utf-8")


def test_a_new_format_is_written_and_read(tmp_path, monkeypatch, commute):
    monkeypatch.setitem(
        FORMATS, "pipes", Format((".psv",), read_delimited, partial(write_delimited, delimiter="|"))
    )
    assert cli("convert", "demo-commute", tmp_path / "out.psv").status == 0
    assert (tmp_path / "out.psv").read_text().startswith("distance|weather|")
    assert_same_data(wekalr.read(tmp_path / "out.psv"), commute)


def test_every_estimator_of_the_catalog_is_exported():
    assert all(getattr(wekalr, kind.__name__) is kind for kind in catalog.estimator_classes())
