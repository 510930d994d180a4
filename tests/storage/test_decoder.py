"""A well-formed model file with wrong contents is refused, or else predicts valid rankings."""

import io
import json
import os
import warnings
import zipfile

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor
from support import FIXTURES, quick

import wekalr
from wekalr import LR2MC, LRT, RPC, load_model, save_model
from wekalr.base import Training, predicts_ties, steps_of
from wekalr.data.features import Features, encode
from wekalr.rankers.auto import menu
from wekalr.rankings.encodings import dense_ranks, has_ties
from wekalr.registry import catalog
from wekalr.storage.model_file import input_schema

EDITS = int(os.environ.get("WEKALR_TEST_EXAMPLES", 40))
NUMBERS = [-(2**31), -2, -1, 0, 1, 2, 3, 4, 7, 100, 10**6, 2**31 - 1]
OTHERS = [None, True, 0.5, 1e30, float("nan"), float("inf"), "", "best", "nominal", [], [0], {}]
MODELS = {
    **{name: quick(entry.estimator_class()) for name, entry in catalog.METHODS.items()},
    "match": LR2MC(k=(2, 4), decode="match"),
    "rpc-ties": RPC(ties="best"),
    "auto-ties": wekalr.AutoRanker(budget=0.1, ties="best"),
    "neighbors-pl": wekalr.NeighborsRanker(5, model="plackett-luce"),
    "svm": RPC(wekalr.SVM()),
    "sklearn-forest": LR2MC(RandomForestClassifier(2, random_state=0), decode="kendall"),
    "sklearn-boosting": RPC(HistGradientBoostingClassifier(max_iter=2)),
    "sklearn-neighbors": RPC(KNeighborsClassifier(algorithm="kd_tree", leaf_size=10)),
    "labelwise": wekalr.Labelwise(DecisionTreeRegressor(random_state=0)),
    "labelwise-weka": wekalr.Labelwise(wekalr.WekaRegressor()),
    "tuned": wekalr.Tuned(LRT(), {"max_depth": [1, 3]}, folds=2),
    "selected": make_pipeline(wekalr.PairwiseSelector(), wekalr.RankingSelector(), LRT()),
}


def entries_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(entries):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return stream.getvalue()


def pick(rng, options):
    return options[rng.integers(len(options))]


