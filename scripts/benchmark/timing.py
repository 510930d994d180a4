"""Timing contenders in turn, and reporting ratios."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class SelfTimed:
    """The answer of a contender that keeps its own clock."""

    seconds: float
    answer: Any = None


def warm_up(*contenders: Callable[[], Any], seconds: float = 6) -> None:
    for run in contenders:
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            run()


def race(contenders: dict[str, Callable[[], Any]], rounds: int) -> dict[str, np.ndarray]:
    """The seconds of each round. All answers must be equal; None takes no part in that."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    expected = None
    for _ in range(rounds):
        for name, run in contenders.items():
            start = time.perf_counter()
            answer = run()
            timed = (
                answer
                if isinstance(answer, SelfTimed)
                else SelfTimed(time.perf_counter() - start, answer)
            )
            seconds[name].append(timed.seconds)
            expected = timed.answer if expected is None else expected
            if timed.answer is not None:
                np.testing.assert_allclose(
                    timed.answer, expected, 0, 1e-9, err_msg=f"{name} disagrees"
                )
    return {name: np.array(found) for name, found in seconds.items()}


def report(what: str, top: Any, bottom: Any, target: str = "", unit: str = "s") -> None:
    """A target is like "<= 1.05" or ">= 4"."""
    ratios = np.asarray(top) / bottom
    median = np.median(ratios)
    verdict = ""
    if target:
        sign, bound = target.split()
        met = median <= float(bound) if sign == "<=" else median >= float(bound)
        verdict = f"; target {target}: {'met' if met else 'MISSED'}"
    amounts = f"{np.median(top):.3g} {unit} / {np.median(bottom):.3g} {unit}"
    print(
        f"  {what}: {median:.3g}x ({ratios.min():.3g} to {ratios.max():.3g}); {amounts}{verdict}",
        flush=True,
    )


def added_megabytes(setup: str, work: str) -> float:
    """How far some code raises the peak memory of a fresh process. Linux only."""
    script = f"""
import re
def status(field):
    return int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1])
{setup}
open("/proc/self/clear_refs", "w").write("5")
before = status("VmRSS")
{work}
print((status("VmHWM") - before) * 1024 / 1e6)
"""
    return float(
        subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE).stdout
    )
