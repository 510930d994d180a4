import os
import signal

import pytest
from hypothesis import HealthCheck, settings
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


def pytest_addoption(parser):
    parser.addoption(
        "--full", action="store_true", help="compare with Weka on every case, not a sample"
    )
