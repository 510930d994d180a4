"""scikit-learn's own checks, on every ranker and selector of the catalog.

The checks pass a class or a number as `y`. A subclass turns that into a ranking.
"""

import traceback

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator
from support import quick

from wekalr.registry import catalog

ENTRIES = catalog.METHODS | catalog.FILTERS


def as_rankings(y):
    if y is None:
        return y
    values = np.asarray(y)
    codes = np.unique(values.reshape(len(values), -1)[:, 0].astype(str), return_inverse=True)[1]
    return (codes[:, None] + np.arange(3)) % 3 + 1


def adapted(kind):
    def fit(self, X, y, sample_weight=None):
        return kind.fit(self, X, as_rankings(y), sample_weight)

    def score(self, X, y):
        return kind.score(self, X, as_rankings(y))

    members = {"fit": fit, "__module__": __name__} | (
        {"score": score} if hasattr(kind, "score") else {}
    )
    return type(f"Adapted{kind.__name__}", (kind,), members)


CLASSES = {entry.location: adapted(entry.estimator_class) for entry in ENTRIES.values()}
globals().update({kind.__name__: kind for kind in CLASSES.values()})  # for the check that pickles

# A ranker must take no features, since a selector may keep none.
EXCEPTIONS = {name: {"check_estimators_empty_data_messages"} for name in catalog.METHODS}
# These two demand that a prediction has one column. `io/test_sparse.py` tests sparse rows.
for name in catalog.METHODS:
    EXCEPTIONS[name] |= {"check_estimator_sparse_array", "check_estimator_sparse_matrix"}
# A repeated row is its own nearest neighbour, lands on both sides of an inner fold, and changes
# what a seed draws.
for name in ("relieff", "kendall-relieff", "neighbors", "auto", "labelwise", "forest", "boost"):
    EXCEPTIONS.setdefault(name, set()).update(
        f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ENTRIES)
@pytest.mark.slow
def test_the_checks_that_apply(name):
    results = check_estimator(
        quick(CLASSES[ENTRIES[name].location](**ENTRIES[name].fixed)), on_fail=None
    )
    failed = {r["check_name"]: repr(r["exception"]) for r in results if r["status"] == "failed"}
    assert len(results) > 40 and set(failed) == set(EXCEPTIONS.get(name, ())), failed
    for result in results:
        if result["check_name"].startswith("check_estimator_sparse") and result["exception"]:
            cause = traceback.extract_tb(result["exception"].__cause__.__traceback__)[-1]
            assert "pred.shape" in cause.line
