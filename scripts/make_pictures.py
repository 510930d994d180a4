"""Draw the manual's pictures. Usage: python scripts/make_pictures.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import wekalr
from wekalr.plots import figures, rendering

ROOT = Path(__file__).parents[1]


def predicted_places(figure) -> None:
    data = wekalr.load("demo-commute")
    distances = np.arange(1, 11)
    ranker = wekalr.LinearRanker().fit(data.X, data.y)
    panels = {}
    for title, owns in (("A commuter of 30 with no car", "no"), ("The same, with a car", "yes")):
        answers = {"weather": "dry", "owns car": owns, "age": 30, "shoe size": 41}
        ranks = ranker.predict(pd.DataFrame({"distance": distances, **answers}))
        panels[title] = pd.DataFrame(ranks, distances, data.labels)
    figures.line_panels(
        figure, panels, "distance in km, on a dry day", "predicted place", n_columns=2
    )
    figure.set_size_inches(8, 2.6)
    for axes, title in zip(figure.axes, panels, strict=True):
        axes.set(title=title, ylim=(4.3, 0.7), yticks=[1, 2, 3, 4], xticks=distances)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "docs/pictures"
    survey = wekalr.read(ROOT / "arff_datasets/commute-survey.csv")
    drivers = wekalr.importance(wekalr.LinearRanker(), survey)
    rendering.save(rendering.drawn(predicted_places), folder / "commute.svg")
    rendering.save(wekalr.plots.preferences(survey), folder / "preferences.svg")
    rendering.save(wekalr.plots.importance(drivers), folder / "importance.svg")