def places_in(node, kind=""):
    """Each (container, key) of a document, under the path of its keys."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        path = f"{kind}/{key if isinstance(node, dict) else ''}"
        yield path, (node, key)
        if isinstance(value, dict | list):
            yield from places_in(value, path)


def edited_manifest(content, rng):
    manifest = json.loads(content)
    by_path = {}
    for path, place in places_in({name: manifest[name] for name in ("schemas", "model")}):
        by_path.setdefault(path, []).append(place)
    path = pick(rng, [path for path in by_path if path.count("/") > 1])
    node, key = pick(rng, by_path[path])
    match rng.integers(6):
        case 0:
            del node[key]
        case 1:
            other, its_key = pick(rng, by_path[pick(rng, [path, pick(rng, list(by_path))])])
            node[key] = json.loads(json.dumps(other[its_key]))
        case 2:
            node[key] = pick(rng, OTHERS)
        case _:
            node[key] = pick(rng, NUMBERS if isinstance(node[key], int | float) else OTHERS)
    return json.dumps(manifest), f"{path}: {str(node)[:300]}"


def edited_array(content, rng):
    array = np.load(io.BytesIO(content))
    if rng.integers(4) == 0 and array.ndim:
        array = pick(rng, [array[:-1], array[..., :-1], array[:0], array[None], array.byteswap()])
    elif array.size and array.dtype.kind in "biufV":
        cells = array[pick(rng, array.dtype.names)] if array.dtype.names else array
        extremes = [np.nan, np.inf, 1e30] * (cells.dtype.kind == "f")
        cells.flat[rng.integers(cells.size)] = np.array(pick(rng, NUMBERS + extremes)).astype(
            cells.dtype
        )
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue(), f"{array.dtype} {array.shape}"


def edited(entries, rng):
    """The entries with one edit, and what that was."""
    arrays = [name for name in entries if name.endswith((".npy", ".skops"))]
    name = pick(rng, arrays) if arrays and rng.integers(2) else "manifest.json"
    if name not in entries:
        name = pick(rng, arrays)
    if name.endswith(".skops"):
        inner, what = edited(entries_of(entries[name]), rng)
        return entries | {name: zipped(inner)}, what
    content, what = (edited_array if name.endswith(".npy") else edited_manifest)(entries[name], rng)
    return entries | {name: content}, f"{name} {what}"


def rows_for(model, rng):
    """Complete rows of the features that the model now says it takes."""
    schema = getattr(steps_of(model)[0], "_fitted_schema", input_schema(model))
    levels = schema.level_counts
    values = np.floor(rng.random((12, len(levels))) * np.where(levels, levels, 60))
    values[:, [f.kind == "nominal" and not f.levels for f in schema.features]] = np.nan
    return Features(schema, values).to_frame()


def check_edits(content, path, seed):
    entries = entries_of(content)
    rng = np.random.default_rng(seed)
    refused = 0
    for _ in range(EDITS):
        changed, what = edited(entries, rng)
        print(what)  # shown if the test fails
        path.write_bytes(zipped(changed))
        with warnings.catch_warnings(action="ignore"):
            try:
                model = load_model(path)
            except wekalr.FormatError:
                refused += 1
                continue
            ranks = model.predict(rows_for(model, rng))
            ranker = steps_of(model)[-1]
            ranker.describe()
        assert ranks.shape == (12, len(ranker.labels_))
        assert (ranks == dense_ranks(ranks)).all()
        assert predicts_ties(model) or not has_ties(ranks).any()
    assert 0 < refused < EDITS


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.slow
def test_edited_files(tmp_path, commute, name):
    X = commute.X.fillna({"age": 40})
    y = commute.y[:, :4]
    if name == "sklearn-boosting":  # else it holds an encoder, whose arrays are not checked
        X = X.select_dtypes("number")
    model = MODELS[name].fit(X, np.minimum(y, 3) if "ties" in name else y)
    if name == "auto":  # with a member of each kind
        training = Training.checked(encode(X), y, None)
        numbers = model._numbers(training.features)
        members = menu.affordable(menu.Workload.of(training, numbers.shape[1]), 1e6, 1)
        members = {type(member.learner): member for member in members}.values()
        model._members = [member.fitted(numbers, training) for member in members]
        model._coefficients = model._tie_coefficients = np.ones(len(members))
        assert len(members) == 3
    save_model(model, tmp_path / "m.wekalr")
    check_edits((tmp_path / "m.wekalr").read_bytes(), tmp_path / "m.wekalr", 1)


@pytest.mark.slow
def test_edited_files_of_an_older_auto_ranker(tmp_path):
    content = (FIXTURES / "v1-models/AutoRanker-members.wekalr").read_bytes()
    check_edits(content, tmp_path / "m.wekalr", 1)


def first_array(node, name):
    return next(n[key] for _, (n, key) in places_in(node) if key == name)["items"]


@pytest.mark.parametrize(
    ("ranker", "edit", "cause"),
    [
        (LR2MC(), lambda m: first_array(m, "orderings").__setitem__(0, 900), "orderings"),
        (LR2MC(), lambda m: first_array(m, "orderings").reverse(), "orderings"),
        (RPC(), lambda m: m["fitted"]["models_"].pop(), "models_"),
        (LRT(max_depth=3), lambda m: first_array(m, "left").__setitem__(0, 0), "child"),
        (LRT(max_depth=3), lambda m: first_array(m, "feature").__setitem__(0, 99), "feature"),
        (
            wekalr.RankingForest(2),
            lambda m: m["fitted"]["_grove"]["fields"]["trees"].pop(),
            "list of trees",
        ),
    ],
)
def test_the_refusal_names_what_is_wrong(tmp_path, commute, ranker, edit, cause):
    path = tmp_path / "m.wekalr"
    save_model(ranker.fit(commute.X, commute.y), path)
    entries = entries_of(path.read_bytes())
    manifest = json.loads(entries["manifest.json"])
    edit(manifest["model"])
    path.write_bytes(zipped(entries | {"manifest.json": json.dumps(manifest)}))
    with pytest.raises(
        wekalr.FormatError, match=f"in its {type(ranker).__name__}, .*{cause} is not"
    ):
        load_model(path)
