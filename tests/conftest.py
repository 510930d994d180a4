import os
import signal

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from support import SHARED

import wekalr

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("WEKALR_TEST_EXAMPLES", 40)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws the literals of whichever modules are imported, which would make the
# examples depend on the tests that ran before. It has no setting for that.
providers._get_local_constants = lambda: providers._local_constants

# A shell's background job ignores Ctrl-C, and the processes that tests interrupt would inherit
# that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Tests never download: the benchmarks are read in place, or the test is skipped.
if (SHARED / "datasets").is_dir():
    os.environ["WEKALR_DATA"] = str(SHARED / "datasets")
else:
    os.environ.pop("WEKALR_DATA", None)


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Not named after the test, or `match=` would find the test's own words in a file's path."""
    return tmp_path_factory.mktemp("t")


@pytest.fixture(scope="session")
def commute():
    """Nominal features, missing values and named labels."""
    return wekalr.load("demo-commute")


@pytest.fixture(scope="session")
def utility():
    return wekalr.load("demo-utility")


@pytest.fixture(scope="session")
def favourite(commute, tmp_path_factory):
    """An ordinary class whose declared order is not sorted, and its ARFF file."""
    y = pd.Series(pd.Categorical.from_codes(commute.y.argmin(axis=1), commute.labels), name="best")
    path = tmp_path_factory.mktemp("weka") / "favourite.arff"
    wekalr.write(wekalr.Dataset(commute.X, target=y), path)
    return commute.X, y, path


@pytest.fixture(scope="session")
def reviews(tmp_path_factory):
    """Texts, some of over 200 characters, which Weka compresses; their class; and a file of each
    half."""
    rng = np.random.default_rng(0)
    words = ["good", "fine", "café", "it's", "so", "dull", "bad"]
    y = pd.Series(
        pd.Categorical.from_codes(rng.integers(0, 2, 80), ["praise", "blame"]), name="mood"
    )
    texts = [
        " ".join(rng.choice(words[2 * at : 2 * at + 5], rng.choice([2, 3, 70])))
        for at in y.cat.codes
    ]
    X = pd.DataFrame({"text": texts, "stars": rng.random(80)})
    folder = tmp_path_factory.mktemp("text")
    X.loc[[3, 50], "text"] = None
    for name, half in (("train", slice(40)), ("test", slice(40, None))):
        wekalr.write(wekalr.Dataset(X[half], target=y[half]), folder / f"{name}.arff")
    return X, y, folder / "train.arff", folder / "test.arff"


def pytest_addoption(parser):
    parser.addoption(
        "--full", action="store_true", help="also run the slow tests, and every case of each sample"
    )


def pytest_terminal_summary(terminalreporter):
    """Where each file of a folder is a case, one skip stands for all of them."""
    folders = [
        "arff-cases",
        "table-cases",
        "export-cases",
        "reading-cases",
        "ordinary",
        "reference",
    ]
    if absent := [name for name in folders if not (SHARED / name).is_dir()]:
        terminalreporter.line(
            f"Every case in these folders is skipped, as they are absent: {', '.join(absent)}"
        )


def pytest_collection_modifyitems(config, items):
    """Slow tests run with --full or -m slow, or when you name their file."""
    if config.getoption("--full") or config.option.markexpr or config.option.file_or_dir:
        return
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
    items[:] = [item for item in items if not item.get_closest_marker("slow")]
