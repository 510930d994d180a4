"""What a ranker gains by leaving out the pairs that it is not sure of."""

from functools import partial
from typing import Any

import numpy as np

from wekalr import metrics
from wekalr.data.dataset import Dataset, check_dataset
from wekalr.data.matching import ranked_as
from wekalr.errors import SettingError
from wekalr.plots.figures import fit_to_column
from wekalr.plots.rendering import drawn, series_style
from wekalr.rankings.abstaining import sure_pairs

_LEVELS = (0.501, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99)
_NAMED_LEVELS = (0.6, 0.8, 0.95)


def abstention(model: Any, data: Dataset) -> Any:
    """Draw the correctness of `predict_partial` against its completeness, as its level rises.

    Parameters
    ----------
    model : Calibrated
        A fitted model.
    data : Dataset
        Rows with rankings, on which it was not trained.

    Returns
    -------
    matplotlib.figure.Figure
        The picture, which its `savefig` writes to a file.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> model = wekalr.Calibrated(wekalr.LRT()).fit(data.take(range(160)))
    >>> wekalr.plots.abstention(model, data.take(range(160, 240))).savefig("abstention.svg")
    """
    check_dataset(data)
    if not hasattr(model, "predict_partial"):
        raise SettingError(f"this needs a Calibrated model; got {type(model).__name__}")
    pairwise = model.predict_pairwise(data)
    truth = ranked_as(data, model.labels_, "the model")
    points = {}
    for level in _LEVELS:
        predicted = sure_pairs(pairwise, level)
        points[level] = [
            metric(truth, predicted, sample_weight=data.weights)
            for metric in (metrics.completeness, metrics.correctness)
        ]
    return drawn(partial(_draw, points=points))


def _draw(figure: Any, points: dict[float, list[float]]) -> None:
    axes = figure.add_subplot(xlabel="completeness", ylabel="correctness")
    (line,) = axes.plot(*np.transpose(list(points.values())), **series_style(0))
    for level in _NAMED_LEVELS:
        if not np.isnan(points[level]).any():
            axes.annotate(f"level {level}", points[level], (4, 4), textcoords="offset points")
    axes.margins(0.12)
    fit_to_column(figure, {"levels from 0.5 to 0.99": line}, panels_height=3.0)
