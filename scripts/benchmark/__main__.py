"""Run wekalr and its baselines side by side, check that they agree, and print the ratios.

Usage: python scripts/benchmark [PART ...] [--rounds 3] [--folds N] [--datasets …] [--learners …]
Needs the benchmarks (see `wekalr datasets`), a JDK, and an otherwise idle machine.
"""

import argparse
import os
import platform

import builder
import components
import estimates
import everyday
import experimenter
import extremes
import rankers
import sparse
import training

from wekalr.weka.bridge.installation import find_java, weka_version

PARTS = {
    "builder": builder.cross_validation,
    "experimenter": experimenter.study,
    "training": training.cross_validation,
    "prediction": training.prediction,
    "models": everyday.models,
    "one-row-command": everyday.one_row_command,
    "flawed-data": everyday.flawed_data,
    "csv": everyday.csv,
    "aggregation": components.aggregation,
    "approximation": components.approximation,
    "startup": components.startup,
    "reader": components.reader,
    "tables": components.tables,
    "sparse": sparse.word_counts,
    "inference": estimates.inference,
    "segments": estimates.segments,
    "selection": components.selection,
    "lrt": components.lrt,
    "neighbors": rankers.neighbors,
    "wide-neighbors": rankers.wide_neighbors,
    "forest": rankers.forest,
    "prediction-growth": rankers.prediction_growth,
    "ranker-growth": rankers.growth,
    "extremes": extremes.extremes,
    "growth": training.growth,  # last, since it leaves memory tracing on
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all"
)
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--folds", type=int, help="how many of the 10 folds to time")
parser.add_argument("--datasets", nargs="+")
parser.add_argument("--learners", nargs="+", default=["j48", "rf"], choices=["j48", "rf"])
parser.add_argument("--scikit-lr", metavar="PYTHON", help="of an environment with scikit-lr 0.3")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"unknown part {min(unknown)}")

print(
    f"{os.cpu_count()} cores, Python {platform.python_version()}, Java {find_java().version}, Weka "
    f"{weka_version()}"
)
print(f"Ratios are the median (least to most) of {options.rounds} interleaved rounds.")
for part in [part for part in PARTS if part in (options.parts or PARTS)]:
    print(f"\n{part}", flush=True)
    PARTS[part](options)
