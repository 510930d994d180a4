"""The .model files that Weka itself saves."""

from pathlib import Path
from typing import Any

import numpy as np

from wekalr._utils.types import PathLike
from wekalr.data.features import Schema
from wekalr.errors import DataError, FormatError, JavaError
from wekalr.io.text_files import read_bytes
from wekalr.weka.bridge import jvm
from wekalr.weka.bridge.models import Clusters, Model
from wekalr.weka.bridge.saved_models import class_and_options, model_in
from wekalr.weka.bridge.transfer import features_of
from wekalr.weka.estimators import WekaClassifier, WekaRegressor
from wekalr.weka.unsupervised import WekaClusterer

_JAVA_STREAM = b"\xac\xed"
_TRUST = (
    ". If you trust the file as you would a program, open it with "
    "load_weka_model(path, trusted=True)"
)


def load_weka_model(path: PathLike, *, trusted: bool = False) -> Any:
    """Open a model that Weka's Explorer or command line saved.

    Parameters
    ----------
    path : path
        A .model or .model.gz file.
    trusted : bool
        Read any Java class, and not only those on the allow-list. The file can then run any code.

    Returns
    -------
    WekaClassifier, WekaRegressor or WekaClusterer
        Fitted. It takes a DataFrame's columns by name, and an array's in the order of the
        attributes, without the class. Its `class_column` is the file's, so that column numbers in
        its options keep their meaning if it is fitted again.

    Raises
    ------
    FormatError
        If the file is not such a model, or holds a class off the allow-list.

    Examples
    --------
    >>> import wekalr
    >>> data = wekalr.load("demo-commute")
    >>> best = [data.labels[index] for index in data.y.argmin(axis=1)]
    >>> wekalr.J48().fit(data.X, best).export("tree.model")
    >>> wekalr.load_weka_model("tree.model").predict(data.X[:3]).tolist()
    ['car', 'bus', 'bus']
    """
    content = read_bytes(Path(path))
    if not content.startswith(_JAVA_STREAM):
        hint = "; load_model opens a .wekalr file" if content.startswith(b"PK") else ""
        raise FormatError(f"is not one of Weka's binary .model files{hint}", path)
    jvm.start()  # a missing Java is no fault of the file
    try:
        return _estimator(model_in(content, trusted))
    except (JavaError, DataError) as error:
        advice = _TRUST if "allow-list" in str(error) else ""
        raise FormatError(f"{error}{advice}", path) from error


def _estimator(model: Model | Clusters) -> Any:
    features = features_of(model.header)
    settings = class_and_options(model.java)
    if isinstance(model, Clusters):
        clusterer = WekaClusterer(*settings)
        clusterer.labels_ = np.zeros(0, int)
        return clusterer._adopt(model, Schema(tuple(features)))
    target = features.pop(model.header.classIndex())
    if target.kind == "nominal":
        classes = np.array(target.levels, dtype=object)
        return WekaClassifier(*settings, class_column=model.class_column)._adopt(
            model, Schema(tuple(features)), classes
        )
    if target.kind == "text":
        raise DataError("its class is a string attribute, which wekalr cannot predict")
    return WekaRegressor(*settings, class_column=model.class_column)._adopt(
        model, Schema(tuple(features))
    )
