"""Time scikit-lr's neighbour rankers, in an environment that has it: one run for each line read."""

import json
import sys
import time
import warnings

import numpy as np
from sklr.neighbors import KNeighborsLabelRanker

warnings.filterwarnings("ignore", "The parameter vector")  # most rows use all 1,000 rounds
X, y, X_test = np.load(sys.argv[1]).values()
for model in sys.stdin:
    start = time.perf_counter()
    ranks = KNeighborsLabelRanker(10, model=model.strip()).fit(X, y).predict(X_test)
    print(json.dumps([time.perf_counter() - start, ranks.tolist()]), flush=True)
