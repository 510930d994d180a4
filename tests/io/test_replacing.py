"""No command destroys what it did not write."""

import openpyxl
import pytest
from support import cli

import wekalr

STUDY = 'datasets = ["{}"]\n[protocol]\nfolds = 2\n[[methods]]\nmethod = "consensus"\n'
TRAIN = ("train", "demo-commute", "--method", "consensus", "-o")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wekalr.write(wekalr.load("demo-commute"), "mine.csv")
    cli(*TRAIN, "model.csv")
    book = openpyxl.Workbook()
    book.create_sheet("notes")
    book.save("book.xlsx")
    (tmp_path / "text.svg").write_text("my notes")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        (*TRAIN, "mine.csv"),
        ("convert", "demo-commute", "book.xlsx"),
        ("convert", "demo-commute", "model.csv"),
        ("select", "demo-commute", "-o", "book.xlsx"),
        ("predict", "model.csv", "mine.csv", "-o", "book.xlsx"),
        ("predict", "model.csv", "mine.csv", "-o", "new.csv", "--probabilities", "book.xlsx"),
        ("evaluate", "mine.csv", "--method", "consensus", "--predictions", "model.csv"),
        ("info", "mine.csv", "--plot", "text.svg"),
    ],
    ids=" ".join,
)
def test_another_kind_of_file_needs_force_but_our_own_does_not(here, command):
    target = here / command[-1]
    before = target.read_bytes()
    ran = cli(*command)
    assert ran.status == 1 and "--force" in ran.err and target.read_bytes() == before
    assert cli(*command, "--force").status == 0 and target.read_bytes() != before
    assert cli(*command).status == 0


def test_python_asks_for_force_too(here, commute):
    with pytest.raises(wekalr.WekaLRError, match="several sheets"):
        wekalr.write(commute, "book.xlsx")
    with pytest.raises(wekalr.WekaLRError, match="force="):
        wekalr.save_model(wekalr.load_model("model.csv"), "mine.csv")


def test_force_never_replaces_an_input(here):
    assert "never overwritten" in cli("train", "mine.csv", "-o", "mine.csv", "--force").err
    (here / "mine.csv").rename("results.csv")
    (here / "study.toml").write_text(STUDY.format("results.csv"))
    before = (here / "results.csv").read_bytes()
    assert "never overwritten" in cli("replicate", "study.toml", "--out", ".", "--force").err
    assert (here / "results.csv").read_bytes() == before


@pytest.mark.parametrize(
    "name", ["report.tex", "summary.csv", "results.csv", "results.jsonl", "tables/settings.csv"]
)
def test_a_study_replaces_no_file_of_the_users(here, name):
    (here / "study.toml").write_text(STUDY.format("mine.csv"))
    (here / name).parent.mkdir(exist_ok=True)
    (here / name).write_text("my work")
    for _ in range(2):  # the first refusal must not make the file the study's
        ran = cli("replicate", "study.toml", "--out", ".", "-j", 1)
        assert (
            ran.status == 1
            and name in ran.err.replace("\\", "/")
            and (here / name).read_text() == "my work"
        )


@pytest.mark.slow
def test_a_study_runs_again_in_a_folder_that_it_shares(here):
    (here / "study.toml").write_text(STUDY.format("mine.csv"))
    (here / "report.tex").write_text("my work")
    assert cli("replicate", "study.toml", "--out", ".", "--force").status == 0
    (here / "tables/mine.tex").write_text("my table")
    assert cli("replicate", "study.toml", "--out", ".").status == 0
    assert (here / "tables/mine.tex").read_text() == "my table"
