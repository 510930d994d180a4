import json

import numpy as np
import pandas as pd
import pytest
from support import cli, nan, shared

import wekalr
from wekalr.datasets import registry
from wekalr.io.formats.aslib import costs_with_features
from wekalr.studies.papers.aslib.report import BEST_PUBLISHED, Bounds
from wekalr.studies.running.digests import data_digest

KEYS = "@relation r\n@attribute instance_id string\n@attribute repetition numeric\n"
FILES = {
    "description.txt": """
performance_measures: [PAR10, other]
maximize: [false, true]
performance_type: runtime
algorithm_cutoff_time: 100
default_steps: cheap
feature_steps:
  cheap:
    provides: size
      - kind
  dear: {provides: [probe]}
""",
    "algorithm_runs.arff": KEYS
    + """@attribute algorithm string
@attribute other numeric
@attribute PAR10 numeric
@attribute runstatus {ok, timeout, crash}
@data
p/1,1,z,0.5,10,ok
p/1,2,z,0.7,100,timeout
p/1,1,a/b,0.9,100,ok
p/2,1,z,?,?,crash
p/2,1,a/b,0.2,100.5,ok
p/3,1,z,0.1,2,crash
""",
    "feature_values.arff": KEYS
    + """@attribute size numeric
@attribute probe numeric
@attribute kind {x,y}
@data
p/2,1,?,1,y
p/1,1,4,1,x
p/1,2,6,1,x
p/9,1,7,1,x
""",
    "cv.arff": KEYS + "@attribute fold numeric\n@data\np/3,1,1\np/1,1,2\np/2,1,1\np/1,2,1\n",
}


def scenario(folder, *changes):
    for name, text in FILES.items():
        for old, new in changes:
            text = text.replace(old, new)
        (folder / name).write_text(text)
    return folder


def test_runs_become_costs(tmp_path):
    data = wekalr.read(scenario(tmp_path))
    np.testing.assert_array_equal(data.costs, [[505, 100], [1000, 1000], [1000, nan]])
    np.testing.assert_array_equal(data.y, [[2, 1], [1, 1], [1, nan]])
    assert (data.labels, data.ids.tolist()) == (["z", "a/b"], ["p/1", "p/2", "p/3"])
    expected = pd.DataFrame({"size": [5, nan, nan], "kind": pd.Categorical(["x", "y", None])})
    pd.testing.assert_frame_equal(data.X, expected, check_categorical=False)
    assert data.folds.tolist() == [2, 1, 1] and "features is not counted" in " ".join(data.notes)
    assert list(wekalr.read(tmp_path, keep="probe").X) == ["probe"]


def test_a_scenario_that_maximises(tmp_path):
    changes = [("[PAR10, other]", "[other]"), ("[false, true]", "[true]"), ("100\n", "'?'\n")]
    data = wekalr.read(scenario(tmp_path, *changes, ("runtime", "[solution_quality]")))
    np.testing.assert_allclose(data.costs, [[-0.6, -0.9], [-0.1, -0.2], [-0.1, nan]])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[false, true]", "no"),
        ("time: 100", "time: 1.0e+02"),
        ("[probe]}", "&id001 [probe]}\nfeatures_deterministic: *id001"),
        ("p/1,1,a/b,", 'p/1,1,"a/b",'),
    ],
)
def test_the_spellings_of_other_published_scenarios(tmp_path, old, new):
    assert any(old in text for text in FILES.values())
    data = wekalr.read(scenario(tmp_path, (old, new)))
    np.testing.assert_array_equal(data.costs, [[505, 100], [1000, 1000], [1000, nan]])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("time: 100", "time: '?'", r"description.txt: run times need"),
        ("steps: cheap", "steps: [cheap", r"description.txt: is not a description in YAML"),
        ("steps: cheap", "steps: free", "'free' is not a feature step"),
        ("[PAR10,", "[time,", "algorithm_runs.arff: has no attribute 'time'"),
        ("0.5,10,ok", "0.5,?,ok", "algorithm_runs.arff, line 9: the run is ok, but"),
        ("p/3,1,1\n", "", "cv.arff: the instance 'p/3' has no fold"),
        ("p/1,2,1\n", "p/1,1,1\n", "cv.arff: 'p/1' has two folds"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, cause):
    with pytest.raises(wekalr.FormatError, match=cause):
        wekalr.read(scenario(tmp_path, (old, new)))


