"""Generate the demo sets. Usage: python scripts/make_demo_sets.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import wekalr
from wekalr.data.transforms import without_labels
from wekalr.rankings.encodings import ranks_by_score


def utility() -> wekalr.Dataset:
    data = wekalr.make_expected_utility(300, n_labels=5, n_features=6, seed=1)
    return wekalr.Dataset(data.X.round(4), data.y, name="demo-utility")


def commute(name: str, dropped: float = 0.0) -> wekalr.Dataset:
    """Made-up commuters rank four ways to travel. Shoe size is noise."""
    rng = np.random.default_rng(2)
    n = 240
    distance = rng.gamma(2, 3, n).round(1)
    weather = rng.choice(["dry", "light rain", "storm"], n, p=[0.6, 0.3, 0.1])
    owns_car = rng.random(n) < 0.6
    age = rng.integers(18, 70, n).astype(float)
    wet = (weather != "dry") + 1.5 * (weather == "storm")
    appeal = np.column_stack(
        [
            4 - distance - wet,
            3.5 - 0.3 * distance - 1.5 * wet - 0.03 * age,
            0.5 + 0.02 * age - 0.05 * distance,
            -2 + 3 * owns_car + 0.1 * distance,
        ]
    )
    ranks = ranks_by_score(appeal + rng.normal(0, 0.3, appeal.shape))
    age[rng.random(n) < 0.05] = np.nan
    X = pd.DataFrame(
        {
            "distance": distance,
            "weather": pd.Categorical(weather),
            "owns car": pd.Categorical(np.where(owns_car, "yes", "no")),
            "age": age,
            "shoe size": rng.integers(36, 47, n),
        }
    )
    labels = ["walk", "bike", "bus", "car"]
    return without_labels(wekalr.Dataset(X, ranks, labels, name=name), dropped, seed=3)


def survey() -> pd.DataFrame:
    """The commuters' answers, laid out as Google Forms exports a grid question."""
    data = commute("survey")
    times = pd.date_range("2024-03-04 09:00", periods=len(data), freq="37min")
    questions = {
        "distance": "How far is your commute, in km?",
        "weather": "What is the weather today?",
        "owns car": "Do you own a car?",
        "age": "How old are you?",
        "shoe size": "What is your shoe size?",
    }
    table = data.X.astype({"age": "Int64"}).rename(columns=questions)
    table.insert(0, "Timestamp", times.strftime("%m/%d/%Y %H:%M:%S"))
    words = np.array(["1st", "2nd", "3rd", "4th"])
    for label, ranks in zip(data.labels, data.y.T.astype(int), strict=True):
        table[f"Rank the ways to travel [{label}]"] = words[ranks - 1]
    return table


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "arff_datasets"
    for data in (utility(), commute("demo-commute"), commute("demo-incomplete", dropped=0.25)):
        wekalr.write(data, folder / f"{data.name}.xarff")
    survey().to_csv(folder / "commute-survey.csv", index=False, lineterminator="\n")
