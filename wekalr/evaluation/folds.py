"""Which rows train, and which are tested."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalr._utils.checks import check_count
from wekalr._utils.types import Array
from wekalr.bridge.subproblems import JavaSplit
from wekalr.errors import SettingError


@dataclass(frozen=True)
class Split:
    in_training: Array  # a mask, so training rows keep their order in the file

    @property
    def train(self) -> Array:
        return np.flatnonzero(self.in_training)

    @cached_property
    def test(self) -> Array:
        return np.flatnonzero(~self.in_training)

    @cached_property
    def in_java(self) -> JavaSplit:
        return JavaSplit(self.in_training, self.test)


def make_folds(n_rows: int, folds: int, seed: int, repetition: int) -> list[Split]:
    if check_count("folds", folds, 2) > n_rows:
        raise SettingError(f"there are more folds ({folds}) than rows ({n_rows})")
    order = np.random.default_rng([check_count("the seed", seed, 0), repetition]).permutation(
        n_rows
    )
    return [
        Split(np.bincount(test, minlength=n_rows) == 0) for test in np.array_split(order, folds)
    ]