def test_another_folder_is_refused(tmp_path):
    ran = cli("info", tmp_path)
    assert ran.status == 1 and "not an ASlib scenario" in ran.err


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("MAXSAT12-PMS", (3127.236, 4893.141, 4893.141)),
        ("CSP-2010", (6344.251, 7201.556, 7201.556)),
        ("SAT11-HAND", (13360.664, 25589.269, 26188.088)),
    ],
)
def test_the_published_bounds(name, reference, monkeypatch):
    monkeypatch.setenv("WEKALR_DATA", str(shared("aslib")))
    assert tuple(vars(Bounds.of(name)).values()) == pytest.approx(reference, abs=5e-4)
    data = wekalr.load(name)
    known = registry.scenarios()[name]
    assert (*data.X.shape, len(data.labels)) == (known.rows, known.features, known.labels)
    assert data_digest(data) == known.values
    found = json.loads(cli("evaluate", name, "--method", "consensus", "--json").out)
    assert found["scores"]["regret"]["mean"] == pytest.approx(reference[2] - reference[0], abs=1e-3)


@pytest.mark.slow
def test_the_study(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKALR_DATA", str(shared("aslib")))
    wekalr.replicate("aslib", tmp_path, methods="single-best", datasets="SAT11-HAND", n_jobs=1)
    table = pd.read_csv(tmp_path / "tables/par10.csv", index_col=0)["SAT11-HAND"]
    assert table.tolist() == pytest.approx([13360.664, 25589.269, 26188.088, 26188.088, 16446.063])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:spearman and hamming are left out")
def test_the_study_shows_what_a_method_closes_if_it_pays_for_its_features(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKALR_DATA", str(shared("aslib")))
    wekalr.replicate("aslib", tmp_path, methods="auto", datasets="SAT11-HAND", n_jobs=1)
    table = pd.read_csv(tmp_path / "tables/par10.csv", index_col=0)["SAT11-HAND"]
    data = wekalr.load("SAT11-HAND")
    first = wekalr.evaluate(wekalr.AutoRanker(), data, data.folds).predictions[0] == 1
    paid = costs_with_features(shared("aslib/SAT11-HAND"), pd.DataFrame(data.costs, data.ids))
    assert table["auto"] == pytest.approx(data.costs[first].mean(), abs=1e-3)
    assert table["auto, paying for its features"] == pytest.approx(
        paid.values[first].mean(), abs=1e-3
    )
    assert table["auto"] + 10 < table["auto, paying for its features"]


def test_a_scenario_with_features_of_its_algorithms_reads_as_its_twin():
    data = wekalr.read(shared("aslib/GLUHACK-2018-ALGO"))
    twin = wekalr.read(shared("aslib/GLUHACK-2018"))
    assert list(data.X) == list(twin.X) and "'AST' describes the algorithms" in " ".join(data.notes)
    assert np.nanmin(data.costs, axis=1).mean() == pytest.approx(16868.8502)


def test_the_published_selectors_and_the_times_of_the_features_are_the_references():
    reference = pd.read_csv(shared("aslib/reference.csv"), index_col=0).loc[list(BEST_PUBLISHED)]
    assert reference["best_on_any_page"].to_dict() == BEST_PUBLISHED
    assert list(BEST_PUBLISHED) == list(registry.scenarios())
    for name in ("MIP-2016", "SAT11-HAND", "CSP-Minizinc-Time-2016", "GLUHACK-2018"):
        data = wekalr.read(folder := shared(f"aslib/{name}"))
        seconds = costs_with_features(folder, pd.DataFrame(0.0, data.ids, ["any"]))["any"]
        expected = np.nan_to_num(reference.loc[name, "mean_feature_cost"])
        assert seconds.mean() == pytest.approx(expected, abs=0.006)


def test_a_run_that_the_features_take_past_the_cutoff_has_failed(tmp_path):
    (tmp_path / "description.txt").write_text(FILES["description.txt"])
    (tmp_path / "feature_costs.arff").write_text(
        KEYS + "@attribute cheap numeric\n@attribute dear numeric\n@data\na,1,5,70\nb,1,?,70\n"
    )
    costs = pd.DataFrame([[90.0, 96, 1000], [90, 96, 1000]], ["a", "b"])
    assert costs_with_features(tmp_path, costs).values.tolist() == [
        [95, 1000, 1000],
        [90, 96, 1000],
    ]
