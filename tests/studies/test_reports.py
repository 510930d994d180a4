"""Reports on made-up folds: the papers' own figures, planted differences, and none."""

import queue
import re
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import ROOT, cli, shared

import wekalr
from wekalr.cli import output
from wekalr.datasets.registry import benchmarks
from wekalr.evaluation import statistics
from wekalr.metrics import METRICS, USUAL_METRICS
from wekalr.plots.rendering import drawn
from wekalr.reports import latex, table_files
from wekalr.reports.blocks import Plot, ReportTable, Section, TableCell, with_sd
from wekalr.studies import papers
from wekalr.studies.report import curves, general
from wekalr.studies.report.scores import Scores

USUAL = {
    **{"rows": 100, "features": 5, "labels": 4, "reading": "as-written", "learner": "j48"},
    **{"filter": "none", "rule": "", "drop_labels": 0.0, "repetition": 0, "counted": True},
    **{
        "selected": None,
        "seconds": 3.0,
        "fit_seconds": 1.0,
        "predict_seconds": 0.5,
        "train_share": 1.0,
        "engine": None,
    },
}


def made_up(cells, noise=1e-4, seed=0, overlap=1 / 9, baseline=None):
    """Ten folds around each cell's `score`, or around its own column for a metric."""
    folds = cells.merge(pd.DataFrame({"fold": range(10)}), how="cross")
    folds = folds.assign(**{name: value for name, value in USUAL.items() if name not in folds})
    rng = np.random.default_rng(seed)
    for name in METRICS:
        folds[name] = folds.get(name, folds.get("score", 0.5)) + rng.normal(0, noise, len(folds))
    return Scores(folds, list(USUAL_METRICS), dict.fromkeys(folds["dataset"], overlap), baseline)


def cells_of(grid, **columns):
    """From {dataset: {method: score}}."""
    rows = [(d, method, score) for d, row in grid.items() for method, score in row.items()]
    return pd.DataFrame(rows, columns=["dataset", "method", "score"]).assign(**columns)


def tables_of(report):
    items = [item for section in report.sections for item in section.items]
    assert isinstance(report.figure, Plot) and drawn(report.figure.draw).axes
    return {item.name: item for item in items if isinstance(item, ReportTable)}


def verdicts_of(paper, scores):
    return list(papers.report_of(paper).report(scores).sections[0].items[0].frame["verdict"])


def lr2mc_table():
    paper = papers.figures("lr2mc-real-j48-kendall").replace({"rpc": "rpc-hard"})
    labels = [benchmarks()[name].labels for name in paper["dataset"]]
    return paper.rename(columns={"kendall": "score"}).assign(labels=labels)


def test_the_real_data_table_gives_the_papers_ranks_and_conclusions():
    report = papers.report_of("lr2mc").report(made_up(lr2mc_table(), noise=1e-6))
    tables = tables_of(report)
    # The paper ranked unrounded scores, so its two ties in three decimals fell otherwise.
    ranks = [cell.value for cell in tables["published-ranks"].frame.iloc[1, 1:]]
    np.testing.assert_allclose(ranks, [3.08, 2.58, 2.17, 2.90, 4.00, 5.50, 6.00], atol=0.1)
    assert "is 0.000 (59 cells)" in report.findings[0] and "Brinker" in report.source
    assert "written" not in " ".join(section.title + section.note for section in report.sections)
    assert tables["conclusions"].frame["verdict"][0] == "holds"
    upside_down = made_up(lr2mc_table().assign(score=lambda table: -table["score"]))
    assert verdicts_of("lr2mc", upside_down)[:2] == ["does not hold"] * 2


