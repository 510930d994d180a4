"""Print the tables of docs/accuracy.md that set AutoRanker beside the best figures found.

Usage: python scripts/studies/compare_with_best.py
It reads the summaries of the three auto-*.toml studies from the folder `results`.
"""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
DEVELOPED_ON = [
    *("iris", "glass", "stock", "bodyfat", "vehicle", "vowel", "cpu-small"),
    *("ties-glass", "ties-vehicle", "ties-ecoli", "ties-blocks", "ties-libras"),
]
GROUPS = {"complete": "kendall", "missing": "kendall", "ties": "tau_x"}


def compared(group: str, metric: str) -> pd.DataFrame:
    ours = pd.read_csv(HERE / f"results/auto-{group}.csv")
    ours["missing"] = (100 * ours["drop_labels"]).round().astype(int)
    best = pd.read_csv(HERE / "best.csv")
    cells = ours.merge(best, on=["dataset", "missing"], validate="one_to_one")
    assert set(cells["dataset"]) == set(ours["dataset"])
    return cells.assign(
        ours=cells[metric],
        error=cells[f"{metric}_sd"] / np.sqrt(np.where(cells["rows"] > 5000, 3, 10)),
        lead=cells[metric] - cells["score"],
    )


def print_table(cells: pd.DataFrame) -> None:
    levels = cells["missing"].unique()
    names = [f"{level}% missing | best found | difference" for level in levels]
    print("| dataset | " + " | ".join(names) + " |\n|" + "---|" * (1 + 3 * len(levels)))
    for name, rows in cells.groupby("dataset"):
        shown = [
            f"{row.ours:.3f} ± {row.error:.3f} | {row.score:.3f} | {row.lead:+.3f}"
            for row in rows.itertuples()
        ]
        shown += [" | |"] * (len(levels) - len(rows))  # nothing is published for those
        print(f"| {name}{' †' * (name in DEVELOPED_ON)} | " + " | ".join(shown) + " |")


for group, metric in GROUPS.items():
    cells = compared(group, metric)
    print_table(cells)
    for which, part in (("all", cells), ("others", cells[~cells["dataset"].isin(DEVELOPED_ON)])):
        print(
            f"{group}, {which}: {(part['lead'] >= -0.01).sum()} of {len(part)} ahead or within "
            f"0.01; {(part['lead'] > 0).sum()} ahead; the worst is {part['lead'].min():+.3f}"
        )
