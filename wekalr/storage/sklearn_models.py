"""scikit-learn's own learners, stored through skops with a fixed list of trusted types."""

from typing import Any

from wekalr.errors import DataError
from wekalr.storage.checks.sklearn_arrays import check_arrays

# Beside the estimators, arrays and builtins that skops itself trusts.
TRUSTED = (
    "functools.partial",  # of a trusted function only
    "numpy.dtype",
    "sklearn._loss.loss.HalfTweedieLossIdentity",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    *(
        f"sklearn.gaussian_process.kernels.{name}"
        for name in ("ConstantKernel", "Matern", "Product", "RBF", "Sum", "WhiteKernel")
    ),
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils.validation.check_array",
    # Parts of histogram boosting, which only the later versions of skops know.
    *(f"sklearn._loss.link.{name}Link" for name in ("Identity", "Logit")),
    *(f"sklearn._loss.link.{name}" for name in ("Interval", "MultinomialLogit")),
    *(
        f"sklearn._loss.loss.Half{name}"
        for name in ("BinomialLoss", "MultinomialLoss", "SquaredError")
    ),
    "sklearn.compose._column_transformer._RemainderColsList",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
)


def dumps(learners: list[Any]) -> bytes:
    import skops.io  # slow to import, and Weka's models never need it

    try:
        return bytes(skops.io.dumps(learners))
    except Exception as error:  # skops raises all kinds on what it cannot store
        raise DataError(
            f"skops cannot store the learner ({type(error).__name__}: {error})"
        ) from error


def loads(content: bytes) -> list[Any]:
    import skops.io

    untrusted = sorted(set(skops.io.get_untrusted_types(data=content)) - set(TRUSTED))
    if untrusted:
        raise DataError(f"the type {', '.join(untrusted)} is not on the allow-list")
    learners: list[Any] = skops.io.loads(content, trusted=list(TRUSTED))
    check_arrays(learners)
    return learners