def test_a_method_that_ran_on_one_set_is_judged_there():
    three = {"rpc-hard": 0.89, "lr2mc-2": 0.9, "lr2mc-3": 0.8}
    four = {"rpc-hard": 0.9, "lr2mc-2": 0.87, "lr2mc-3": 0.8, "lr2mc-4": 0.88}
    grid = {"iris": three, "wine": three, "vehicle": four}
    scores = made_up(cells_of(grid, labels=[3] * 6 + [4] * 4))
    assert statistics.normalised_ranks(scores.grid("kendall")).idxmin() == "lr2mc-4"
    assert verdicts_of("lr2mc", scores)[0] == "holds"


@pytest.mark.parametrize(
    ("lead", "verdict"), [(0.1, "holds"), (-0.1, "does not hold"), (-0.011, "inconclusive")]
)
def test_planted_gaps_get_their_verdicts(lead, verdict):
    row = {"rpc-hard": 0.5 + lead, "lr2mc-2": 0.3, "lr2mc-3": 0.5}
    scores = made_up(cells_of({"iris": row, "wine": row}, labels=3), noise=0.04)
    assert verdicts_of("lr2mc", scores) == [verdict]


def test_equal_methods_are_seldom_told_apart():
    row = dict.fromkeys(["rpc-hard", "lr2mc-2", "lr2mc-3", "lr2mc-4"], 0.5)
    # Made-up folds are independent, so without the correction the stated 5% must hold exactly.
    scores = made_up(cells_of({f"d{at}": row for at in range(300)}), noise=0.1, overlap=0)
    marks = general.SideBySide(scores, "").marks("kendall").stack().dropna()
    assert len(marks) == 900 and 0.025 < marks.abs().mean() < 0.075
    few = [scores.where(dataset=f"d{at}") for at in range(40)]
    found = [general_verdict(each) for each in few]
    assert found.count("inconclusive") >= 38


def general_verdict(scores):
    return next(papers.report_of("lr2mc").correlation_verdicts("", scores)).outcome


def test_planted_differences_get_marks_bold_and_ranks():
    row = {"same": 0.5, "mine": 0.5, "better": 0.7, "worse": 0.3}
    scores = made_up(cells_of(dict.fromkeys("abcdefgh", row)), noise=0.02, baseline="mine")
    report = general.report(scores)
    tables = tables_of(report)
    frame = tables["scores-as-written-kendall"].frame.set_index("dataset")
    assert frame.iloc[-1].map(str).tolist() == ["0 / 0", "None", "8 / 0", "0 / 8"]
    assert frame["better"].iloc[-2].value == 1 and frame["worse"].iloc[-2].value == 4
    assert [cell.bold for cell in frame.loc["a"]] == [False, False, True, False]
    folds = scores.where(dataset="a", method="better").folds["kendall"]
    assert frame.at["a", "better"].text == f"{folds.mean():.3f} ± {folds.std():.3f} ◦"
    assert "better has the best mean rank" in report.findings[0] and "worse" in report.findings[1]
    assert "mine is significantly better in 8 and significantly worse in 8" in report.findings[3]
    assert tables["seconds-as-written"].frame.at[0, "mine"].value == 1.5


def test_wilcoxons_test_does_not_wait_for_friedmans():
    """One method always beats another a little, while a third is now first and now last."""
    rows = {
        f"set{n}": {"a": 0.51 + n / 1000, "b": 0.5, "wild": 0.9 if n % 2 else 0.1} for n in range(8)
    }
    report = general.report(made_up(cells_of(rows)))
    table = tables_of(report)["wilcoxon-as-written"]
    cell = table.frame.set_index("method").at["a", "b"]
    assert "Friedman's test finds no difference" in report.findings[1]
    assert cell.bold and cell.value == pytest.approx(3 * 2 / 2**8)
    assert "tells a from b" in report.findings[2] and "exact" in table.note


