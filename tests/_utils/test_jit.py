import pytest
from support import run_python

SCRIPT = """
import sys, wekalr
data = wekalr.load("demo-commute")
for ranker in (wekalr.RankingForest(n_estimators=2), wekalr.LinearRanker(), wekalr.Consensus()):
    print(ranker.fit(data).predict(data).tolist())
print("numba.np.polynomial" in sys.modules)
"""


@pytest.mark.slow
def test_cached_code_runs_without_the_rest_of_the_compiler():
    first, again = (run_python(SCRIPT).stdout.splitlines() for _ in range(2))
    assert again == [*first[:-1], "False"]
