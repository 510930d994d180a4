"""ROC curves of a classifier that Weka has evaluated."""

from functools import partial
from typing import Any

from wekalr.errors import DataError, SettingError
from wekalr.plots.figures import fit_to_column
from wekalr.plots.rendering import drawn, series_style
from wekalr.weka.bridge.evaluation import WekaEvaluation


def roc(result: WekaEvaluation) -> Any:
    """Draw each class's ROC curve against the other classes, with Weka's area under it.

    Rows count by their weights and, as in Weka, a row with no class counts among the others. A
    class that no test row has, or that all have, has no curve.

    Parameters
    ----------
    result : WekaEvaluation
        From `wekalr.weka_evaluate`, of a classifier.

    Returns
    -------
    matplotlib.figure.Figure
        The picture, which its `savefig` writes to a file.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> result = wekalr.weka_evaluate(wekalr.J48(), data.X, best)
    >>> wekalr.plots.roc(result).savefig("roc.svg")
    """
    from sklearn.metrics import roc_curve

    if not isinstance(result, WekaEvaluation) or result.probabilities is None:
        raise SettingError("an ROC curve needs the result of weka_evaluate for a classifier")
    assert result.per_class is not None
    scored = result.probabilities.notna().all(axis=1).to_numpy()
    curves = {}
    for name, area in result.per_class["roc_area"].items():
        is_it = result.truth[scored] == name
        weights = result.weights[scored]
        if is_it.any() and not is_it.all():
            chances = result.probabilities.loc[scored, name]
            points = roc_curve(is_it, chances, sample_weight=weights)[:2]
            curves[f"{name} (area {area:.3f})"] = points
    if not curves:
        raise DataError("the test rows have only one class, so there is no ROC curve")
    return drawn(partial(_draw, curves=curves))


def _draw(figure: Any, curves: dict[str, Any]) -> None:
    axes = figure.add_subplot(xlabel="false positive rate", ylabel="true positive rate")
    lines = {}
    for at, (name, points) in enumerate(curves.items()):
        (lines[name],) = axes.plot(*points, **series_style(at) | {"marker": ""})
    axes.axline((0, 0), slope=1, color="0.7", linewidth=0.8, zorder=0)
    fit_to_column(figure, lines, panels_height=3.6)