def test_a_test_with_no_power_says_so():
    row = {"good": 0.9, "random": 0.0, "reversed": -0.9}
    five = general.report(made_up(cells_of(dict.fromkeys("abcde", row)), noise=0.01))
    assert "no power" in tables_of(five)["wilcoxon-as-written"].note
    assert "puts good ahead of reversed" in five.findings[1]
    two = general.report(made_up(cells_of(dict.fromkeys("ab", row))))
    assert "no power" in two.findings[1] and two.figure.name.startswith("scores")


def test_the_synthetic_table_gives_the_papers_conclusions():
    paper = papers.figures("lr2mc-synthetic-j48").replace({"rpc": "rpc-hard"})
    paper = paper.assign(labels=7, dataset="utility-7x" + paper["rows"].astype(str))
    assert verdicts_of("synthetic", made_up(paper, overlap=0))[:2] == ["holds"] * 2
    assert verdicts_of("synthetic", made_up(paper, 0.1, overlap=0))[:2] == ["inconclusive"] * 2
    paper.loc[2, "match"] = 0.9
    assert verdicts_of("synthetic", made_up(paper, overlap=0))[:2] == ["does not hold"] * 2


@pytest.mark.parametrize("paper", ["synthetic", "lr2mc"])
def test_a_finding_says_that_its_leader_is_among_the_papers_methods(paper):
    grid = {"utility-7x250": {"rpc-hard": 0.5, "lr2mc-3": 0.6, "rpc-soft": 0.9}}
    findings = papers.report_of(paper).report(made_up(cells_of(grid, labels=7))).findings
    (leader,) = [finding for finding in findings if "highest" in finding]
    assert "lr2mc-3 has the highest" in leader and "of the paper's methods" in leader


def test_the_findings_name_every_method_that_comes_second():
    grid = {"x": {"a": 0.9, "b": 0.8, "c": 0.7}, "y": {"a": 0.9, "b": 0.7, "c": 0.8}}
    findings = general.report(made_up(cells_of(grid))).findings
    assert "a has the best mean rank in kendall, 1.00; b and c follow with 2.50." in findings[0]


def test_the_selection_tables_give_the_papers_conclusions():
    paper = papers.figures("selection-spearman").rename(columns={"mean": "score"})
    names = paper["method"].str.partition("-")
    rules = pd.DataFrame({"rule": ["per-pair", "score-share", "pooled"], "extra": [2, 0, -1]})
    cells = paper.assign(method=names[0], learner=names[2]).merge(rules, how="cross")
    cells.loc[cells["filter"].isin(["none", "cfs"]), ["rule", "extra"]] = "", 0
    scores = made_up(cells.drop_duplicates(), noise=1e-5)
    counts = papers.figures("selection-counts").set_index("dataset")
    scores.folds["selected"] = [
        None
        if row.filter == "none"
        else range(row.fold % 2, counts.at[row.dataset, row.filter] + row.extra)
        for row in scores.folds.itertuples()
    ]
    report = papers.report_of("selection").report(scores)
    tables = tables_of(report)
    kept = tables["published-counts"].frame.set_index(["filter", "dataset"])
    assert "uses score-share" in report.sections[1].note
    assert kept.at[("infogain", "cold"), "score-share"] == "18 (17.5)"
    found = list(tables["conclusions"].frame["verdict"])
    assert found[0] == "holds" and "does not hold" not in found[-5:] and "holds" in found[-5:]


def test_published_figures_of_the_field_meet_their_level_and_method():
    paper = papers.figures("cheng-2009").query("method == 'LRT'").drop(columns="metric")
    cells = paper.assign(method="lrt", learner="", drop_labels=paper["missing"] / 100)
    cells.loc[cells.index[:2], "score"] -= 0.05
    scores = made_up(cells)
    report = papers.report_of("baselines").report(scores)
    assert "within 0.03 of it in 46, higher in 0, and lower in 2" in report.findings[-1]
    (section,) = curves.missing_labels(scores)
    means = [cell.value for cell in section.items[1].frame.iloc[0, 1:]]
    np.testing.assert_allclose(means, cells.groupby("missing")["score"].mean(), atol=6e-4)


