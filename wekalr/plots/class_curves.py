"""The ROC and precision-recall curves of a classifier that Weka has evaluated."""

from collections.abc import Callable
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

    curves = _curves(result, "roc_area", roc_curve)
    return drawn(partial(_draw_roc, curves=curves))


def precision_recall(result: WekaEvaluation) -> Any:
    """Draw each class's precision against its recall, with Weka's area under the curve.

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
    >>> wekalr.plots.precision_recall(result).savefig("precision.svg")
    """
    from sklearn.metrics import precision_recall_curve

    curves = _curves(result, "prc_area", precision_recall_curve)
    return drawn(partial(_draw_precision_recall, curves=curves))


def _curves(
    result: WekaEvaluation, area_name: str, points_of: Callable[..., Any]
) -> dict[str, Any]:
    if not isinstance(result, WekaEvaluation) or result.probabilities is None:
        raise SettingError("a curve needs the result of weka_evaluate for a classifier")
    assert result.per_class is not None
    scored = result.probabilities.notna().all(axis=1).to_numpy()
    weights = result.weights[scored]
    curves = {}
    for name, area in result.per_class[area_name].items():
        is_it = result.truth[scored] == name
        if is_it.any() and not is_it.all():
            chances = result.probabilities.loc[scored, name]
            points = points_of(is_it, chances, sample_weight=weights)[:2]
            curves[f"{name} (area {area:.3f})"] = points
    if not curves:
        raise DataError("the test rows have only one class, so there is no curve")
    return curves


def _draw_roc(figure: Any, curves: dict[str, Any]) -> None:
    axes = figure.add_subplot(xlabel="false positive rate", ylabel="true positive rate")
    lines = {}
    for index, (name, points) in enumerate(curves.items()):
        (lines[name],) = axes.plot(*points, **series_style(index) | {"marker": ""})
    axes.axline((0, 0), slope=1, color="0.7", linewidth=0.8, zorder=0)
    fit_to_column(figure, lines, panels_height=3.6)


def _draw_precision_recall(figure: Any, curves: dict[str, Any]) -> None:
    axes = figure.add_subplot(xlabel="recall", ylabel="precision", ylim=(-0.03, 1.03))
    lines = {}
    for index, (name, (precision, recall)) in enumerate(curves.items()):
        style = series_style(index) | {"marker": "", "drawstyle": "steps-post"}
        (lines[name],) = axes.plot(recall, precision, **style)
    fit_to_column(figure, lines, panels_height=3.6)