@pytest.fixture(scope="module")
def odd_names(tmp_path_factory, utility):
    folder = tmp_path_factory.mktemp("odd")
    for name in ("007", "é_50%&co"):
        wekalr.write(utility, folder / f"{name}.csv")
    (folder / "study.toml").write_text(
        'title = "a $ b"\ndatasets = ["007.csv", "é_50%&co.csv"]\n'
        "protocol = {folds = 3, drop_labels = [0, 0.5]}\n"
        '[[methods]]\nmethod = "consensus"\nname = "_1e3"\n[[methods]]\nmethod = "lrt"',
        "utf-8",
    )
    wekalr.replicate(folder / "study.toml", folder, n_jobs=1, baseline="lrt")
    return folder


def test_text_stays_text_in_every_table(odd_names):
    for name in ("summary", "results", "tables/seconds-as-written-0-of-labels-deleted"):
        table = pd.read_csv(odd_names / f"{name}.csv", dtype=str)
        assert table["dataset"][0] == "'007" and not table.eq("'").any(axis=None)
    page = (odd_names / "report.html").read_text("utf-8")
    assert "worse than lrt" in page and "written" not in page
    assert (odd_names / "figures/missing-labels-as-written.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(odd_names):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    subprocess.run(command, cwd=odd_names, check=True)


@pytest.mark.parametrize(
    ("n_methods", "expected"),
    [
        (7, [["a ± b", "0.500 ± 0.100 ◦", "0.4"]]),
        (8, [["a ± b", "0.500", "0.4"], ["", "± 0.100 ◦", ""]]),
    ],
)
def test_a_wide_table_prints_its_deviations_under_the_means(tmp_path, n_methods, expected):
    row = ["a ± b", with_sd(0.5, 0.1, " ◦", bold=True), *[TableCell("0.4")] * (n_methods - 1)]
    table_files.write_table(ReportTable("t", "", pd.DataFrame([row])), tmp_path)
    _, lines = table_files.printed_rows(pd.DataFrame([row]))
    assert [[cell.text for cell in line[:3]] for line in lines] == expected
    assert (tmp_path / "t.tex").read_text().count(r"\\") == 1 + len(expected)
    assert "**0.500 ± 0.100 ◦**" in (tmp_path / "t.md").read_text("utf-8")


def test_a_wide_table_keeps_a_users_text_in_one_piece():
    frame = pd.DataFrame([["iris", *["a ± b"] * 8]])
    _, (line,) = table_files.printed_rows(frame)
    assert [cell.text for cell in line] == list(frame.iloc[0])


def test_an_unknown_baseline_is_refused():
    ran = cli("replicate", "baselines", "--dry-run", "--baseline", "knn")
    assert ran.status == 2 and "'knn' is not among the study's methods: consensus" in ran.err


def test_a_log_gets_lines_with_the_time_left(monkeypatch):
    lines = queue.Queue()
    clock = iter([0.0])
    monkeypatch.setattr(output, "SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(output, "note", lines.put)
    monkeypatch.setattr(output, "time", SimpleNamespace(monotonic=lambda: next(clock, 600.0)))
    with output.progress_lines("Running", 8) as advance:
        assert lines.get(timeout=60) == "Running: 0% done after 10.0 minutes; time left unknown."
        advance(2)
        while "unknown" in (line := lines.get(timeout=60)):
            pass
    assert line == "Running: 25% done after 10.0 minutes; about 30.0 minutes left."


def test_the_published_figures_are_unchanged():
    ours = list((ROOT / "wekalr/studies/papers").glob("*/*.csv"))
    assert len(ours) > 7
    for path in ours:
        (source,) = shared("published").rglob(path.name)
        pd.testing.assert_frame_equal(pd.read_csv(path), pd.read_csv(source))


def test_the_best_figures_are_the_highest_of_both_sources():
    sources = [pd.read_csv(shared(f"published/field/{name}.csv")) for name in ("best", "more-plr")]
    expected = pd.concat(sources).sort_values("score").groupby(["dataset", "missing"]).last()
    ours = pd.read_csv(ROOT / "scripts/studies/best.csv", index_col=["dataset", "missing"])
    pd.testing.assert_frame_equal(ours, expected)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_whatever_the_names(tmp_path):
    alphabets = ["".join(map(chr, range(at, at + 32))) for at in range(0, 0x460, 32)]
    names = [*alphabets, "α ≥ Ж", "寿司", "🚲", "e\u0301", "–—‘’“”…"]
    table = ReportTable("t", "寿司 α", pd.DataFrame({"Ж": names}))
    (tmp_path / "tables").mkdir()
    table_files.write_table(table, tmp_path / "tables")
    text = latex.document("寿司", names, [Section("🚲", [table])])
    (tmp_path / "report.tex").write_text(text, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert r"$\alpha$ $\ge$" in text and "(U+5BFF U+53F8)" in text and "\né\n" in text


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_lines_up_the_decimal_points_and_explains_its_marks(tmp_path):
    cells = [with_sd(11.111, 0.5, " ◦", bold=True), with_sd(2.222, 12.5), TableCell("3.333")]
    table = ReportTable("t", "", pd.DataFrame({"score": cells}), legend=["◦ means better"])
    (tmp_path / "tables").mkdir()
    table_files.write_table(table, tmp_path / "tables")
    (tmp_path / "r.tex").write_text(latex.document("", [], [Section("", [table])]), "utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "r.tex"], cwd=tmp_path, check=True)
    page = subprocess.check_output(["pdftotext", "-bbox", "r.pdf", "-"], cwd=tmp_path, text=True)
    ends = {word: float(x) for x, word in re.findall(r'xMax="([\d.]+)"[^>]*>([^<]+)<', page)}
    assert np.ptp([ends["11.111"], ends["2.222"], ends["3.333"]]) < 0.5 and "better" in ends


def test_each_method_has_its_own_colour_and_error_bars_in_one_column():
    cells = cells_of({"d": {f"m{at}": at / 20 for at in range(12)}})
    levels = pd.concat([cells.assign(drop_labels=level) for level in (0, 0.3)])
    (section,) = curves.missing_labels(made_up(levels, noise=0.01))
    figure = drawn(section.items[0].draw)
    bars = [each.lines[2][0] for each in figure.axes[0].containers]
    assert len({tuple(bar.get_color()[0]) for bar in bars}) == 12
    texts = figure.findobj(lambda each: hasattr(each, "get_fontsize") and each.get_text())
    column_inches = 3.3
    assert min(text.get_fontsize() for text in texts) * column_inches / figure.get_figwidth() >= 7


def test_a_figure_tells_apart_names_that_its_font_lacks():
    def draw(figure):
        axes = figure.subplots()
        axes.set_yticks([0, 1], ["寿", "Ж 司"])
        axes.plot([0, 1], label="寿")
        axes.legend()

    with pytest.warns(wekalr.WekaLRWarning, match="font lacks"):
        figure = drawn(draw)
    figure.draw_without_rendering()
    (axes,) = figure.axes
    assert [text.get_text() for text in axes.get_yticklabels()] == ["(U+5BFF)", "Ж (U+53F8)"]
    assert axes.get_legend().get_texts()[0].get_text() == "(U+5BFF)"


def test_the_builders_run_times_are_marked():
    grid = {"d": {"rpc": 0.5, "mine": 0.6}}
    cells = cells_of(grid, engine=["builder", None])
    table = tables_of(general.report(made_up(cells)))["seconds-as-written"]
    shown = {name: cell.text for name, cell in table.frame.iloc[0, 1:].items()}
    assert shown == {"rpc (builder)": "1.5", "mine": "1.5"}
